//! Work that needs a process of its own: this program runs itself with a hidden flag.

use std::process::Command;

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

/// The command that does `job` on the device that `options` choose.
pub fn command(job: Job, options: &Options) -> Result<Command> {
    let mut command = Command::new(std::env::current_exe()?);
    command.arg("bench");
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
