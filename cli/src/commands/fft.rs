//! `clspectra fft`

use std::f64::consts::PI;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::{Args, ValueEnum};
use clspectra::{Complex, Element, HostOptions, Norm, Pipeline, PipelineBuilder};

use super::DeviceChoice;
use crate::array::{Array, Real, Values, zeros};
use crate::input::InputFile;
use crate::output::{ArrayFormat, Output, npy};
use crate::plot::portrait::{self, Portrait};
use crate::plot::{Scale, Shading};
use crate::{axes, progress};

#[derive(Args)]
pub struct Options {
    #[command(flatten)]
    input: InputFile,
    /// Where to write the result, or a picture of it
    #[arg(short = 'o', value_name = "OUT.npy|OUT.png")]
    destination: PathBuf,
    /// The axes to transform, -1 being the last; the others are the batch
    /// [default: an array's last, both of an image, a recording's time]
    #[arg(long, value_name = "A,B", value_delimiter = ',', allow_hyphen_values = true)]
    axes: Vec<isize>,
    /// Go from a spectrum to its signal
    #[arg(long)]
    inverse: bool,
    /// The signal is real, so its spectrum has n/2 + 1 points on the last of the axes
    #[arg(long)]
    real: bool,
    /// With --real --inverse, the signal's length on the last of the axes [default: 2 (points - 1)]
    #[arg(long, value_name = "N", requires_all = ["real", "inverse"])]
    len: Option<NonZeroUsize>,
    /// Which direction is scaled
    #[arg(long, value_enum, default_value_t = Scaling::Backward)]
    norm: Scaling,
    /// What to keep of each value [default: complex; db in a picture of a spectrum]
    #[arg(long, value_enum)]
    output: Option<Quantity>,
    /// Move the result's first point to the middle, as fftshift
    #[arg(long)]
    shift: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Quantity {
    /// The value itself
    Complex,
    /// Its absolute value
    Magnitude,
    /// The square of the magnitude
    Power,
    /// 20 log10 of the magnitude
    Db,
    /// The angle in radians, from -pi to pi
    Phase,
}

impl Quantity {
    fn take<T: Real>(self, steps: PipelineBuilder<T>) -> PipelineBuilder<T> {
        match self {
            Self::Complex => steps,
            Self::Magnitude => steps.magnitude(),
            Self::Power => steps.power(),
            // The floor only stands in for minus infinity.
            Self::Db => {
                let least = T::min_positive_value().log10().to_f64().unwrap_or_default();
                steps.decibels((20.0 * least).floor())
            }
            Self::Phase => steps.phase(),
        }
    }

    fn appearance(self) -> (&'static str, Shading) {
        match self {
            Self::Complex => ("value", Shading::Stretched),
            Self::Magnitude => ("magnitude", Shading::Stretched),
            Self::Power => ("power", Shading::Stretched),
            Self::Db => ("magnitude (dB)", Shading::Decibels),
            Self::Phase => ("phase (rad)", Shading::Fixed(-PI, PI)),
        }
    }
}

#[derive(Clone, Copy, ValueEnum)]
pub(super) enum Scaling {
    /// The inverse, by 1/n
    Backward,
    /// Both, by 1/sqrt(n)
    Ortho,
    /// The forward transform, by 1/n
    Forward,
    /// Neither
    None,
}

impl From<Scaling> for Norm {
    fn from(scaling: Scaling) -> Self {
        match scaling {
            Scaling::Backward => Self::Backward,
            Scaling::Ortho => Self::Ortho,
            Scaling::Forward => Self::Forward,
            Scaling::None => Self::None,
        }
    }
}

impl Options {
    pub fn run(mut self, device: &DeviceChoice) -> Result<()> {
        let (output, format) = Output::prepare(&self.destination, &ArrayFormat::ALL)?;
        let quantity = self.quantity(format)?;
        let input = self.input.read()?;
        let sample_rate = self.input.sample_rate(&input);
        let signal = input.into_signal()?;
        let shape = &signal.array.shape;
        let axes = axes::resolve(&self.axes, signal.default_rank, shape)?;
        axes::warn_of_columns(&self.axes, &axes, shape);
        let last = axes[axes.len() - 1];
        let len = shape[last];
        let sample_rate = sample_rate.filter(|_| last == shape.len() - 1);
        // The upper half of a complex signal's spectrum is its negative frequencies.
        self.shift |= format == ArrayFormat::Png
            && signal.array.values.is_complex()
            && !self.inverse
            && portrait::has_curves(shape, &axes);

        let transform = Transform { options: &self, axes: &axes, quantity, device };
        let result = match device.uses_f64(signal.precision)? {
            true => transform.apply::<f64>(signal.array)?,
            false => transform.apply::<f32>(signal.array)?,
        };
        if format == ArrayFormat::Npy {
            return output.write(|file| npy::write(file, &result));
        }
        let along = match self.inverse {
            true => Scale::samples(result.shape[last], None),
            false => Scale::frequencies(len, sample_rate, self.real),
        };
        let is_shifted = self.shift && (self.inverse || !self.real);
        let (quantity, shading) = quantity.appearance();
        let portrait = Portrait {
            title: self.input.name(),
            array: &result,
            axes: &axes,
            is_centred: self.shift,
            along: if is_shifted { along.centred() } else { along },
            quantity,
            shading,
        };
        output.write(|file| portrait.write(file))
    }

