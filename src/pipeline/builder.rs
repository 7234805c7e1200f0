//! The options and steps of pipelines.

use std::marker::PhantomData;

use super::Pipeline;
use super::compose::Composer;
use super::operand::{CustomStep, Operand};
use super::step::{Recipe, Step};
use super::window::Window;
use crate::array::Direction::{Forward, Inverse};
use crate::engine::reduction::Reduction;
use crate::error::Result;
use crate::plan::Format;
use crate::plan::ir::request::{Unary, Verb};
use crate::program::{Program, Runner, peak_memory};
use crate::{DctKind, Device, Element, Layout, Norm, Scalar};

/// The options and steps of a [`Pipeline`]. Steps run in the order of their calls; options can
/// stand anywhere. Mistakes are reported by [`check`](Self::check) and [`build`](Self::build).
#[derive(Clone, Debug)]
#[must_use]
pub struct PipelineBuilder<T> {
    pub(super) recipe: Recipe,
    pub(super) scalar: PhantomData<T>,
}

/// Options.
impl<T: Scalar> PipelineBuilder<T> {
    /// The input's element type: any, real or complex. The default is `Complex<T>`.
    pub fn input<E: Element>(mut self) -> Self {
        self.recipe.input.format = Some(Format::of::<E>());
        self
    }

    /// The output's element type: `T` or [`f16`](struct@crate::f16), or a `Complex` of one. The
    /// default is `T` if the steps leave real data, and `Complex<T>` if not.
    pub fn output<E: Element>(mut self) -> Self {
        self.recipe.output.format = Some(Format::of::<E>());
        self
    }

    /// Takes the real and the imaginary parts from two arrays; see [`Pipeline::run_split`].
    pub fn split_input(mut self) -> Self {
        self.recipe.input.is_planar = true;
        self
    }

    /// Writes the real and the imaginary parts to two arrays; see [`Pipeline::run_split`].
    pub fn split_output(mut self) -> Self {
        self.recipe.output.is_planar = true;
        self
    }

    /// Where the input lies. The default is row-major with no gaps.
    pub fn input_layout(mut self, layout: Layout) -> Self {
        self.recipe.input.layout = Some(layout);
        self
    }

    /// Where the output goes. The default is row-major with no gaps.
    pub fn output_layout(mut self, layout: Layout) -> Self {
        self.recipe.output.layout = Some(layout);
        self
    }

    /// Makes the items frames of one long input, each starting `hop` samples along axis 0 after the
    /// one before. Samples after the last whole frame are ignored.
    pub fn hop(mut self, hop: usize) -> Self {
        self.recipe.hop = Some(hop);
        self
    }

    /// As [`FftBuilder::batch`](crate::FftBuilder::batch).
    pub fn batch(mut self, items: usize) -> Self {
        self.recipe.options.batch = Some(items);
        self
    }

    /// The scaling of every transform. The default scales inverses by 1/N.
    pub fn norm(mut self, norm: Norm) -> Self {
        self.recipe.norm = norm;
        self
    }

    /// As [`FftBuilder::orthogonalize`](crate::FftBuilder::orthogonalize), for every cosine and
    /// sine transform.
    pub fn orthogonalize(mut self, orthogonalize: bool) -> Self {
        self.recipe.orthogonalize = Some(orthogonalize);
        self
    }

    /// As [`FftBuilder::scratch_limit`](crate::FftBuilder::scratch_limit). Saved arrays and the
    /// input of a reduction can each take as much again.
    pub fn scratch_limit(mut self, bytes: usize) -> Self {
        self.recipe.options.scratch_limit = Some(bytes);
        self
    }

    /// As [`FftBuilder::measure`](crate::FftBuilder::measure).
    /// A loop or custom code is timed on one item, unless [`batch`](Self::batch) gives their number.
    pub fn measure(mut self) -> Self {
        self.recipe.options.measures = true;
        self
    }

    /// Gives the error that `build` would give for a mistake in the options or the steps. It needs
    /// no device, and so does not compile custom code.
    pub fn check(&self) -> Result<()> {
        self.program().map(drop)
    }

    /// The shape of one item after the steps so far, which is the shape that the buffer of a next
    /// step needs. It needs no device.
    ///
    /// ```
    /// let steps = clspectra::Pipeline::<f32>::builder([1000]).input::<i16>().lengths([1024]);
    /// assert_eq!(steps.forward_real().output_shape()?, [513]);
    /// # Ok::<(), clspectra::Error>(())
    /// ```
    pub fn output_shape(&self) -> Result<Vec<usize>> {
        Ok(Composer::run(&self.recipe)?.builder.axes().shape.clone())
    }

