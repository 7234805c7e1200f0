//! The results: printed as they come, and saved after each so that a crash loses none.

use std::fmt;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clspectra::{Description, Device};
use indicatif::ProgressBar;
use serde::{Deserialize, Serialize};

use crate::bench::options::Options;
use crate::bench::rates::{self, Effort, Rates};
use crate::bench::timer::Timing;
use crate::bench::{copy, fft};
use crate::output::{self, Output};
use crate::progress;

const FORMAT_VERSION: u32 = 1;
/// The library of our own records.
pub const OURS: &str = "clspectra";

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    /// Not reached yet.
    #[default]
    Pending,
    Ok,
    Failed,
    /// Beyond the device, or the size asked for.
    Skipped,
    /// A peer of `scripts/compare` that is not installed.
    Missing,
}

/// One timed row. `scripts/compare` sets records of the same section and name side by side.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Record {
    pub section: String,
    pub name: String,
    pub library: String,
    pub status: Status,
    pub seconds: Option<Timing>,
    /// The relative L2 error against a reference on the host.
    pub error: Option<f64>,
    /// The size of one call's input.
    pub bytes: Option<usize>,
    /// The items in one call.
    pub batch: Option<usize>,
    /// The calls in one timing.
    pub calls: Option<usize>,
    /// How the work was done, such as the plan's description.
    pub description: Option<String>,
    /// The vendor capabilities that the plan used.
    pub capabilities: Option<Vec<String>>,
    pub rates: Option<Rates>,
    /// Why it failed or was skipped.
    pub failure: Option<String>,
    #[serde(skip)]
    pub effort: Effort,
}

impl Record {
    pub fn new(section: &str, name: impl fmt::Display) -> Self {
        let library = OURS.into();
        Self { section: section.into(), name: name.to_string(), library, ..Self::default() }
    }

    pub fn timed(self, seconds: Timing) -> Self {
        Self { status: Status::Ok, seconds: Some(seconds), ..self }
    }

    pub fn failed(self, cause: impl fmt::Display) -> Self {
        Self { status: Status::Failed, failure: Some(format!("{cause:#}")), ..self }
    }

    pub fn skipped(self, cause: impl fmt::Display) -> Self {
        Self { status: Status::Skipped, ..self.failed(cause) }
    }

    pub fn described(self, plan: &Description) -> Self {
        let capabilities = Some(plan.capabilities().iter().map(|&name| name.into()).collect());
        Self { description: Some(plan.to_string()), capabilities, ..self }
    }

    /// Adds the error, and fails the record if that is over `bound`.
    pub fn with_error(self, error: f64, bound: f64) -> Self {
        let record = Self { error: error.is_finite().then_some(error), ..self };
        match error <= bound {
            true => record,
            false => record.failed(format!("an error of {error:.1e}, over the bound {bound:.1e}")),
        }
    }

    pub fn key(&self) -> (&str, &str) {
        (&self.section, &self.name)
    }
}

impl fmt::Display for Record {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let verdict = if self.status == Status::Skipped { "skipped" } else { "FAILED" };
        let note = self.failure.as_ref().map(|cause| format!("{verdict}: {cause}"));
        let figures = rates::figures(self);
        f.write_str(&line(&self.section, &self.name, &figures, &note.unwrap_or_default()))
    }
}

fn line(section: &str, name: &str, figures: &[impl fmt::Display; 7], note: &str) -> String {
    let columns = figures.iter().zip([9, 6, 7, 7, 6, 9, 7]);
    let figures = String::from_iter(columns.map(|(figure, width)| format!(" {figure:>width$}")));
    format!("{section:9} {name:28}{figures} {note}").trim_end().into()
}

/// What was timed, and where.
#[derive(PartialEq, Serialize, Deserialize)]
pub struct Setup {
    pub format_version: u32,
    pub version: String,
    pub device: String,
    pub vendor: String,
    pub platform: String,
    pub driver: String,
    pub portable: bool,
    pub bytes: usize,
    pub seed: u64,
    pub photo: Option<PathBuf>,
    /// How RustFFT ran, if it did.
    pub rustfft: Option<String>,
}

impl Setup {
    pub fn size(&self) -> String {
        format!("{} MiB", self.bytes as f64 / f64::from(1 << 20))
    }
}

