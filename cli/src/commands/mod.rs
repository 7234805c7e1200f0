//! The commands, one to a file.

mod bench;
mod check;
mod convolve;
mod dct;
mod devices;
mod fft;
mod histogram;
mod lattice;
mod report;
mod spectrogram;
mod tune;

use anyhow::Result;
use clap::{Args, Parser, Subcommand};
use clspectra::{Device, DeviceBuilder};

use crate::array::Precision;
use crate::output;

/// FFTs and histograms of arrays, images and recordings on any OpenCL device
#[derive(Parser)]
#[command(name = "clspectra", version)]
pub struct Invocation {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    device: DeviceChoice,
}

#[derive(Subcommand)]
enum Command {
    /// List the OpenCL devices, and mark the one that would be used
    Devices(devices::Options),
    /// Compare every family of kernels with the host's results
    Check(check::Options),
    /// Fourier-transform an array, an image or a recording
    Fft(fft::Options),
    /// Take the cosine or sine transform of an array, an image or a recording
    Dct(dct::Options),
    /// Fourier-transform samples on the hexagon or the rhombic dodecahedron
    Lattice(lattice::Options),
    /// Convolve an array, an image or a recording with a kernel
    Convolve(convolve::Options),
    /// Show how the spectrum of a recording or an array changes over time
    Spectrogram(spectrogram::Options),
    /// Count an image's brightness, or the values of an array or a recording
    Histogram(histogram::Options),
    /// Measure this device, or find its fastest kernels for some shapes, for later plans
    Tune(tune::Options),
    /// Time transforms, pipelines, histograms and transfers, and check their results
    Bench(bench::Options),
    /// Set the results of benchmarks side by side in one web page
    Report(report::Options),
}

impl Invocation {
    pub fn run(self) -> Result<()> {
        match self.command {
            Command::Devices(options) => options.run(&self.device),
            Command::Check(options) => options.run(&self.device),
            Command::Fft(options) => options.run(&self.device),
            Command::Dct(options) => options.run(&self.device),
            Command::Lattice(options) => options.run(&self.device),
            Command::Convolve(options) => options.run(&self.device),
            Command::Spectrogram(options) => options.run(&self.device),
            Command::Histogram(options) => options.run(&self.device),
            Command::Tune(options) => options.run(&self.device),
            Command::Bench(options) => options.run(&self.device),
            Command::Report(options) => options.run(),
        }
    }
}

/// Commands open the device last, so that a mistake in a file or a flag is reported at once.
#[derive(Args)]
struct DeviceChoice {
    /// The device's index, or part of its name [default: CLSPECTRA_DEVICE, or else the best]
    #[arg(long, global = true, value_name = "INDEX|NAME", display_order = 100)]
    device: Option<String>,
}

impl DeviceChoice {
    fn builder(&self) -> DeviceBuilder {
        match &self.device {
            Some(choice) => Device::builder().select(choice),
            None => Device::builder(),
        }
    }

    fn open(&self) -> clspectra::Result<Device> {
        self.builder().open()
    }

    /// Whether values of this precision are computed in f64 here.
    fn uses_f64(&self, precision: Precision) -> Result<bool> {
        if precision == Precision::DoubleIfAvailable && !self.open()?.info().supports_f64() {
            output::warn("the device has no f64, so integers beyond 2^24 are rounded");
            return Ok(false);
        }
        Ok(precision != Precision::Single)
    }
}
