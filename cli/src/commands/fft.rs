//! `clspectra fft`

use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::{Args, ValueEnum};
use clspectra::{Complex, Element, Fft, HostOptions, Norm, RealFft};

use super::DeviceChoice;
use crate::array::{Array, Real, Values, zeros};
use crate::input::Input;
use crate::output::{Output, npy};
use crate::{axes, progress};

#[derive(Args)]
pub struct Options {
    /// A .npy array, an image (PNG, JPEG, TIFF, BMP) or a WAV recording
    #[arg(value_name = "IN")]
    input: PathBuf,
    /// Where to write the result
    #[arg(short = 'o', value_name = "OUT.npy")]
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
}

#[derive(Clone, Copy, ValueEnum)]
enum Scaling {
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
    pub fn run(self, device: &DeviceChoice) -> Result<()> {
        let (output, ()) = Output::prepare(&self.destination, &[("npy", ())])?;
        let signal = Input::read(&self.input)?.into_signal();
        let axes = axes::resolve(&self.axes, signal.default_rank, &signal.array.shape)?;
        let transform = Transform { options: &self, axes, device };
        let result = match signal.is_double {
            true => transform.apply::<f64>(signal.array)?,
            false => transform.apply::<f32>(signal.array)?,
        };
        output.write(|file| npy::write(file, &result))
    }
}

struct Transform<'a> {
    options: &'a Options,
    axes: Vec<usize>,
    device: &'a DeviceChoice,
}

impl Transform<'_> {
    fn apply<T: Real>(&self, array: Array) -> Result<Array>
    where
        Values: From<Vec<T>> + From<Vec<Complex<T>>>,
    {
        let Array { shape, values } = array;
        match (self.options.real, self.options.inverse) {
            (false, _) => self.complex::<T>(&values.into_complexes(), &shape),
            (true, false) => {
                let signal = values.into_reals().context(
                    "the input is complex; leave out --real, or add --inverse if it is a spectrum",
                )?;
                self.real_forward::<T>(&signal, &shape)
            }
            (true, true) => self.real_inverse::<T>(values.into_complexes(), &shape),
        }
    }

    fn complex<T: Real>(&self, input: &[Complex<T>], shape: &[usize]) -> Result<Array>
    where
        Values: From<Vec<Complex<T>>>,
    {
        let plan = || {
            let (item, axes) = axes::item(shape, &self.axes);
            let builder = Fft::<T>::builder(item).axes(axes).norm(self.options.norm.into());
            builder.build(&self.device.open()?)
        };
        let call =
            if self.options.inverse { Fft::inverse_host_with } else { Fft::forward_host_with };
        self.run_batch(input, shape, plan, call)
    }

    fn real_forward<T: Real>(&self, signal: &[T], shape: &[usize]) -> Result<Array>
    where
        Values: From<Vec<Complex<T>>>,
    {
        let mut half_shape = shape.to_vec();
        half_shape[self.halved_axis()] = shape[self.halved_axis()] / 2 + 1;
        self.run_batch(signal, &half_shape, || self.real_plan(shape), RealFft::forward_host_with)
    }

    fn real_inverse<T: Real>(
        &self,
        spectrum: Vec<Complex<T>>,
        half_shape: &[usize],
    ) -> Result<Array>
    where
        Values: From<Vec<T>>,
    {
        let axis = self.halved_axis();
        let len = self.options.len.map_or(2 * (half_shape[axis] - 1), NonZeroUsize::get);
        ensure!(len > 0, "a spectrum of one point does not tell the signal's length; give --len");
        let spectrum = resize_axis(spectrum, half_shape, axis, len / 2 + 1)?;
        let mut shape = half_shape.to_vec();
        shape[axis] = len;
        self.run_batch(&spectrum, &shape, || self.real_plan(&shape), RealFft::inverse_host_with)
    }

    fn halved_axis(&self) -> usize {
        self.axes[self.axes.len() - 1]
    }

    fn real_plan<T: Real>(&self, real_shape: &[usize]) -> clspectra::Result<RealFft<T>> {
        let (item, axes) = axes::item(real_shape, &self.axes);
        let builder = RealFft::builder(item).axes(axes).norm(self.options.norm.into());
        builder.build(&self.device.open()?)
    }

    fn run_batch<Plan, In: Element, Out: Element>(
        &self,
        input: &[In],
        result_shape: &[usize],
        plan: impl FnOnce() -> clspectra::Result<Plan>,
        call: impl Fn(&Plan, &[In], &mut [Out], HostOptions) -> clspectra::Result<()>,
    ) -> Result<Array>
    where
        Values: From<Vec<Out>>,
    {
        let mut result = zeros::<Out>(result_shape)?;
        if result.is_empty() {
            self.device.open()?;
            return Ok(Array::new(result_shape, result));
        }
        progress::track("transforming", |report| {
            call(&plan()?, input, &mut result, HostOptions::new().progress(report))
        })?;
        Ok(Array::new(result_shape, result))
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
