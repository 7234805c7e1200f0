//! Histograms of an input that is paired with weights, with a second input, or with both.

use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use clspectra::{Arrays, Countable, Counts, Device, Histogram, HistogramBuilder, Moments};

use super::{Format, Options, remark_on_strays};
use crate::array::{Array, Real, Values};
use crate::commands::DeviceChoice;
use crate::input::{self, Input};
use crate::output::{self, Output, csv, npy};
use crate::plot::heat::Heat;
use crate::plot::{self, Bars, Scale, Series};
use crate::progress;

/// A file's numbers, one for each of its pixels, samples or elements.
struct Variable {
    name: String,
    quantity: &'static str,
    array: Array,
    /// All that a pixel can hold, for an image of 8 or 16 bits.
    levels: Option<(f64, f64)>,
}

impl Variable {
    fn new(path: &Path, input: Input) -> Result<Self> {
        let quantity = match input {
            Input::Array(_) => "value",
            Input::Picture(_) => "brightness",
            Input::Recording(_) => "amplitude",
        };
        let is_picture = matches!(input, Input::Picture(_));
        let (name, array) = (input::name(path), input.into_signal()?.array);
        ensure!(
            !array.values.is_complex(),
            "{name} is complex; save its magnitudes or its real parts"
        );
        let levels = match array.values {
            Values::U8(_) if is_picture => Some((0.0, 256.0)),
            Values::U16(_) if is_picture => Some((0.0, 65536.0)),
            _ => None,
        };
        Ok(Self { name, quantity, array, levels })
    }

    /// Reads a file that must have the same shape.
    fn partner(&self, path: &Path) -> Result<Self> {
        let other = Self::new(path, Input::read(path)?)?;
        let [ours, theirs] = [self, &other].map(|variable| &variable.array.shape);
        ensure!(
            ours == theirs,
            "{} has the shape {theirs:?}, but {} has {ours:?}",
            other.name,
            self.name
        );
        Ok(other)
    }

    fn fits_f32(&self) -> bool {
        use Values::*;
        matches!(self.array.values, U8(_) | I8(_) | U16(_) | I16(_) | F32(_))
    }

    fn default_range(&self) -> (f64, f64) {
        let values = (0..self.array.values.len()).map(|at| self.array.values.level(at));
        let ends = values.filter(|value| value.is_finite()).map(|value| (value, value));
        self.levels
            .or_else(|| ends.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))))
            .unwrap_or((0.0, 1.0))
    }

    fn into_reals<T: Real>(self) -> Vec<T> {
        self.array.values.into_reals().unwrap_or_default()
    }
}

/// The counts, and any sums of weights.
type Found = (Counts, Option<Vec<f64>>);

pub(super) fn run(
    options: &Options,
    edges: Option<Vec<f64>>,
    output: Option<(Output, Format)>,
    device: &DeviceChoice,
) -> Result<()> {
    let first = Variable::new(&options.input.path, options.input.read()?)?;
    let partner = |path: &Option<_>| path.as_deref().map(|path| first.partner(path)).transpose();
    let (second, weights) = (partner(&options.joint)?, partner(&options.weights)?);
    let axes = Vec::from_iter([first].into_iter().chain(second));
    let (quantity, names) =
        (axes[0].quantity, Vec::from_iter(axes.iter().map(|axis| axis.name.clone())));
    let weighting = weights.as_ref().map(|weights| format!(", weighted by {}", weights.name));
    let title = names.join(" and ") + &weighting.unwrap_or_default();

    let (counts, sums) =
        progress::spin("counting", || match axes.iter().all(Variable::fits_f32) {
            true => find(builder::<f32>(options, edges, &axes), axes, weights, &device.open()?),
            false => find(builder::<f64>(options, edges, &axes), axes, weights, &device.open()?),
        })?;
    let edges = counts.axes();
    let series = match &sums {
        Some(sums) => Series { name: "sum".into(), heights: sums.clone() },
        None => Series::of_counts("count".into(), counts.bins()),
    };
    let shape = Vec::from_iter(edges.iter().map(|edges| edges.len() - 1));
    let array = || sums.clone().map_or_else(|| counts.bins().to_vec().into(), Values::from);
    let series = [series];
    let bars = Bars { title, quantity, unit: "sum of weights", edges: edges[0], series: &series };
    match output {
        None if edges.len() == 1 => output::print(&plot::terminal::draw(&bars))?,
        None => output::print(&plot::terminal::draw_plane(
            &bars.title,
            [edges[0], edges[1]],
            &series[0],
        ))?,
        Some((output, format)) => output.write(|file| match format {
            Format::Npy => npy::write(file, &Array::new(shape, array())),
            Format::Csv => csv::write(file, &edges, &series),
            Format::Png if edges.len() == 1 => bars.write_png(file),
            Format::Png => {
                write_heat_map(file, bars.title.clone(), &edges, &series[0], sums.is_some())
            }
        })?,
    }
    remark_on_strays(&[counts]);
    // A plot would pass these off as empty bins, or as tall ones.
    let not_finite = series[0].heights.iter().filter(|sum| !sum.is_finite()).count();
    if not_finite > 0 {
        output::remark(&format!("sums that are NaN or infinite: {not_finite}"));
    }
    Ok(())
}

