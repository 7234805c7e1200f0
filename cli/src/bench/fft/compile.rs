//! Compiles many rows' kernels at once, in other processes, because some drivers compile only one
//! program at a time in each. The caches on disk carry the results back.

use std::process::Stdio;

use anyhow::Result;
use clspectra::Device;
use rayon::prelude::*;

use super::plan::{Plan, Real};
use super::row::Row;
use crate::bench::options::Options;
use crate::bench::worker::{self, Job};

/// With fewer rows, a process costs more to start than it saves.
const ROWS_PER_PROCESS: usize = 3;

/// Runs `meanwhile`, and returns when that and all the compiling are done.
pub fn ahead<T>(rows: &[&Row], options: &Options, meanwhile: impl FnOnce() -> T) -> Result<T> {
    let processes = rayon::current_num_threads().min(rows.len() / ROWS_PER_PROCESS);
    let mut workers = Vec::new();
    for first in 0..processes {
        let share = rows[first..].iter().step_by(processes).map(ToString::to_string);
        let mut command = worker::command(Job::Compile, options)?;
        workers.push(command.args(share).stderr(Stdio::null()).spawn()?);
    }
    let result = meanwhile();
    for mut worker in workers {
        // A row that fails in a worker fails again when it is timed, and is reported then.
        worker.wait()?;
    }
    Ok(result)
}

/// A worker's side.
pub fn serve(options: &Options) -> Result<()> {
    let device = options.open_device()?;
    let rows: Vec<Row> = options.rows().map(str::parse).collect::<Result<_>>()?;
    let compile = |row: &Row| match row.double {
        true => run_once::<f64>(row, &device),
        false => run_once::<f32>(row, &device),
    };
    let outcomes: Vec<_> = rows.par_iter().map(compile).collect();
    Ok(outcomes.into_iter().collect::<Result<(), _>>()?)
}

/// Some drivers finish compiling only at a kernel's first launch.
fn run_once<T: Real>(row: &Row, device: &Device) -> clspectra::Result<()> {
    let (input_len, output_len) = row.scalars();
    let (input, mut output) = (device.zeros::<T>(input_len)?, device.zeros::<T>(output_len)?);
    Plan::new(row, device)?.run(input.view(..)?, output.view_mut(..)?)?;
    device.finish()
}
