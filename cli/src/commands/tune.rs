//! `clspectra tune`

use std::num::NonZeroUsize;
use std::path::Path;
use std::time::{Duration, Instant};
use std::{fs, iter};

use anyhow::{Context, Result};
use clap::{ArgGroup, Args};
use clspectra::{
    Buffer, Complex, Convolution, Convolvable, Description, Device, DeviceKind, Fft, FftBuilder,
    RealFft,
};

use super::DeviceChoice;
use super::convolve::Mode;
use crate::array::{Real, element_count};
use crate::{axes, output, progress};

const NOISE_BLOCK: usize = 1 << 19;

#[derive(Args)]
#[command(group(ArgGroup::new("of_shapes").multiple(true).requires("shapes")
    .args(["real", "f64", "in_place", "axes", "batch", "filter"])))]
pub struct Options {
    /// The shape of one item of a batch, such as 1000 or 1080x1920. With none, the device itself is measured
    #[arg(value_name = "SHAPE", value_parser = parse_shape)]
    shapes: Vec<Shape>,
    /// Transforms between real samples and half spectra, or convolutions of real samples
    #[arg(long)]
    real: bool,
    /// In double precision
    #[arg(long)]
    f64: bool,
    /// Transforms in place
    #[arg(long)]
    in_place: bool,
    /// The axes to transform, -1 being the last [default: all]
    #[arg(long, value_name = "A,B", value_delimiter = ',', allow_hyphen_values = true)]
    axes: Vec<isize>,
    /// The items in a call [default: enough to keep the device busy]
    #[arg(long, value_name = "N")]
    batch: Option<NonZeroUsize>,
    /// Convolutions of each shape with one filter of this shape
    #[arg(long, value_name = "SHAPE", value_parser = parse_shape, conflicts_with = "in_place")]
    filter: Option<Shape>,
    /// Which results the convolutions give, for n points of input and m of filter
    #[arg(long, value_enum, default_value_t = Mode::Full, requires = "filter")]
    mode: Mode,
}

#[derive(Clone)]
struct Shape {
    text: String,
    lengths: Vec<usize>,
}

fn parse_shape(text: &str) -> Result<Shape, &'static str> {
    let lengths = text.split('x').map(|len| len.parse().ok().filter(|&len| len > 0));
    let lengths = lengths.collect::<Option<_>>();
    let lengths =
        lengths.ok_or("expected lengths above 0 with an x between them, such as 64x64")?;
    Ok(Shape { text: text.to_owned(), lengths })
}

impl Options {
    pub fn run(self, choice: &DeviceChoice) -> Result<()> {
        let axes = |shape: &Shape| axes::resolve(&self.axes, shape.lengths.len(), &shape.lengths);
        let axes: Vec<_> = self.shapes.iter().map(axes).collect::<Result<_>>()?;
        // Without the cache, a plan is the cost model's even if its shape was tuned before.
        let devices = [choice.builder().no_disk_cache().open()?, choice.open()?];
        output::print(&format!("{}\n", devices[1].info()))?;
        match devices[1].cache_folder() {
            None => {
                output::remark("the disk cache is off, so nothing is kept; see CLSPECTRA_CACHE")
            }
            Some(folder) => check_writable(folder)?,
        }
        if self.shapes.is_empty() {
            let profile = progress::spin("measuring the device", || devices[1].measure_profile());
            let profile = profile.context("cannot measure the device")?;
            let estimate = choice.builder().no_disk_cache().profile_of(devices[1].info());
            output::print(&format!("{estimate}\n{profile}\n"))?;
        }
        for (Shape { text, lengths }, axes) in self.shapes.iter().zip(&axes) {
            let job = Job { options: &self, lengths, axes };
            let line = progress::spin(&format!("tuning {text}"), || match self.f64 {
                true => job.compare::<f64>(&devices),
                false => job.compare::<f32>(&devices),
            });
            let line = line.with_context(|| format!("cannot tune {text}"))?;
            output::print(&format!("{text}, {line}\n"))?;
        }
        match devices[1].cache_folder() {
            Some(folder) => output::print(&format!("kept in {}\n", folder.display())),
            None => Ok(()),
        }
    }
}

fn check_writable(folder: &Path) -> Result<()> {
    let file = fs::create_dir_all(folder).and_then(|()| tempfile::tempfile_in(folder));
    file.map(drop).with_context(|| {
        format!(
            "cannot keep results in {}; set CLSPECTRA_CACHE to another folder",
            folder.display()
        )
    })
}

struct Job<'a> {
    options: &'a Options,
    lengths: &'a [usize],
    axes: &'a [usize],
}

