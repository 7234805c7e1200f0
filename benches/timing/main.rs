//! Times clspectra through its public API and checks every timed result. See docs/benchmarks.md.
//!
//! To add a section, write a module with a `run(&mut Bench)` that times its work with
//! [`Bench::time`] and adds [`report::Record`]s to `bench.report`, and list it in [`MODULES`].

mod copy;
mod fft;
mod histogram;
mod host;
mod options;
mod pipelines;
mod planning;
mod random;
mod report;
mod timer;
mod worker;

use std::process::ExitCode;

use anyhow::{Result, bail};
use clap::{CommandFactory, Parser};
use clspectra::Device;

use options::Options;
use report::Report;

/// The sections that one function times.
struct Module {
    sections: &'static [&'static str],
    run: fn(&mut Bench) -> Result<()>,
}

const MODULES: &[Module] = &[
    Module { sections: &[copy::SECTION], run: copy::run },
    Module { sections: fft::SECTIONS, run: fft::run },
    Module { sections: &[options::CPU], run: histogram::beside_a_plain_loop },
    Module { sections: &[planning::SECTION], run: planning::run },
    Module { sections: &[pipelines::SECTION], run: pipelines::run },
    Module { sections: &[histogram::SECTION], run: histogram::run },
    Module { sections: &[host::SECTION], run: host::run },
];

/// What every section works with.
struct Bench {
    device: Device,
    options: Options,
    report: Report,
}

fn main() -> Result<ExitCode> {
    let options = Options::parse();
    let mut known: Vec<_> = MODULES.iter().flat_map(|module| module.sections).copied().collect();
    known.dedup();
    if let Some(unknown) = options.sections().find(|name| !known.contains(name)) {
        bail!("no section is called {unknown:?}: choose from {}, or name a row", known.join(", "));
    }
    fft::check_rows(&options)?;
    if options.list {
        known.iter().for_each(|section| println!("{section}"));
    } else if let Some(job) = options.job {
        worker::serve(job, &options)?;
    } else if options.work.is_empty() {
        Options::command().print_help()?;
    } else {
        return run(options);
    }
    Ok(ExitCode::SUCCESS)
}

fn run(options: Options) -> Result<ExitCode> {
    let device = options.open_device()?;
    let report = Report::start(&device, &options)?;
    let mut bench = Bench { device, options, report };
    for module in MODULES {
        if module.sections.iter().any(|section| bench.options.wants(section)) {
            (module.run)(&mut bench)?;
        }
    }
    Ok(if bench.report.all_passed() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
