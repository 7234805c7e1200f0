//! `clspectra histogram`

mod paired;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use clap::Args;
use clspectra::{Countable, Counts, DeviceCounts, Histogram, HistogramBuilder, Pixels};

use super::DeviceChoice;
use crate::array::{Array, Real, Values};
use crate::input::{Input, InputFile, Picture, Recording};
use crate::output::{self, Output, csv, npy};
use crate::plot::{self, Bars, Series};
use crate::progress;

#[derive(Args)]
pub struct Options {
    #[command(flatten)]
    input: InputFile,
    /// Where to write the counts, or a plot of them [default: a plot in the terminal]
    #[arg(short = 'o', value_name = "OUT.npy|OUT.csv|OUT.png")]
    destination: Option<PathBuf>,
    /// The number of even bins [default: 256]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    bins: Option<usize>,
    /// The first and the last edge [default: all that a pixel can hold, or the data's own range]
    #[arg(long, value_name = "LO,HI", value_parser = parse_range, allow_hyphen_values = true)]
    range: Option<(f64, f64)>,
    /// The edges of the bins, increasing
    #[arg(long, value_name = "FILE.npy", conflicts_with_all = ["bins", "range"])]
    edges: Option<PathBuf>,
    /// Count each channel of an image or a recording apart
    #[arg(long)]
    per_channel: bool,
    /// Add up this file's values, which has the input's shape, instead of counting
    #[arg(long, value_name = "FILE", conflicts_with = "per_channel")]
    weights: Option<PathBuf>,
    /// A second input of the same shape, for a histogram of both along two axes
    #[arg(long, value_name = "IN2", conflicts_with_all = ["per_channel", "edges"])]
    joint: Option<PathBuf>,
    /// The second input's number of bins [default: as --bins]
    #[arg(long, value_name = "N", requires = "joint", allow_negative_numbers = true)]
    joint_bins: Option<usize>,
    /// The second input's first and last edge [default: its own, chosen as for --range]
    #[arg(long, value_name = "LO,HI", requires = "joint", value_parser = parse_range, allow_hyphen_values = true)]
    joint_range: Option<(f64, f64)>,
}

#[derive(Clone, Copy)]
enum Format {
    Npy,
    Csv,
    Png,
}

const FORMATS: [(&str, Format); 3] =
    [("npy", Format::Npy), ("csv", Format::Csv), ("png", Format::Png)];

fn parse_range(text: &str) -> Result<(f64, f64), &'static str> {
    let number = |text: &str| text.trim().parse().ok();
    let range = text.split_once(',').and_then(|(low, high)| number(low).zip(number(high)));
    range.ok_or("expected two numbers with a comma between them, such as -0.5,2")
}

impl Options {
    pub fn run(mut self, device: &DeviceChoice) -> Result<()> {
        let output = self.destination.as_deref().map(|path| Output::prepare(path, &FORMATS));
        let output = output.transpose()?;
        let edges = self.edges.as_deref().map(read_edges).transpose()?;
        if self.weights.is_some() || self.joint.is_some() {
            return paired::run(&self, edges, output, device);
        }
        let mut input = self.input.read()?;
        if let (Input::Picture(picture), false) = (&input, self.per_channel) {
            picture.warn_of_lost_channels();
        }
        let level_size = self.round_as_pillow(&mut input);
        let (quantity, unit, names) = self.labels(&input);

        let counter = Counter { options: &self, edges, device };
        let histograms = progress::spin("counting", || counter.count(input))?;
        let series: Vec<Series> = (names.into_iter().zip(&histograms))
            .map(|(name, counts)| Series::of_counts(name, counts.bins()))
            .collect();
        let file_name = self.input.name();
        let total: u64 = histograms.iter().map(Counts::total).sum();
        let title = match self.per_channel {
            true => format!("{file_name}, by channel"),
            false => format!("{file_name}: {total} {unit}"),
        };
        let edges = Vec::from_iter(histograms[0].edges().iter().map(|edge| edge * level_size));
        let bars = Bars { title, quantity, unit, edges: &edges, series: &series };

        match output {
            None => output::print(&plot::terminal::draw(&bars))?,
            Some((output, format)) => output.write(|file| match format {
                Format::Npy => npy::write(file, &self.to_array(&histograms)),
                Format::Csv => csv::write(file, &[bars.edges], &series),
                Format::Png => bars.write_png(file),
            })?,
        }
        remark_on_strays(&histograms);
        Ok(())
    }

