//! What a user can say about a file that the file does not say itself.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use clap::{Args, ValueEnum};

use super::Input;
use super::pcm::Encoding;

/// A command's input file.
#[derive(Args)]
pub struct InputFile {
    /// A .npy array, an image (PNG, JPEG, TIFF, BMP) or a recording (WAV, FLAC, raw I/Q)
    #[arg(value_name = "IN")]
    pub path: PathBuf,
    /// Take a recording's two channels as I and Q
    #[arg(long, display_order = 90)]
    iq: bool,
    /// Read I/Q samples with no header [default: by the file's extension]
    #[arg(long, value_enum, value_name = "TYPE", display_order = 91)]
    raw: Option<Raw>,
    /// Samples a second, such as 48000 or 2.4e6 [default: a recording's own]
    #[arg(long, value_name = "HZ", value_parser = parse_rate, display_order = 92)]
    rate: Option<f64>,
    /// Take an image's channels as a stack of images, in place of its brightness
    #[arg(long, display_order = 93)]
    bands: bool,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Raw {
    /// Unsigned bytes, as from an RTL-SDR
    Cu8,
    /// Signed bytes, as from a HackRF
    Cs8,
    /// Signed 16-bit integers, little-endian
    Cs16,
    /// 32-bit floats, little-endian, as from GNU Radio
    #[value(alias = "cfile")]
    Cf32,
}

impl Raw {
    pub fn from_extension(path: &Path) -> Option<Self> {
        Self::from_str(path.extension()?.to_str()?, true).ok()
    }

    pub fn encoding(self) -> Encoding {
        match self {
            Self::Cu8 => Encoding::U8Centred,
            Self::Cs8 => Encoding::I8,
            Self::Cs16 => Encoding::I16,
            Self::Cf32 => Encoding::F32,
        }
    }
}

fn parse_rate(text: &str) -> Result<f64, &'static str> {
    let rate = text.parse().ok().filter(|rate| (1e-30..=1e30).contains(rate));
    rate.ok_or("expected a positive number of hertz, such as 48000 or 2.4e6")
}

impl InputFile {
    pub fn read(&self) -> Result<Input> {
        let mut input = Input::read_as(&self.path, self.raw)?;
        match &mut input {
            Input::Recording(recording) if self.iq => {
                let channels = recording.channels;
                ensure!(channels == 2, "--iq needs two channels, but the recording has {channels}");
                recording.is_iq = true;
            }
            Input::Array(array) if array.values.is_complex() => {}
            _ if self.iq => bail!("--iq is for recordings; save I and Q as one complex array"),
            _ => {}
        }
        self.with_bands(input)
    }

    /// Applies `--bands`, which also holds for a command's second image.
    pub fn with_bands(&self, input: Input) -> Result<Input> {
        match input {
            Input::Picture(picture) if self.bands => picture.split_channels().map(Input::Picture),
            other => Ok(other),
        }
    }

    /// In hertz, along the last axis of `input`.
    pub fn sample_rate(&self, input: &Input) -> Option<f64> {
        match input {
            Input::Recording(recording) => self.rate.or(recording.sample_rate),
            _ => self.rate,
        }
    }

    pub fn name(&self) -> String {
        super::name(&self.path)
    }
}