    /// The bytes of tables, scratch, saved arrays and a reduction's totals that a call on `items`
    /// would take. This allocates nothing on the device.
    pub fn peak_memory(&self, device: &Device, items: usize) -> Result<usize> {
        peak_memory(device, [(&self.program()?, items)])
    }

    /// Plans the pipeline, and compiles its kernels or finds them in the cache.
    pub fn build(&self, device: &Device) -> Result<Pipeline<T>> {
        Ok(Pipeline { runner: Runner::new(device, self.program()?)?, scalar: PhantomData })
    }

    pub(crate) fn program(&self) -> Result<Program> {
        Composer::run(&self.recipe)?.finish()
    }

    fn step(mut self, step: Step) -> Self {
        self.recipe.steps.push(step);
        self
    }
}

/// Steps along axes.
impl<T: Scalar> PipelineBuilder<T> {
    /// Chooses the axes for the windows, transforms and shift that follow. The default is all axes.
    pub fn axes(self, axes: impl AsRef<[usize]>) -> Self {
        self.step(Step::Axes(axes.as_ref().to_vec()))
    }

    /// The lengths of the transforms that follow, one for each of the [`axes`](Self::axes), as
    /// NumPy's `s`. A shorter axis is padded with zeros, which are never read from memory.
    #[doc(alias = "pad")]
    pub fn lengths(self, lengths: impl AsRef<[usize]>) -> Self {
        self.step(Step::Lengths(lengths.as_ref().to_vec()))
    }

    /// Multiplies by a window along each of the axes.
    pub fn window(self, window: Window) -> Self {
        self.step(Step::Window(window))
    }

    /// The forward transform. Of real data it gives the whole spectrum.
    pub fn forward(self) -> Self {
        self.step(Step::Transform { direction: Forward, is_real: false })
    }

    /// The inverse transform.
    pub fn inverse(self) -> Self {
        self.step(Step::Transform { direction: Inverse, is_real: false })
    }

    /// From real data to its half spectrum, which has n / 2 + 1 points on the last of the axes.
    pub fn forward_real(self) -> Self {
        self.step(Step::Transform { direction: Forward, is_real: true })
    }

    /// From a half spectrum to real data. If the input is the half spectrum, its m points give
    /// 2 (m - 1) samples, or one more if [`lengths`](Self::lengths) says so.
    pub fn inverse_real(self) -> Self {
        self.step(Step::Transform { direction: Inverse, is_real: true })
    }

    /// A cosine or sine transform of real data, as [`Dct::forward`](crate::Dct::forward). Its axes
    /// can have no Fourier transform, but the others can.
    pub fn forward_dct(self, kind: DctKind) -> Self {
        self.step(Step::Cosine(Forward, kind))
    }

    /// Undoes [`forward_dct`](Self::forward_dct) of the same kind.
    pub fn inverse_dct(self, kind: DctKind) -> Self {
        self.step(Step::Cosine(Inverse, kind))
    }

    /// Moves frequency 0 to the middle of the axes, as `fftshift`, but leaves a halved axis alone.
    /// Transforms, windows, buffers and custom code cannot follow.
    pub fn shift(self) -> Self {
        self.step(Step::Shift)
    }
}

/// Steps on each element.
impl<T: Scalar> PipelineBuilder<T> {
    /// Multiplies by `factor`.
    pub fn scale(self, factor: f64) -> Self {
        self.step(Step::Scale(factor))
    }

    /// Adds `offset`, to both parts of complex data: -127.5 centres a radio's unsigned bytes.
    pub fn offset(self, offset: f64) -> Self {
        self.step(Step::Offset(offset))
    }

    /// The complex conjugate.
    pub fn conjugate(self) -> Self {
        self.step(Step::Unary(Unary::Conjugate))
    }

    /// Drops the imaginary part.
    pub fn real_part(self) -> Self {
        self.step(Step::Unary(Unary::RealPart))
    }

    /// Makes real data complex, so that custom code or a loop can give it an imaginary part.
    pub fn complex(self) -> Self {
        self.step(Step::Complex)
    }

    /// The absolute value. It neither overflows nor vanishes where its square would.
    pub fn magnitude(self) -> Self {
        self.step(Step::Unary(Unary::Magnitude))
    }

    /// The square of the magnitude.
    pub fn power(self) -> Self {
        self.step(Step::Unary(Unary::Power))
    }

    /// The angle in radians, from -pi to pi.
    pub fn phase(self) -> Self {
        self.step(Step::Unary(Unary::Phase))
    }

