//! The command line.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Args;
use clspectra::{Device, DeviceInfo, DeviceKind};

use crate::bench::{copy, fft, histogram, host, lattice, pipelines, signals};

/// The section that holds the rows named on the command line.
pub const NAMED_ROWS: &str = "rows";
/// The section for CPU devices, which has both transforms and histograms.
pub const CPU: &str = "cpu";

const SURVEY: [&str; 7] = [
    copy::SECTION,
    fft::SUITE,
    pipelines::SECTION,
    signals::SECTION,
    lattice::SECTION,
    histogram::SECTION,
    host::SECTION,
];
const LEAST_BYTES: usize = 64 << 10;

// The hidden ones are for `scripts/compare`, and may change.
#[derive(Clone, Args)]
pub struct Options {
    /// Time only a few rows of each kind
    #[arg(long, conflicts_with = "shape")]
    pub quick: bool,

    /// Time only this transform, such as 1024, 512x512 or r64:1000:inverse; may be repeated
    #[arg(long, value_name = "S", value_parser = parse_shape)]
    pub shape: Vec<String>,

    /// The size of each row's input, such as 64M [default: to suit the device's memory]
    #[arg(long, value_name = "BYTES", value_parser = parse_bytes)]
    pub size: Option<usize>,

    /// Use no vendor capabilities
    #[arg(long)]
    pub portable: bool,

    /// Write the results to this file, after every row
    #[arg(long, value_name = "FILE")]
    pub json: Option<PathBuf>,

    /// The device's index, or part of its name
    #[arg(skip)]
    pub device: Option<String>,

    /// Sections or FFT rows to time in place of the survey
    #[arg(hide = true, conflicts_with_all = ["quick", "shape"])]
    pub work: Vec<String>,

    /// Print the sections' names
    #[arg(long, hide = true)]
    pub list: bool,

    /// The seed from which the section `random` draws its shapes
    #[arg(long, hide = true, default_value_t = 1)]
    pub seed: u64,

    /// A photograph for the section `histogram`, as an 8-bit binary PPM file
    #[arg(long, hide = true)]
    pub photo: Option<PathBuf>,

    /// A section whose FFT rows are only listed in the JSON file, for others to time
    #[arg(long, hide = true)]
    pub untimed: Vec<String>,

    /// Keep the results already in the JSON file, and skip the FFT rows that it has tried
    #[arg(long, hide = true, requires = "json")]
    pub resume: bool,

    /// Makes this process a worker of another
    #[arg(long, hide = true)]
    pub job: Option<crate::bench::worker::Job>,
}

/// A bare shape is a row of complex f32.
fn parse_shape(text: &str) -> Result<String, std::convert::Infallible> {
    Ok(if text.starts_with(['c', 'r']) { text.to_owned() } else { format!("c32:{text}") })
}

fn parse_bytes(text: &str) -> Result<usize, &'static str> {
    let bytes = parse_size::Config::new().with_binary().parse_size(text).ok();
    let bytes = bytes.and_then(|bytes| usize::try_from(bytes).ok());
    bytes.filter(|&bytes| bytes >= LEAST_BYTES).ok_or("expected 64K or more, such as 256M or 1G")
}

impl Options {
    /// Whether the run is fitted to the device, and timed beside RustFFT. A comparison with other
    /// libraries names its work, and gets exactly that.
    pub fn is_survey(&self) -> bool {
        self.work.is_empty()
    }

    /// Chooses a size if none was given. A power of two lets most devices share one.
    pub fn fit_to(&mut self, device: &DeviceInfo) -> Result<()> {
        let ample = match (device.kind(), self.quick) {
            (DeviceKind::Cpu, true) => 8 << 20,
            (DeviceKind::Cpu, false) => 32 << 20,
            _ => 256 << 20,
        };
        let most = device.max_allocation();
        let fitting = (device.global_memory() / 16).min(most / 2).clamp(LEAST_BYTES as u64, ample);
        let bytes = *self.size.get_or_insert(1 << fitting.ilog2());
        ensure!(bytes as u64 <= most, "the device allocates at most {most} bytes; lower --size");
        Ok(())
    }

    /// The size of each row's input.
    pub fn bytes(&self) -> usize {
        self.size.unwrap_or(LEAST_BYTES)
    }

    /// The sections asked for.
    pub fn sections(&self) -> Vec<&str> {
        match (&self.work[..], &self.shape[..]) {
            ([], []) => SURVEY.to_vec(),
            ([], _) => vec![copy::SECTION, NAMED_ROWS],
            (work, _) => {
                work.iter().map(|name| if is_row(name) { NAMED_ROWS } else { name }).collect()
            }
        }
    }

    pub fn wants(&self, section: &str) -> bool {
        self.sections().contains(&section)
    }

    /// The FFT rows asked for by name.
    pub fn rows(&self) -> impl Iterator<Item = &str> {
        self.work.iter().filter(|name| is_row(name)).chain(&self.shape).map(String::as_str)
    }

    pub fn open_device(&self) -> clspectra::Result<Device> {
        let builder = Device::builder().portable(self.portable);
        match &self.device {
            Some(choice) => builder.select(choice.as_str()).open(),
            None => builder.open(),
        }
    }
}

fn is_row(name: &str) -> bool {
    name.contains(':')
}
