//! The command line.

use std::path::PathBuf;

use clap::Parser;
use clspectra::Device;

/// The section that holds the rows named on the command line.
pub const NAMED_ROWS: &str = "rows";
/// The section for CPU devices, which has both transforms and histograms.
pub const CPU: &str = "cpu";

/// Times clspectra on one device, and checks every timed result.
#[derive(Clone, Parser)]
#[command(name = "timing")]
pub struct Options {
    /// Sections (see --list), or FFT rows such as c32:1024, r32:256x256:inverse and
    /// c64:1000:in-place
    #[arg(value_name = "SECTION|ROW")]
    pub work: Vec<String>,

    /// Print the sections' names
    #[arg(long)]
    pub list: bool,

    /// The device's index, or part of its name [default: the best device]
    #[arg(long)]
    pub device: Option<String>,

    /// Use no vendor capabilities
    #[arg(long)]
    pub portable: bool,

    /// The size of each row's input, in MiB
    #[arg(long, default_value_t = 512, value_parser = clap::value_parser!(u32).range(1..))]
    pub mib: u32,

    /// The seed from which the section `random` draws its shapes
    #[arg(long, default_value_t = 1)]
    pub seed: u64,

    /// A photograph for the section `histogram`, as an 8-bit binary PPM file
    #[arg(long, value_name = "FILE")]
    pub photo: Option<PathBuf>,

    /// Write the results to this file, after every row
    #[arg(long, value_name = "FILE")]
    pub json: Option<PathBuf>,

    /// Keep the results already in the JSON file, and skip the FFT rows that it has tried
    #[arg(long, requires = "json")]
    pub resume: bool,

    /// Makes this process a worker of another
    #[arg(long, hide = true)]
    pub job: Option<crate::worker::Job>,

    /// `cargo bench` passes this to every benchmark
    #[arg(long, hide = true)]
    bench: bool,
}

impl Options {
    /// The size of each row's input.
    pub fn bytes(&self) -> usize {
        (self.mib as usize) << 20
    }

    /// The sections asked for.
    pub fn sections(&self) -> impl Iterator<Item = &str> {
        self.work.iter().map(|name| if is_row(name) { NAMED_ROWS } else { name })
    }

    pub fn wants(&self, section: &str) -> bool {
        self.sections().any(|wanted| wanted == section)
    }

    /// The FFT rows asked for by name.
    pub fn rows(&self) -> impl Iterator<Item = &str> {
        self.work.iter().map(String::as_str).filter(|name| is_row(name))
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