    /// Pillow takes the brightness of 16-bit colour from each channel's high byte, so its 256 bins
    /// are counted from those. Gives how many of the file's levels make one that is counted.
    fn round_as_pillow(&mut self, input: &mut Input) -> f64 {
        let has_pillows_bins = self.bins.is_none_or(|bins| bins == 256)
            && self.range.is_none_or(|range| range == (0.0, 65536.0))
            && self.edges.is_none();
        match input {
            Input::Picture(Picture { channels: 3.., samples, .. })
                if has_pillows_bins && !self.per_channel =>
            {
                let Values::U16(deep) = samples else { return 1.0 };
                *samples = Vec::from_iter(deep.iter().map(|level| (level >> 8) as u8)).into();
                self.range = None;
                256.0
            }
            _ => 1.0,
        }
    }

    /// What the edges measure, what is counted, and the name of each histogram.
    fn labels(&self, input: &Input) -> (&'static str, &'static str, Vec<String>) {
        let whole = vec!["count".to_owned()];
        match (input, self.per_channel) {
            (Input::Array(_), _) => ("value", "values", whole),
            (Input::Picture(_), false) => ("brightness", "pixels", whole),
            (Input::Picture(picture), true) => ("level", "pixels", picture.channel_names()),
            (Input::Recording(_), false) => ("amplitude", "samples", whole),
            (Input::Recording(recording), true) if recording.is_iq => {
                ("amplitude", "samples", vec!["I".to_owned(), "Q".to_owned()])
            }
            (Input::Recording(recording), true) => {
                let numbers = 1..=recording.channels;
                ("amplitude", "samples", numbers.map(|n| format!("channel {n}")).collect())
            }
        }
    }

    fn to_array(&self, histograms: &[Counts]) -> Array {
        let bins = histograms[0].bins().len();
        let shape = if self.per_channel { vec![histograms.len(), bins] } else { vec![bins] };
        Array::new(shape, Vec::from_iter(histograms.iter().flat_map(Counts::bins).copied()))
    }
}

fn read_edges(path: &Path) -> Result<Vec<f64>> {
    let edges = match Input::read(path)? {
        Input::Array(array) if array.shape.len() == 1 => array.values.into_reals(),
        _ => None,
    };
    edges.with_context(|| {
        format!("the edges in {} must be a 1-D array of real numbers", path.display())
    })
}

/// No output has a place for the samples that fall in no bin.
fn remark_on_strays(histograms: &[Counts]) {
    let sum = |count: fn(&Counts) -> u64| histograms.iter().map(count).sum::<u64>();
    let (below, above, nan) = (sum(Counts::below), sum(Counts::above), sum(Counts::nan));
    if below + above + nan > 0 {
        output::remark(&format!("in no bin: {below} below the range, {above} above it, {nan} NaN"));
    }
}

struct Counter<'a> {
    options: &'a Options,
    edges: Option<Vec<f64>>,
    device: &'a DeviceChoice,
}

/// How the values are shared out among histograms.
#[derive(Clone, Copy)]
enum Channels {
    /// As in an image.
    Interleaved(usize),
    /// So many take turns, each with a run of `len` values.
    Runs { count: usize, len: usize },
}

const WHOLE: Channels = Channels::Interleaved(1);