/// What the JSON file holds.
#[derive(Serialize, Deserialize)]
pub struct Results {
    #[serde(flatten)]
    pub setup: Setup,
    pub records: Vec<Record>,
}

impl Results {
    pub fn read(path: &Path) -> Result<Self> {
        const FOREIGN: &str = "it is not a file written by `clspectra bench --json`";
        let file: serde_json::Value = serde_json::from_slice(&fs::read(path)?).context(FOREIGN)?;
        let version = file["format_version"].as_u64().context(FOREIGN)?;
        ensure!(
            version == u64::from(FORMAT_VERSION),
            "it has format version {version}, and this clspectra reads only {FORMAT_VERSION}"
        );
        serde_json::from_value(file).context(FOREIGN)
    }
}

/// The results of the run under way.
pub struct Report {
    results: Results,
    file: Option<Output>,
    bar: ProgressBar,
}

impl Report {
    pub fn start(device: &Device, options: &Options) -> Result<Self> {
        let info = device.info();
        let setup = Setup {
            format_version: FORMAT_VERSION,
            version: env!("CARGO_PKG_VERSION").into(),
            device: info.name().to_string(),
            vendor: info.vendor().to_string(),
            platform: info.platform().to_string(),
            driver: info.driver().to_string(),
            portable: options.portable,
            bytes: options.bytes(),
            seed: options.seed,
            photo: options.photo.clone(),
            rustfft: options.is_survey().then(fft::rival::description),
        };
        let records = match &options.json {
            Some(path) if options.resume && path.exists() => earlier_records(path, &setup)
                .with_context(|| format!("cannot resume from {}", path.display()))?,
            _ => Vec::new(),
        };
        let mut title =
            format!("{}, driver {}, {} of input", setup.device, setup.driver, setup.size());
        title.extend(setup.portable.then_some(", no vendor capabilities"));
        title.extend(setup.rustfft.as_ref().map(|how| format!("; RustFFT {how}")));
        let report = Self {
            results: Results { setup, records },
            file: options.json.as_deref().map(Output::new).transpose()?,
            bar: if options.is_survey() { progress::counter() } else { ProgressBar::hidden() },
        };
        report.say(title)?;
        report.say(line("section", "row", &rates::HEADINGS, ""))?;
        report.save()?;
        Ok(report)
    }

    /// Starts the progress bar again, for another section.
    pub fn begin(&self, what: String) {
        self.bar.set_position(0);
        self.bar.set_message(what);
    }

    /// Tells the progress bar how many rows the section has.
    pub fn expect(&self, rows: usize) {
        self.bar.set_length(rows as u64);
    }

    pub fn say(&self, line: impl fmt::Display) -> Result<()> {
        self.bar.suspend(|| output::print(&format!("{line}\n")))
    }

    /// Prints and saves a result.
    pub fn add(&mut self, mut record: Record) -> Result<()> {
        let copy = self.results.records.iter().find(|earlier| earlier.section == copy::SECTION);
        record.rates = Rates::of(&record, copy);
        self.bar.inc(1);
        self.say(&record)?;
        self.store(record)
    }

    /// Saves a record without printing it, in place of any earlier one of the same row.
    pub fn store(&mut self, record: Record) -> Result<()> {
        match self.results.records.iter_mut().find(|earlier| earlier.key() == record.key()) {
            Some(earlier) => *earlier = record,
            None => self.results.records.push(record),
        }
        self.save()
    }

    /// Whether this run, or the one that it resumes, has already tried the record's row.
    pub fn has_tried(&self, record: &Record) -> bool {
        self.results
            .records
            .iter()
            .any(|other| other.key() == record.key() && other.status != Status::Pending)
    }

    pub fn failures(&self) -> usize {
        self.results.records.iter().filter(|record| record.status == Status::Failed).count()
    }

    fn save(&self) -> Result<()> {
        let Some(file) = &self.file else { return Ok(()) };
        file.write(|file| Ok(serde_json::to_writer_pretty(file, &self.results)?))
    }
}

fn earlier_records(path: &Path, setup: &Setup) -> Result<Vec<Record>> {
    let earlier = Results::read(path)?;
    ensure!(earlier.setup == *setup, "it is from another device, version or set of options");
    Ok(earlier.records)
}
