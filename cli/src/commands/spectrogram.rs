//! `clspectra spectrogram`

use std::io::Write;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use clap::Args;
use clspectra::{Element, HostOptions, Pipeline, PipelineBuilder, Window};

use super::DeviceChoice;
use crate::array::{Array, Real, Values, zeros};
use crate::input::{self, Input};
use crate::output::{ArrayFormat, Output, npy};
use crate::plot::Scale;
use crate::plot::heat::Heat;
use crate::progress;

const DEFAULT_SIZE: usize = 1024;

#[derive(Args)]
pub struct Options {
    /// A WAV recording, or a .npy array whose last axis is time
    #[arg(value_name = "IN")]
    input: PathBuf,
    /// Where to write a plot, or the power density as frequencies x frames
    #[arg(short = 'o', value_name = "OUT.png|OUT.npy")]
    destination: PathBuf,
    /// The samples in a frame [default: 1024, or all if there are fewer]
    #[arg(long, value_name = "N")]
    size: Option<NonZeroUsize>,
    /// The samples from one frame's start to the next's [default: half a frame]
    #[arg(long, value_name = "H")]
    hop: Option<NonZeroUsize>,
    /// rectangular, hann, hamming, blackman or flat-top
    #[arg(long, value_name = "NAME", default_value = "hann")]
    window: Window,
}

impl Options {
    pub fn run(self, device: &DeviceChoice) -> Result<()> {
        let (output, format) = Output::prepare(&self.destination, &ArrayFormat::ALL)?;
        let signal = match Input::read(&self.input)? {
            Input::Picture(_) => bail!("an image has no time; `clspectra fft` gives its spectrum"),
            input => input.into_signal(),
        };
        let Array { shape, values } = signal.array;
        ensure!(!shape.is_empty(), "the array is a single number, which has no time");
        ensure!(!shape.contains(&0), "the input has no samples");
        let (channel_shape, samples) = (&shape[..shape.len() - 1], shape[shape.len() - 1]);
        let size = self.size.map_or(samples.min(DEFAULT_SIZE), NonZeroUsize::get);
        ensure!(size <= samples, "{samples} samples do not fill a frame of {size}; lower --size");
        let job = Job {
            channels: channel_shape.iter().product(),
            samples,
            size,
            hop: self.hop.map_or(size.div_ceil(2), NonZeroUsize::get).min(samples),
            window: self.window,
            sample_rate: signal.sample_rate,
            is_real: !values.is_complex(),
            device,
        };
        let densities: Values = match signal.is_double {
            true => job.densities::<f64>(values)?.into(),
            false => job.densities::<f32>(values)?.into(),
        };
        let shape = [channel_shape, &[job.frequencies().len, job.times().len]].concat();
        output.write(|file| match format {
            ArrayFormat::Npy => npy::write(file, &Array::new(shape, densities)),
            ArrayFormat::Png => job.plot(file, input::name(&self.input), &densities),
        })
    }
}

struct Job<'a> {
    channels: usize,
    /// In each channel.
    samples: usize,
    size: usize,
    hop: usize,
    window: Window,
    sample_rate: Option<f64>,
    is_real: bool,
    device: &'a DeviceChoice,
}

impl Job<'_> {
    /// The middle of each frame.
    fn times(&self) -> Scale {
        let clock = Scale::samples((self.samples - self.size) / self.hop + 1, self.sample_rate);
        Scale { first: clock.at(self.size as f64 / 2.0), step: clock.at(self.hop as f64), ..clock }
    }

    fn frequencies(&self) -> Scale {
        Scale::frequencies(self.size, self.sample_rate, self.is_real)
    }

    /// Channels x frequencies x frames.
    fn densities<T: Real>(&self, signal: Values) -> Result<Vec<T>> {
        let frames = Pipeline::<T>::builder([self.size]).hop(self.hop).window(self.window.clone());
        if self.is_real {
            let signal = signal.into_reals::<T>().unwrap_or_default();
            self.run(frames.input::<T>().forward_real(), &signal)
        } else {
            self.run(frames.forward(), &signal.into_complexes::<T>())
        }
    }

    fn run<T: Real>(&self, spectra: PipelineBuilder<T>, signal: &[impl Element]) -> Result<Vec<T>> {
        let (points, frames) = (self.frequencies().len, self.times().len);
        let mut densities = zeros(&[self.channels, points, frames])?;
        let mut by_frame = zeros::<T>(&[frames, points])?;
        progress::track("transforming", |report| {
            let steps = spectra.power_density(self.sample_rate.unwrap_or(1.0));
            let plan = steps.build(&self.device.open()?)?;
            let channels = signal.chunks(self.samples).zip(densities.chunks_mut(points * frames));
            for (number, (channel, densities)) in channels.enumerate() {
                let progress = |done, _| report(number * frames + done, self.channels * frames);
                plan.run_host_with(channel, &mut by_frame, HostOptions::new().progress(progress))?;
                transpose::transpose(&by_frame, densities, points, frames);
            }
            Ok(densities)
        })
    }

    fn plot(&self, file: impl Write, name: String, densities: &Values) -> Result<()> {
        let (across, frequencies) = (self.times(), self.frequencies());
        let (points, frames) = (frequencies.len, across.len);
        let lowest = if self.is_real { 0 } else { points.div_ceil(2) };
        let mean = |frame: usize, row: usize| {
            let index = |channel| (channel * points + (lowest + row) % points) * frames + frame;
            let densities = (0..self.channels).map(|channel| densities.level(index(channel)));
            densities.sum::<f64>() / self.channels as f64
        };
        let heat = Heat {
            title: match self.channels {
                1 => name,
                channels => format!("{name}: mean of {channels} channels"),
            },
            across,
            up: if self.is_real { frequencies } else { frequencies.centred() },
            quantity: self.sample_rate.map_or("power density (dB)", |_| "power density (dB/Hz)"),
            power: &mean,
        };
        heat.write(file)
    }
}
