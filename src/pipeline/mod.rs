//! Transforms with other steps fused into their passes.
//!
//! The [`builder`] records steps, and [`compose`] turns them into a program.

mod along;
mod builder;
mod choice;
mod compose;
mod ends;
mod frames;
mod host_stream;
mod operand;
mod spectral;
mod step;
#[cfg(test)]
mod tests;
mod window;

use std::fmt;
use std::marker::PhantomData;
use std::ops::ControlFlow;

pub use builder::PipelineBuilder;
pub use frames::FrameStream;
pub use operand::{CustomStep, Operand};
use step::Recipe;
pub use window::Window;

use crate::error::Result;
use crate::plan::Format;
use crate::plan::ir::request::Precision;
use crate::program::{Borrowed, Runner};
use crate::{Description, Element, HostOptions, Queue, Scalar, View, ViewMut};

/// A plan of transforms and other steps, computed in the precision `T`, for any number of items.
///
/// An item is one array of the builder's shape, such as a frame or an image. Most steps run inside
/// the kernels of the transforms beside them, and so cost no trip through memory. Calls on buffers
/// enqueue their work and return, and fail if an element type is not the one built for. Clones are
/// cheap, and any number of threads can run a pipeline at once.
///
/// ```
/// use clspectra::{Device, Pipeline};
///
/// let builder = Pipeline::<f32>::builder([4]).input::<i16>().forward_real().magnitude();
/// let mut magnitudes = [0.0_f32; 3];
/// builder.build(&Device::best()?)?.run_host(&[3_i16, 4, 0, 0], &mut magnitudes)?;
/// assert_eq!(magnitudes.map(f32::round), [7.0, 5.0, 1.0]);
/// # Ok::<(), clspectra::Error>(())
/// ```
#[derive(Clone)]
pub struct Pipeline<T> {
    pub(crate) runner: Runner,
    pub(crate) scalar: PhantomData<T>,
}

impl<T: Scalar> Pipeline<T> {
    /// Starts a pipeline whose input has row-major items of this shape.
    pub fn builder(shape: impl AsRef<[usize]>) -> PipelineBuilder<T> {
        let recipe = Recipe::new(Precision::of::<T>(), shape.as_ref());
        PipelineBuilder { recipe, scalar: PhantomData }
    }

    /// Runs the steps on each item of `input`, which keeps its values.
    pub fn run<'a, I: Element, O: Element>(
        &self,
        input: impl Into<View<'a, I>>,
        output: impl Into<ViewMut<'a, O>>,
    ) -> Result<()> {
        self.runner.run(&[input.into().into()], &[output.into().into()])
    }

    /// As [`run`](Self::run), for a pipeline with `split_input` or `split_output`. A split input or
    /// output is two arrays, real and then imaginary:
    /// `run_split([&real, &imaginary], [&mut output])`.
    pub fn run_split<'a, I: Element, O: Element>(
        &self,
        input: impl IntoIterator<Item: Into<View<'a, I>>>,
        output: impl IntoIterator<Item: Into<ViewMut<'a, O>>>,
    ) -> Result<()> {
        let input: Vec<Borrowed<'_>> = input.into_iter().map(|part| part.into().into()).collect();
        let output: Vec<Borrowed<'_>> = output.into_iter().map(|part| part.into().into()).collect();
        self.runner.run(&input, &output)
    }

    /// As [`run`](Self::run) for slices, and returns when `output` is complete. The items are
    /// streamed, so together they can be larger than the device's memory.
    pub fn run_host<I: Element, O: Element>(&self, input: &[I], output: &mut [O]) -> Result<()> {
        self.run_host_with(input, output, HostOptions::new())
    }

    /// [`run_host`](Self::run_host) with a memory limit or a progress callback, which counts the
    /// items of the input.
    pub fn run_host_with<I: Element, O: Element>(
        &self,
        input: &[I],
        output: &mut [O],
        options: HostOptions<'_>,
    ) -> Result<()> {
        self.runner.run_host(input, output, options)
    }

    /// Replaces `data` by the result, which must have its type, shape and layout. The first such
    /// call may compile.
    pub fn run_in_place<'a, E: Element>(&self, data: impl Into<ViewMut<'a, E>>) -> Result<()> {
        self.runner.program.input.check(Format::of::<E>(), 1)?;
        self.runner.run_in_place(data.into().into())
    }

    /// Runs a loop in place, and calls `look(done, data)` after each `every` iterations and after
    /// the last. Stops early if that breaks or fails. Returns the number of iterations done.
    ///
    /// All steps must be within the loop.
    pub fn run_watched<'a, E: Element>(
        &self,
        data: impl Into<ViewMut<'a, E>>,
        every: u64,
        mut look: impl FnMut(u64, View<'_, E>) -> Result<ControlFlow<()>>,
    ) -> Result<u64> {
        let data = data.into();
        self.runner.program.input.check(Format::of::<E>(), 1)?;
        self.runner
            .run_watched(View::from(&data).into(), every, &mut |done| look(done, View::from(&data)))
    }

    /// The same pipeline with another buffer under `name`. Nothing is compiled, so it needs the
    /// same element type, and the same length unless the first had an array for each item.
    pub fn with_buffer<'a, E: Element>(
        &self,
        name: &str,
        buffer: impl Into<View<'a, E>>,
    ) -> Result<Self> {
        Ok(Self { runner: self.runner.with_held(name, &buffer.into().into())?, ..*self })
    }

    /// The same pipeline with another number under `name`. Nothing is compiled.
    pub fn with_scalar(&self, name: &str, value: f64) -> Result<Self> {
        Ok(Self { runner: self.runner.with_scalar(name, value)?, ..*self })
    }

    /// The same pipeline, enqueueing on another queue of its device.
    pub fn on(&self, queue: &Queue) -> Result<Self> {
        Ok(Self { runner: self.runner.on(queue)?, ..*self })
    }

    /// The shape of one item of the output.
    pub fn output_shape(&self) -> &[usize] {
        &self.runner.program.output.array.shape
    }

    /// How many elements the output needs for an input of `input_len`.
    pub fn output_len(&self, input_len: usize) -> Result<usize> {
        self.runner.program.output_len(input_len)
    }

    /// As [`Fft::describe`](crate::Fft::describe), for the steps before any that joins items. For a long
    /// loop it lists only the passes of the first and the last few iterations.
    pub fn describe(&self) -> Description {
        Description::clone(&self.runner.description)
    }
}

impl<T> fmt::Debug for Pipeline<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Pipeline").field(&self.runner).finish()
    }
}
