//! Work that needs a process of its own: this program runs itself with a hidden flag.

use std::ffi::OsString;
use std::process::Command;
use std::sync::LazyLock;

use anyhow::Result;
use clap::ValueEnum;

use crate::bench::options::Options;
use crate::bench::{fft, planning};

#[derive(Clone, Copy, ValueEnum)]
pub enum Job {
    /// Fill the caches on disk with some rows' kernels.
    Compile,
    /// Time opening the device and planning.
    Plan,
}

/// Khronos's OpenCL loader cuts `OCL_ICD_FILENAMES` short in place as it reads it, so a child that
/// simply inherited the environment would see only the first driver.
static ENVIRONMENT: LazyLock<Vec<(OsString, OsString)>> =
    LazyLock::new(|| std::env::vars_os().collect());

/// To be called before OpenCL is.
pub fn remember_environment() {
    LazyLock::force(&ENVIRONMENT);
}

/// The command that does `job` on the device that `options` choose.
pub fn command(job: Job, options: &Options) -> Result<Command> {
    let mut command = Command::new(std::env::current_exe()?);
    command.envs(ENVIRONMENT.iter().cloned()).arg("bench");
    command.args(job.to_possible_value().map(|job| format!("--job={}", job.get_name())));
    command.args(options.device.iter().map(|device| format!("--device={device}")));
    command.args(options.portable.then_some("--portable"));
    Ok(command)
}

pub fn serve(job: Job, options: &Options) -> Result<()> {
    match job {
        Job::Compile => fft::compile::serve(options),
        Job::Plan => planning::serve(options),
    }
}