    fn gives_real_signal(&self) -> bool {
        self.real && self.inverse
    }

    fn quantity(&self, format: ArrayFormat) -> Result<Quantity> {
        if format == ArrayFormat::Npy || self.gives_real_signal() {
            return Ok(self.output.unwrap_or(Quantity::Complex));
        }
        ensure!(
            self.output != Some(Quantity::Complex),
            "a picture cannot show complex values; choose another --output, or write a .npy"
        );
        Ok(self.output.unwrap_or(if self.inverse { Quantity::Magnitude } else { Quantity::Db }))
    }
}

struct Transform<'a> {
    options: &'a Options,
    axes: &'a [usize],
    quantity: Quantity,
    device: &'a DeviceChoice,
}

impl Transform<'_> {
    fn apply<T: Real>(&self, array: Array) -> Result<Array>
    where
        Values: From<Vec<T>> + From<Vec<Complex<T>>>,
    {
        let Array { shape, values } = array;
        let halved = self.axes[self.axes.len() - 1];
        let with_halved = |len| [&shape[..halved], &[len], &shape[halved + 1..]].concat();
        match (self.options.real, self.options.inverse) {
            (false, inverse) => {
                let start = self.start::<T>(&shape);
                let steps = if inverse { start.inverse() } else { start.forward() };
                self.finish(steps, &values.into_complexes::<T>(), &shape)
            }
            (true, false) => {
                let signal = values.into_reals::<T>().context(
                    "the input is complex; leave out --real, or add --inverse if it is a spectrum",
                )?;
                let steps = self.start::<T>(&shape).input::<T>().forward_real();
                self.finish(steps, &signal, &with_halved(shape[halved] / 2 + 1))
            }
            (true, true) => {
                let len = self.options.len.map_or(2 * (shape[halved] - 1), NonZeroUsize::get);
                ensure!(
                    len > 0,
                    "a spectrum of one point does not tell the signal's length; give --len"
                );
                let spectrum =
                    resize_axis(values.into_complexes::<T>(), &shape, halved, len / 2 + 1)?;
                let signal_shape = with_halved(len);
                let lengths = Vec::from_iter(self.axes.iter().map(|&axis| signal_shape[axis]));
                let steps = self.start::<T>(&with_halved(len / 2 + 1)).lengths(lengths);
                self.finish(steps.inverse_real(), &spectrum, &signal_shape)
            }
        }
    }

    fn start<T: Real>(&self, input_shape: &[usize]) -> PipelineBuilder<T> {
        let (item, axes) = axes::item(input_shape, self.axes);
        Pipeline::builder(item).norm(self.options.norm.into()).axes(axes)
    }

    /// Adds the steps that follow the transform, and runs them all.
    fn finish<T: Real>(
        &self,
        transform: PipelineBuilder<T>,
        input: &[impl Element],
        result_shape: &[usize],
    ) -> Result<Array>
    where
        Values: From<Vec<T>> + From<Vec<Complex<T>>>,
    {
        let steps = self.quantity.take(transform);
        let steps = if self.options.shift { steps.shift() } else { steps };
        Ok(if self.quantity == Quantity::Complex && !self.options.gives_real_signal() {
            Array::new(result_shape, self.run::<T, Complex<T>>(&steps, input, result_shape)?)
        } else {
            Array::new(result_shape, self.run::<T, T>(&steps, input, result_shape)?)
        })
    }

    fn run<T: Real, Out: Element>(
        &self,
        steps: &PipelineBuilder<T>,
        input: &[impl Element],
        result_shape: &[usize],
    ) -> Result<Vec<Out>> {
        let mut result = zeros(result_shape)?;
        progress::track("transforming", |report| {
            let device = self.device.open()?;
            if result.is_empty() {
                return Ok(());
            }
            let options = HostOptions::new().progress(report);
            steps.build(&device)?.run_host_with(input, &mut result, options)
        })?;
        Ok(result)
    }
}

/// Crops one axis to `len`, or pads it with zeros.
fn resize_axis<T: Element>(
    values: Vec<T>,
    shape: &[usize],
    axis: usize,
    len: usize,
) -> Result<Vec<T>> {
    if len == shape[axis] || values.is_empty() {
        return Ok(values);
    }
    let inner: usize = shape[axis + 1..].iter().product();
    let mut resized = zeros(&[&shape[..axis], &[len], &shape[axis + 1..]].concat())?;
    let kept = len.min(shape[axis]) * inner;
    for (to, from) in resized.chunks_mut(len * inner).zip(values.chunks(shape[axis] * inner)) {
        to[..kept].copy_from_slice(&from[..kept]);
    }
    Ok(resized)
}