    /// 20 log10 of the magnitude, and no less than `floor`.
    pub fn decibels(self, floor: f64) -> Self {
        self.step(Step::Decibels { floor, of_power: false })
    }

    /// 10 log10 of data that is a power already, and no less than `floor`.
    pub fn power_decibels(self, floor: f64) -> Self {
        self.step(Step::Decibels { floor, of_power: true })
    }

    /// The power of a spectrum, scaled for its window so that a tone shows its mean square, as
    /// SciPy's `scaling="spectrum"`. A half spectrum also counts the negative frequencies.
    pub fn power_spectrum(self) -> Self {
        self.step(Step::ScaledPower { sample_rate: None })
    }

    /// As [`power_spectrum`](Self::power_spectrum), per unit of frequency: SciPy's
    /// `scaling="density"`.
    pub fn power_density(self, sample_rate: f64) -> Self {
        self.step(Step::ScaledPower { sample_rate: Some(sample_rate) })
    }

    /// Multiplies by the matching elements of a buffer or a saved array.
    pub fn multiply(self, operand: impl Into<Operand>) -> Self {
        self.with(Verb::Multiply, operand.into(), false)
    }

    /// Multiplies by the conjugates of the matching elements of a buffer or a saved array.
    pub fn multiply_conjugate(self, operand: impl Into<Operand>) -> Self {
        self.with(Verb::Multiply, operand.into(), true)
    }

    /// Divides by the matching elements of a buffer or a saved array.
    pub fn divide(self, operand: impl Into<Operand>) -> Self {
        self.with(Verb::Divide, operand.into(), false)
    }

    /// Divides by the conjugates of the matching elements of a buffer or a saved array.
    pub fn divide_conjugate(self, operand: impl Into<Operand>) -> Self {
        self.with(Verb::Divide, operand.into(), true)
    }

    /// Replaces the data by a buffer or a saved array.
    pub fn load(self, operand: impl Into<Operand>) -> Self {
        self.with(Verb::Load, operand.into(), false)
    }

    /// Keeps a copy of the data until the end of the run. Later steps take `name` as their operand.
    pub fn save(self, name: &str) -> Self {
        self.step(Step::Save(name.to_owned()))
    }

    /// Runs the caller's own OpenCL C on each element. If it does not compile, the error of
    /// [`build`](Self::build) holds the compiler's message, with the code's own line numbers.
    ///
    /// # Safety
    /// In every run, whatever its items and scalars, the code must read only within its buffers,
    /// write only to `x` and its own variables, and use no barrier. [`measure`](Self::measure) runs
    /// it too, on noise.
    pub unsafe fn custom(self, step: CustomStep) -> Self {
        self.step(Step::Custom(step))
    }

    /// Names the buffer or number of the step before, for [`Pipeline::with_buffer`] and
    /// [`Pipeline::with_scalar`]. Several steps can share a name.
    pub fn named(self, name: &str) -> Self {
        self.step(Step::Named(name.to_owned()))
    }

    fn with(self, verb: Verb, operand: Operand, conjugated: bool) -> Self {
        self.step(Step::With { verb, operand, conjugated })
    }
}

/// Loops and reductions. A pipeline has at most one of each, in that order, and only steps on each
/// element and a shift can follow the reduction.
impl<T: Scalar> PipelineBuilder<T> {
    /// Leaves the steps so far out of the loop that [`repeat`](Self::repeat) closes.
    pub fn begin_repeat(self) -> Self {
        self.step(Step::BeginRepeat)
    }

    /// Runs the steps so far `count` times. They must leave the shape as they find it.
    pub fn repeat(self, count: u64) -> Self {
        self.step(Step::Repeat(count))
    }

    /// Replaces each group of `frames` items by their mean. The last group can be smaller: in
    /// groups of 4, 10 items give 3. So `usize::MAX` gives the mean of all items.
    pub fn mean_every(self, frames: usize) -> Self {
        self.step(Step::Reduce(Reduction::Mean(frames)))
    }

    /// As [`mean_every`](Self::mean_every), for the maximum of real data.
    pub fn max_every(self, frames: usize) -> Self {
        self.step(Step::Reduce(Reduction::Max(frames)))
    }

    /// The sum of each item, as one element.
    pub fn sum(self) -> Self {
        self.step(Step::Reduce(Reduction::Sum))
    }

    /// The row-major position of the greatest element of each real item, as one `u64`. As with
    /// `numpy.argmax`, the first of equals wins, and a NaN beats any number. No step can follow.
    pub fn peak(self) -> Self {
        self.step(Step::Reduce(Reduction::Peak))
    }
}