impl Job<'_> {
    fn compare<T: Real>(&self, [uncached, cached]: &[Device; 2]) -> Result<String> {
        let batch = self.options.batch.map_or(self.busy_batch::<T>(cached), NonZeroUsize::get);
        // The cached device goes first, because only the one that compiles a kernel stores it.
        let (after, plan) = self.time::<T>(cached, batch, true)?;
        let (before, _) = self.time::<T>(uncached, batch, false)?;
        let gain = before.div_duration_f64(after);
        let note = if plan.cache_hit() { " (tuned earlier)" } else { "" };
        Ok(format!(
            "batch {batch}: {before:.1?} before, {after:.1?} after, {gain:.2} times as fast{note}"
        ))
    }

    /// About as much as the library times its candidates on.
    fn busy_batch<T>(&self, device: &Device) -> usize {
        let info = device.info();
        let bytes = if info.kind() == DeviceKind::Cpu { 16 << 20 } else { 256 << 20 };
        let bytes = info.max_allocation().min(info.global_memory() / 16).min(bytes) as usize;
        let elements = bytes / size_of::<T>() / if self.options.real { 1 } else { 2 };
        element_count(self.lengths).map_or(1, |item| (elements / item).max(1))
    }

    fn configure<P>(&self, builder: FftBuilder<P>, batch: usize, measures: bool) -> FftBuilder<P> {
        let builder = builder.axes(self.axes).batch(batch);
        let builder = if self.options.in_place { builder.in_place() } else { builder };
        if measures { builder.measure() } else { builder }
    }

    /// The time of a call, and the plan that made it.
    fn time<T: Real>(
        &self,
        device: &Device,
        batch: usize,
        measures: bool,
    ) -> Result<(Duration, Description)> {
        match &self.options.filter {
            None => self.time_transform::<T>(device, batch, measures),
            Some(filter) if self.options.real => {
                self.time_convolution(device, batch, measures, &filter.lengths, |re: T| re)
            }
            Some(filter) => {
                let element = |re: T| Complex::from(re);
                self.time_convolution(device, batch, measures, &filter.lengths, element)
            }
        }
    }

    fn time_convolution<T: Real, E: Convolvable>(
        &self,
        device: &Device,
        batch: usize,
        measures: bool,
        filter: &[usize],
        element: fn(T) -> E,
    ) -> Result<(Duration, Description)> {
        let builder = Convolution::<E>::builder(self.lengths, filter).axes(self.axes);
        let builder = builder.mode(self.options.mode.into());
        let builder = if measures { builder.measure() } else { builder };
        builder.check()?;
        let len = |shape| element_count(shape).unwrap_or(usize::MAX);
        let plan = builder.build(device, &noise(device, len(filter), element)?)?;
        let signals = noise(device, batch.saturating_mul(len(self.lengths)), element)?;
        let mut results = device.zeros::<E>(plan.output_len(signals.len())?)?;
        Ok((least_time(device, || plan.run(&signals, &mut results))?, plan.describe()))
    }

    /// The time is the mean of a forward and an inverse call.
    fn time_transform<T: Real>(
        &self,
        device: &Device,
        batch: usize,
        measures: bool,
    ) -> Result<(Duration, Description)> {
        let in_place = self.options.in_place;
        let spare = |len: usize| {
            device.zeros::<Complex<T>>(if in_place { 0 } else { batch.saturating_mul(len) })
        };
        if self.options.real {
            let plan = self.configure(RealFft::<T>::builder(self.lengths), batch, measures);
            let plan = plan.build(device)?;
            let len = if in_place { 2 * plan.spectrum_len() } else { plan.sample_len() };
            let mut data = noise(device, batch.saturating_mul(len), |sample| sample)?;
            let mut spectra = spare(plan.spectrum_len())?;
            let time = least_time(device, || match in_place {
                true => plan.forward_in_place(&mut data).and(plan.inverse_in_place(&mut data)),
                false => plan.forward(&data, &mut spectra).and(plan.inverse(&spectra, &mut data)),
            })?;
            Ok((time / 2, plan.describe()))
        } else {
            let plan = self.configure(Fft::<T>::builder(self.lengths), batch, measures);
            let plan = plan.build(device)?;
            let mut data =
                noise(device, batch.saturating_mul(plan.item_len()), |re: T| Complex::from(re))?;
            let mut spectra = spare(plan.item_len())?;
            let time = least_time(device, || match in_place {
                true => plan.forward_in_place(&mut data).and(plan.inverse_in_place(&mut data)),
                false => plan.forward(&data, &mut spectra).and(plan.inverse(&spectra, &mut data)),
            })?;
            Ok((time / 2, plan.describe()))
        }
    }
}

fn noise<T: Real, E: clspectra::Element>(
    device: &Device,
    len: usize,
    element: fn(T) -> E,
) -> Result<Buffer<E>> {
    let mut buffer = device.zeros(len)?;
    let values = iter::repeat_with(|| element(T::nearest(fastrand::f32() - 0.5)));
    // Making fresh noise for all of it would take longer than the timings.
    let block = Vec::from_iter(values.take(len.min(NOISE_BLOCK)));
    for start in (0..len).step_by(NOISE_BLOCK) {
        let count = block.len().min(len - start);
        buffer.view_mut(start..start + count)?.write(&block[..count])?;
    }
    Ok(buffer)
}

fn least_time(
    device: &Device,
    mut call: impl FnMut() -> clspectra::Result<()>,
) -> Result<Duration> {
    let mut time = |calls: u32| -> Result<Duration> {
        let start = Instant::now();
        (0..calls).try_for_each(|_| call())?;
        device.finish()?;
        Ok(start.elapsed() / calls)
    };
    time(1)?;
    let calls = Duration::from_millis(10).div_duration_f64(time(1)?).clamp(1.0, 200.0) as u32;
    (0..5).try_fold(Duration::MAX, |least, _| Ok(least.min(time(calls)?)))
}
