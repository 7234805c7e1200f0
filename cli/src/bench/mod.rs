//! Times clspectra through its public API and checks every timed result. See docs/benchmarks.md.
//!
//! To add a section, write a module with a `run(&mut Bench)` that times its work with
//! [`Bench::time`] and adds [`report::Record`]s to `bench.report`, and list it in [`MODULES`].

mod copy;
mod fft;
mod histogram;
mod host;
mod lattice;
mod options;
mod pipelines;
mod planning;
mod random;
pub mod rates;
pub mod report;
mod signals;
pub mod timer;
mod worker;

use anyhow::{Result, bail, ensure};
use clspectra::Device;
pub use fft::reference::cosines as cosine_reference;

use crate::output;
pub use options::Options;
use report::Report;
pub use signals::reference as signal_reference;
pub use worker::remember_environment;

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
    Module { sections: &[signals::SECTION], run: signals::run },
    Module { sections: &[lattice::SECTION], run: lattice::run },
    Module { sections: &[histogram::SECTION], run: histogram::run },
    Module { sections: &[host::SECTION], run: host::run },
];

/// What every section works with.
struct Bench {
    device: Device,
    options: Options,
    report: Report,
}

pub fn run(options: Options) -> Result<()> {
    let mut known: Vec<_> = MODULES.iter().flat_map(|module| module.sections).copied().collect();
    known.dedup();
    if let Some(unknown) = options.sections().into_iter().find(|name| !known.contains(name)) {
        bail!("no section is called {unknown:?}: choose from {}, or name a row", known.join(", "));
    }
    fft::check_rows(&options)?;
    match options.job {
        _ if options.list => output::print(&(known.join("\n") + "\n")),
        Some(job) => worker::serve(job, &options),
        None => time_sections(options),
    }
}

fn time_sections(mut options: Options) -> Result<()> {
    let device = options.open_device()?;
    options.fit_to(device.info())?;
    let report = Report::start(&device, &options)?;
    let mut bench = Bench { device, options, report };
    let wanted = |module: &'static Module| {
        let section = module.sections.iter().find(|section| bench.options.wants(section))?;
        Some((section, module.run))
    };
    let modules = Vec::from_iter(MODULES.iter().filter_map(wanted));
    for (number, (section, run)) in (1..).zip(&modules) {
        bench.report.begin(format!("{section} ({number} of {})", modules.len()));
        run(&mut bench)?;
    }
    let failures = bench.report.failures();
    ensure!(failures == 0, "{failures} of the rows failed");
    Ok(())
}
