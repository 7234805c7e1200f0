//! The results: printed as they come, and saved after each so that a crash loses none.

use std::fmt;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clspectra::Device;
use serde::{Deserialize, Serialize};

use crate::options::Options;
use crate::timer::Timing;

const FORMAT_VERSION: u32 = 1;

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    /// Not reached yet.
    #[default]
    Pending,
    Ok,
    Failed,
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
    pub failure: Option<String>,
}

impl Record {
    pub fn new(section: &str, name: impl fmt::Display) -> Self {
        let library = "clspectra".into();
        Self { section: section.into(), name: name.to_string(), library, ..Self::default() }
    }

    pub fn timed(self, seconds: Timing) -> Self {
        Self { status: Status::Ok, seconds: Some(seconds), ..self }
    }

    pub fn failed(self, cause: impl fmt::Display) -> Self {
        Self { status: Status::Failed, failure: Some(format!("{cause:#}")), ..self }
    }

    /// Adds the error, and fails the record if that is over `bound`.
    pub fn with_error(self, error: f64, bound: f64) -> Self {
        let record = Self { error: error.is_finite().then_some(error), ..self };
        match error <= bound {
            true => record,
            false => record.failed(format!("an error of {error:.1e}, over the bound {bound:.1e}")),
        }
    }

    fn key(&self) -> (&str, &str) {
        (&self.section, &self.name)
    }
}

impl fmt::Display for Record {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ms = self.seconds.map(|seconds| format!("{:.4}", seconds.median * 1e3));
        let error = self.error.map(|error| format!("{error:.1e}"));
        let failure = self.failure.as_ref().map(|cause| format!("FAILED: {cause}"));
        let [ms, error, failure] = [ms, error, failure].map(Option::unwrap_or_default);
        f.write_str(&line([&self.section, &self.name, &ms, &error, &failure]))
    }
}

fn line([section, name, ms, error, failure]: [&str; 5]) -> String {
    format!("{section:9} {name:32} {ms:>9} {error:>8} {failure}").trim_end().into()
}

/// What was timed, and where.
#[derive(PartialEq, Serialize, Deserialize)]
struct Setup {
    format_version: u32,
    version: String,
    device: String,
    vendor: String,
    platform: String,
    driver: String,
    portable: bool,
    bytes: usize,
    seed: u64,
    photo: Option<PathBuf>,
}

#[derive(Serialize, Deserialize)]
pub struct Report {
    #[serde(flatten)]
    setup: Setup,
    records: Vec<Record>,
    #[serde(skip)]
    path: Option<PathBuf>,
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
        };
        let records = match &options.json {
            Some(path) if options.resume && path.exists() => earlier_records(path, &setup)
                .with_context(|| format!("cannot resume from {}", path.display()))?,
            _ => Vec::new(),
        };
        println!("{}, driver {}, {} MiB of input", setup.device, setup.driver, options.mib);
        println!("{}", line(["section", "row", "ms", "error", ""]));
        let report = Self { setup, records, path: options.json.clone() };
        report.save()?;
        Ok(report)
    }

    /// Prints and saves a result.
    pub fn add(&mut self, record: Record) -> Result<()> {
        println!("{record}");
        self.store(record)
    }

    /// Saves a record without printing it, in place of any earlier one of the same row.
    pub fn store(&mut self, record: Record) -> Result<()> {
        match self.records.iter_mut().find(|earlier| earlier.key() == record.key()) {
            Some(earlier) => *earlier = record,
            None => self.records.push(record),
        }
        self.save()
    }

    /// Whether this run, or the one that it resumes, has already tried the record's row.
    pub fn has_tried(&self, record: &Record) -> bool {
        self.records
            .iter()
            .any(|other| other.key() == record.key() && other.status != Status::Pending)
    }

    pub fn all_passed(&self) -> bool {
        self.records.iter().all(|record| record.status == Status::Ok)
    }

    fn save(&self) -> Result<()> {
        let Some(path) = &self.path else { return Ok(()) };
        let draft = path.with_extension("part");
        fs::write(&draft, serde_json::to_vec_pretty(self)?)
            .and_then(|()| fs::rename(&draft, path))
            .with_context(|| format!("cannot write {}", path.display()))
    }
}

fn earlier_records(path: &Path, setup: &Setup) -> Result<Vec<Record>> {
    let earlier: Report = serde_json::from_slice(&fs::read(path)?)?;
    ensure!(earlier.setup == *setup, "it is from another device, version or set of options");
    Ok(earlier.records)
}
