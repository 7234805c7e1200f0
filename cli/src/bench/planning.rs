//! What opening a device and making a plan cost, in new processes with caches of their own.

use std::path::Path;
use std::process::Stdio;
use std::time::Instant;

use anyhow::{Result, ensure};
use clspectra::Fft;
use serde::{Deserialize, Serialize};

use crate::bench::Bench;
use crate::bench::options::Options;
use crate::bench::report::Record;
use crate::bench::timer::Timing;
use crate::bench::worker::{self, Job};

pub const SECTION: &str = "planning";

/// A length that takes one kernel.
const LENGTH: usize = 1024;

/// Where we and the drivers (NVIDIA, AMD, Intel, PoCL, Mesa) keep compiled kernels.
const CACHE_VARIABLES: [&str; 6] = [
    "CLSPECTRA_CACHE",
    "CUDA_CACHE_PATH",
    "AMD_COMGR_CACHE_DIR",
    "NEO_CACHE_DIR",
    "POCL_CACHE_DIR",
    "MESA_SHADER_CACHE_DIR",
];

/// The seconds that one process spent.
#[derive(Serialize, Deserialize)]
struct Process {
    device: String,
    open: f64,
    first_plan: f64,
    same_plan: f64,
    cache_hit: bool,
}

pub fn run(bench: &mut Bench) -> Result<()> {
    let records = measure(&bench.options, bench.device.info().name())
        .unwrap_or_else(|error| vec![Record::new(SECTION, "cold").failed(error)]);
    records.into_iter().try_for_each(|record| bench.report.add(record))
}

fn measure(options: &Options, device: &str) -> Result<Vec<Record>> {
    let caches = tempfile::tempdir()?;
    // The second process is the first to load our cached binary, which some drivers compile once
    // more and keep. Only the third finds every cache warm.
    let start = || start_process(options, caches.path());
    let processes = [start()?, start()?, start()?];
    ensure!(processes[0].device == device, "the planning process opened {}", processes[0].device);

    let over_all = |name, seconds: fn(&Process) -> f64| {
        Record::new(SECTION, name).timed(Timing::of(processes.iter().map(seconds).collect()))
    };
    let first_plan = |name, process: &Process, expect_hit: bool| {
        let record = Record::new(SECTION, name).timed(Timing::of(vec![process.first_plan]));
        match (process.cache_hit, expect_hit) {
            (true, false) => record.failed("the plan came from a cache"),
            (false, true) => record.failed("the plan missed the cache on disk"),
            _ => record,
        }
    };
    Ok(vec![
        over_all("open-device", |process| process.open),
        first_plan("cold", &processes[0], false),
        first_plan("second-process", &processes[1], true),
        first_plan("warm-disk", &processes[2], true),
        over_all("same-process", |process| process.same_plan),
    ])
}

fn start_process(options: &Options, caches: &Path) -> Result<Process> {
    let mut command = worker::command(Job::Plan, options)?;
    for variable in CACHE_VARIABLES {
        let folder = caches.join(variable);
        std::fs::create_dir_all(&folder)?;
        command.env(variable, folder);
    }
    let output = command.stderr(Stdio::inherit()).output()?;
    ensure!(output.status.success(), "the planning process ended with {}", output.status);
    Ok(serde_json::from_slice(&output.stdout)?)
}

/// The new process's side: prints a [`Process`].
pub fn serve(options: &Options) -> Result<()> {
    let (device, open) = clocked(|| options.open_device())?;
    let plan = || Fft::<f32>::builder([LENGTH]).build(&device);
    let (first, first_plan) = clocked(plan)?;
    let (_, same_plan) = clocked(plan)?;
    let (device, cache_hit) = (device.info().name().to_owned(), first.describe().cache_hit());
    let process = Process { device, open, first_plan, same_plan, cache_hit };
    crate::output::print(&serde_json::to_string(&process)?)
}

fn clocked<T>(make: impl FnOnce() -> clspectra::Result<T>) -> Result<(T, f64)> {
    let start = Instant::now();
    Ok((make()?, start.elapsed().as_secs_f64()))
}