fn builder<T: Countable>(
    options: &Options,
    edges: Option<Vec<f64>>,
    axes: &[Variable],
) -> HistogramBuilder<T> {
    let even =
        |builder: HistogramBuilder<T>, bins: Option<usize>, range: Option<_>, axis: &Variable| {
            let (low, high) = range.unwrap_or_else(|| axis.default_range());
            bins.into_iter().fold(builder.range(low, high), HistogramBuilder::bins)
        };
    let first = match edges {
        Some(edges) => Histogram::builder().edges(edges),
        None => even(Histogram::builder(), options.bins, options.range, &axes[0]),
    };
    match axes.get(1) {
        Some(axis) => {
            even(first.next_axis(), options.joint_bins.or(options.bins), options.joint_range, axis)
        }
        None => first,
    }
}

fn find<T: Countable + Real>(
    builder: HistogramBuilder<T>,
    axes: Vec<Variable>,
    weights: Option<Variable>,
    device: &Device,
) -> Result<Found> {
    let plan = builder.build(device)?;
    let samples = Vec::from_iter(axes.into_iter().map(Variable::into_reals::<T>));
    let samples = Arrays::from_iter(&samples);
    let sums = match weights {
        None => return Ok((plan.count_joint(samples)?.read()?.remove(0), None)),
        Some(weights) if weights.fits_f32() => {
            plan.weighted::<f32>(Moments::Mean)?.sum(samples, &weights.into_reals::<f32>())
        }
        Some(weights) => {
            plan.weighted::<f64>(Moments::Mean)?.sum(samples, &weights.into_reals::<f64>())
        }
    };
    let sums = sums?.read()?.remove(0);
    Ok((sums.counts().context("no counts were kept")?.clone(), Some(sums.bins().to_vec())))
}

/// The first input goes across, and the second up.
fn write_heat_map(
    file: impl Write,
    title: String,
    edges: &[&[f64]],
    series: &Series,
    is_weighted: bool,
) -> Result<()> {
    let [across, up] =
        [("first input", edges[0]), ("second input", edges[1])].map(|(name, edges)| {
            let (len, step) = (edges.len() - 1, edges[1] - edges[0]);
            Scale { name, first: edges[0] + step / 2.0, step, len }
        });
    let mut heat = match is_weighted {
        true => Heat::new(title, across, up, "sum of weights")?.showing(|sum| sum),
        false => Heat::new(title, across, up, "log10 (1 + count)")?.showing(|n| (1.0 + n).log10()),
    };
    let rows = Vec::from_iter(
        (0..up.len).map(|y| Vec::from_iter(series.heights[y..].iter().step_by(up.len).copied())),
    );
    heat.add(0..across.len, |y| &rows[y]);
    heat.write(file)
}
