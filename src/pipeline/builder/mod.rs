//! The options of pipelines. The modules have their steps.

mod axes;
mod elements;
mod reductions;

use std::marker::PhantomData;

use super::Pipeline;
use super::compose::Composer;
use super::step::{Recipe, Step};
use crate::error::{ErrorKind, Result};
use crate::plan::Format;
use crate::program::{Program, Runner, peak_memory};
use crate::{Device, Element, Layout, Norm, Scalar};

/// The options and steps of a [`Pipeline`]. Steps run in the order of their calls; options can
/// stand anywhere. Mistakes are reported by [`check`](Self::check) and [`build`](Self::build), with
/// the step's name and its place among the steps, which counts from 1.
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

    /// The output's element type: `T`, [`f16`](struct@crate::f16) or an integer, or a `Complex` of
    /// one. The default is `T` if the steps leave real data, and `Complex<T>` if not. Integers are
    /// rounded to the nearest, with ties to even, and stop at their type's limits. NaN gives 0.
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

    /// As [`FftBuilder::batch`](crate::FftBuilder::batch). On a GPU, a small batch gets kernels that
    /// spread it over the device, whose results can differ in their last bits.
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
    /// input of a step that joins items can each take as much again.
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
        self.on_device(|program| peak_memory(device, [(&program, items)]))
    }

    /// Plans the pipeline, and compiles its kernels or finds them in the cache.
    pub fn build(&self, device: &Device) -> Result<Pipeline<T>> {
        let runner = self.on_device(|program| Runner::new(device, program));
        Ok(Pipeline {
            runner: runner.map_err(|error| self.recipe.blame_custom_code(error))?,
            scalar: PhantomData,
        })
    }

    pub(crate) fn program(&self) -> Result<Program> {
        Composer::run(&self.recipe)?.finish()
    }

    /// A sum can share a pass with the transforms along its axis only if a tile holds that axis,
    /// which only planning for the device can tell.
    fn on_device<R>(&self, plan: impl Fn(Program) -> Result<R>) -> Result<R> {
        match plan(self.program()?) {
            Err(error) if error.kind() == ErrorKind::Unsupported => {
                let mut apart = self.clone();
                apart.recipe.options.sums_apart = true;
                plan(apart.program()?)
            }
            planned => planned,
        }
    }

    /// `name` is that of the method.
    pub(super) fn step(mut self, name: &'static str, step: Step) -> Self {
        self.recipe.steps.push(step);
        self.recipe.names.push(name);
        self
    }
}
