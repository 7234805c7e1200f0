//! `clspectra report`

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Args;

use crate::bench::report::Results;
use crate::output::Output;
use crate::{input, page};

#[derive(Args)]
pub struct Options {
    /// Files written by `clspectra bench --json`
    #[arg(value_name = "RESULTS.json", required = true)]
    results: Vec<PathBuf>,
    /// Where to write the page
    #[arg(short = 'o', value_name = "OUT.html")]
    destination: PathBuf,
}

impl Options {
    pub fn run(self) -> Result<()> {
        let (output, ()) = Output::prepare(&self.destination, &[("html", ()), ("htm", ())])?;
        let read = |path: &PathBuf| {
            let results = Results::read(path);
            let results = results.with_context(|| format!("cannot read {}", path.display()))?;
            Ok(page::Run { file: input::name(path), results })
        };
        let runs: Vec<_> = self.results.iter().map(read).collect::<Result<_>>()?;
        output.write(|file| Ok(file.write_all(page::html(&runs).as_bytes())?))
    }
}