impl Counter<'_> {
    fn count(&self, input: Input) -> Result<Vec<Counts>> {
        match (input, self.options.per_channel) {
            (Input::Array(array), false) => self.count_values(array.values, WHOLE),
            (Input::Array(_), true) => {
                bail!("an array does not say which axis is its channels; leave out --per-channel")
            }
            (Input::Picture(picture), _) => self.count_picture(picture),
            (Input::Recording(mut recording), _) => {
                recording.is_iq = false;
                match recording.blocks()?.next().transpose()?.map(|block| block.values) {
                    Some(Values::F64(_)) => self.count_recording::<f64>(&recording),
                    _ => self.count_recording::<f32>(&recording),
                }
            }
        }
    }

    /// Reads the file a block at a time: once for its range if that is needed, and once to count.
    fn count_recording<T: Real + Countable>(&self, recording: &Recording) -> Result<Vec<Counts>> {
        let blocks = || -> Result<_> {
            let samples = |block: Array| block.values.into_reals::<T>().unwrap_or_default();
            Ok(recording.blocks()?.map(move |block| block.map(samples)))
        };
        let mut plan = self.plan(Histogram::builder())?;
        if self.fits_range() {
            let mut ends = [T::infinity(), T::neg_infinity()];
            for block in blocks()? {
                let finite = block?.into_iter().filter(|sample| sample.is_finite());
                ends = finite.fold(ends, |[low, high], x| [low.min(x), high.max(x)]);
            }
            plan = plan.fit_host(&ends)?;
        }
        let channels = if self.options.per_channel { recording.channels } else { 1 };
        let mut tally = Tally::new(plan, channels)?;
        for block in blocks()? {
            let block = block?;
            tally.add(&block, block.len() / channels)?;
        }
        tally.read()
    }

    fn count_picture(&self, picture: Picture) -> Result<Vec<Counts>> {
        let (layout, count) = (picture.channels - 1, picture.bands);
        let channels = match self.options.per_channel {
            true if count > 1 => {
                Channels::Runs { count, len: picture.shape.iter().rev().take(2).product() }
            }
            true => Channels::Interleaved(picture.channels),
            false => WHOLE,
        };
        match &picture.samples {
            Values::U8(samples) => {
                let formats = [Pixels::Gray8, Pixels::GrayAlpha8, Pixels::Rgb8, Pixels::Rgba8];
                self.count_pixels(samples, formats[layout], channels)
            }
            Values::U16(samples) => {
                let formats = [Pixels::Gray16, Pixels::GrayAlpha16, Pixels::Rgb16, Pixels::Rgba16];
                self.count_pixels(samples, formats[layout], channels)
            }
            // Other depths have no black and white of their own, so they count as arrays do.
            _ if self.options.per_channel => self.count_values(picture.samples, channels),
            _ => self.count_values(picture.brightness().values, channels),
        }
    }

    fn count_pixels<T: Countable>(
        &self,
        samples: &[T],
        pixels: Pixels<T>,
        channels: Channels,
    ) -> Result<Vec<Counts>> {
        let builder =
            if self.options.per_channel { Histogram::per_channel } else { Histogram::luma };
        channels.count(self.plan(builder(pixels))?, samples)
    }

    fn count_values(&self, values: Values, channels: Channels) -> Result<Vec<Counts>> {
        match values {
            Values::U8(samples) => self.count_samples(&samples, channels),
            Values::I8(samples) => self.count_samples(&samples, channels),
            Values::U16(samples) => self.count_samples(&samples, channels),
            Values::I16(samples) => self.count_samples(&samples, channels),
            Values::U32(samples) => self.count_samples(&samples, channels),
            Values::I32(samples) => self.count_samples(&samples, channels),
            Values::F32(samples) => self.count_samples(&samples, channels),
            // NumPy too compares 64-bit integers with the edges as f64.
            wide => {
                let samples = wide.into_reals::<f64>().context(
                    "complex values have no order; save their magnitudes or their real parts",
                )?;
                self.count_samples(&samples, channels)
            }
        }
    }

    fn count_samples<T: Countable>(
        &self,
        samples: &[T],
        channels: Channels,
    ) -> Result<Vec<Counts>> {
        let interleaved = if let Channels::Interleaved(count) = channels { count } else { 1 };
        let plan = self.plan(Histogram::builder().channels(interleaved))?;
        channels.count(if self.fits_range() { plan.fit_host(samples)? } else { plan }, samples)
    }

    fn fits_range(&self) -> bool {
        self.options.range.is_none() && self.edges.is_none()
    }

    fn plan<T: Countable>(&self, mut builder: HistogramBuilder<T>) -> Result<Histogram<T>> {
        if let Some(bins) = self.options.bins {
            builder = builder.bins(bins);
        }
        if let Some((low, high)) = self.options.range {
            builder = builder.range(low, high);
        }
        if let Some(edges) = &self.edges {
            builder = builder.edges(&edges[..]);
        }
        Ok(builder.build(&self.device.open()?)?)
    }
}

impl Channels {
    fn count<T: Countable>(self, plan: Histogram<T>, samples: &[T]) -> Result<Vec<Counts>> {
        let Self::Runs { count, len } = self else { return Ok(plan.count_host(samples)?) };
        let mut tally = Tally::new(plan, count)?;
        tally.add(samples, len)?;
        tally.read()
    }
}

/// A growing histogram for each channel.
struct Tally<T: Countable> {
    plan: Histogram<T>,
    channels: Vec<DeviceCounts>,
}

impl<T: Countable> Tally<T> {
    fn new(plan: Histogram<T>, channels: usize) -> Result<Self> {
        let channels = (0..channels).map(|_| plan.zeros(1)).collect::<Result<_, _>>()?;
        Ok(Self { plan, channels })
    }

    /// The channels take turns, each with a run of `len` samples.
    fn add(&mut self, samples: &[T], len: usize) -> Result<()> {
        for (run, channel) in samples.chunks(len).zip((0..self.channels.len()).cycle()) {
            self.plan.add_host(run, &mut self.channels[channel])?;
        }
        Ok(())
    }

    fn read(self) -> Result<Vec<Counts>> {
        let channels: Result<Vec<_>, _> = self.channels.into_iter().map(|c| c.read()).collect();
        Ok(channels?.into_iter().flatten().collect())
    }
}
