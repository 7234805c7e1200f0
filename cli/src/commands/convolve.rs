//! `clspectra convolve`

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::{Args, ValueEnum};
use clspectra::{Complex, Convolution, ConvolutionMode, Convolvable, HostOptions};

use super::DeviceChoice;
use crate::array::{Array, Real, Values, zeros};
use crate::input::{self, Input, InputFile};
use crate::output::{ArrayFormat, Output, npy};
use crate::plot::portrait::Portrait;
use crate::plot::{Scale, Shading};
use crate::{axes, progress};

#[derive(Args)]
pub struct Options {
    #[command(flatten)]
    input: InputFile,
    /// Another, with as many axes
    kernel: PathBuf,
    /// Where to write the result, or a picture of it
    #[arg(short = 'o', value_name = "OUT.npy|OUT.png")]
    destination: PathBuf,
    /// Which results to give, for n points of input and m of kernel
    #[arg(long, value_enum, default_value_t = Mode::Full)]
    mode: Mode,
    /// The axes to convolve along, -1 being the last [default: all]
    #[arg(long, value_name = "A,B", value_delimiter = ',', allow_hyphen_values = true)]
    axes: Vec<isize>,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Mode {
    /// All n + m - 1
    Full,
    /// The n in the middle
    Same,
    /// Those that reach beyond no edge
    Valid,
    /// The n of an input that wraps around
    Circular,
}

impl From<Mode> for ConvolutionMode {
    fn from(mode: Mode) -> Self {
        match mode {
            Mode::Full => Self::Full,
            Mode::Same => Self::Same,
            Mode::Valid => Self::Valid,
            Mode::Circular => Self::Circular,
        }
    }
}

impl Options {
    pub fn run(self, device: &DeviceChoice) -> Result<()> {
        let (output, format) = Output::prepare(&self.destination, &ArrayFormat::ALL)?;
        let (input, kernel) =
            (self.input.read()?, self.input.with_bands(Input::read(&self.kernel)?)?);
        let has_channels_or_pages = !matches!(input, Input::Array(_));
        let sample_rate = self.input.sample_rate(&input);
        let is_recording = matches!(input, Input::Recording(_));
        let (signal, mut kernel) = (input.into_signal()?, kernel.into_signal()?);
        let rank = signal.array.shape.len();
        if has_channels_or_pages && kernel.array.shape.len() == signal.default_rank {
            kernel.array.shape.splice(..0, vec![1; rank - signal.default_rank]);
        }
        let mut axes = axes::resolve(&self.axes, rank, &signal.array.shape)?;
        axes.sort();

        let shapes = [signal.array.shape, kernel.array.shape];
        let job = Job { shapes: &shapes, axes: &axes, mode: self.mode.into(), device };
        let values = [signal.array.values, kernel.array.values];
        let result = match device.uses_f64(signal.precision.max(kernel.precision))? {
            true => job.apply::<f64>(values),
            false => job.apply::<f32>(values),
        };
        let result = result.with_context(|| {
            format!("cannot convolve shape {:?} with shape {:?}", shapes[0], shapes[1])
        })?;
        if format == ArrayFormat::Npy {
            return output.write(|file| npy::write(file, &result));
        }
        // A recording's channels are curves, not the rows of a picture.
        let axes = if is_recording { &[1] } else { &axes[..] };
        let last = axes[axes.len() - 1];
        let portrait = Portrait {
            title: format!("{} * {}", self.input.name(), input::name(&self.kernel)),
            array: &result,
            axes,
            is_centred: false,
            along: Scale::samples(result.shape[last], sample_rate.filter(|_| last == rank - 1)),
            quantity: if result.values.is_complex() { "magnitude" } else { "value" },
            shading: Shading::Stretched,
        };
        output.write(|file| portrait.write(file))
    }
}

struct Job<'a> {
    /// The signal's and the kernel's.
    shapes: &'a [Vec<usize>; 2],
    /// In rising order.
    axes: &'a [usize],
    mode: ConvolutionMode,
    device: &'a DeviceChoice,
}

impl Job<'_> {
    fn apply<T: Real>(&self, values: [Values; 2]) -> Result<Array>
    where
        Values: From<Vec<T>> + From<Vec<Complex<T>>>,
    {
        if values.iter().any(Values::is_complex) {
            self.run::<Complex<T>>(values.map(Values::into_complexes))
        } else {
            self.run::<T>(values.map(|values| values.into_reals().unwrap_or_default()))
        }
    }

    fn run<E: Convolvable>(&self, [signal, kernel]: [Vec<E>; 2]) -> Result<Array>
    where
        Values: From<Vec<E>>,
    {
        let [signal_shape, kernel_shape] = self.shapes;
        ensure!(signal_shape.len() == kernel_shape.len(), "both need the same number of axes");
        ensure!(!kernel.is_empty(), "the kernel is empty");
        // Leading axes along which the kernel is one point are a batch, which is streamed.
        let before_last = &kernel_shape[..self.axes[self.axes.len() - 1]];
        let batch_rank = before_last.iter().take_while(|&&len| len == 1).count();
        let axes = Vec::from_iter(self.axes.iter().filter_map(|axis| axis.checked_sub(batch_rank)));
        let builder =
            Convolution::builder(&signal_shape[batch_rank..], &kernel_shape[batch_rank..]);

        progress::track("convolving", |report| {
            let device = self.device.open()?;
            let plan =
                builder.axes(axes).mode(self.mode).build(&device, &device.upload(&kernel)?)?;
            let shape = [&signal_shape[..batch_rank], plan.output_shape()].concat();
            let mut result = zeros::<E>(&shape)?;
            plan.run_host_with(&signal, &mut result, HostOptions::new().progress(report))?;
            Ok(Array::new(shape, result))
        })
    }
}
