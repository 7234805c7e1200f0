//! Transforms with other steps fused into their passes.
//!
//! The [`builder`] records steps, [`compose`] checks them and writes requests, a [`program`] holds
//! those compiled, and [`run`] enqueues them.

mod arrays;
mod axes;
mod builder;
mod compose;
mod frames;
mod host;
mod operand;
mod program;
mod run;
mod spectral;
mod stage;
mod step;
#[cfg(test)]
mod tests;
mod values;
mod window;

use std::fmt;
use std::marker::PhantomData;
use std::ops::ControlFlow;
use std::sync::Arc;

pub use builder::PipelineBuilder;
pub use frames::FrameStream;
use operand::Held;
pub use operand::{CustomStep, Operand};
use program::Program;
use stage::Context;
use step::Recipe;
use values::Values;
pub use window::Window;

use crate::error::{Error, Result};
use crate::fft::precision;
use crate::{Description, Device, Element, Queue, Scalar, View, ViewMut};

/// A plan of transforms and other steps, computed in the precision `T`, for any number of items.
///
/// Steps share the passes of the transforms beside them, so most cost no trip through memory. Calls
/// on buffers enqueue their work and return, and fail if an element type is not the one built for.
/// Clones are cheap, and any number of threads can run a pipeline at once.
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
    program: Arc<Program>,
    values: Arc<Values>,
    queue: Queue,
    scalar: PhantomData<T>,
}

fn held<E: Element>(view: &ViewMut<'_, E>) -> Held {
    View::from(view).into()
}

impl<T: Scalar> Pipeline<T> {
    /// Starts a pipeline whose input has row-major items of this shape.
    pub fn builder(shape: impl AsRef<[usize]>) -> PipelineBuilder<T> {
        let recipe = Recipe::new(precision::<T>(), shape.as_ref());
        PipelineBuilder { recipe, scalar: PhantomData }
    }

    fn new(device: &Device, recipe: &Recipe) -> Result<Self> {
        let (program, values) = Program::new(device, recipe)?;
        let (program, values, queue) = (program.into(), values.into(), device.queue().clone());
        Ok(Self { program, values, queue, scalar: PhantomData })
    }

    /// Runs the steps on each item of `input`, which keeps its values.
    pub fn run<'a, I: Element, O: Element>(
        &self,
        input: impl Into<View<'a, I>>,
        output: impl Into<ViewMut<'a, O>>,
    ) -> Result<()> {
        self.run_parts(&[input.into().into()], &[held(&output.into())])
    }

    /// As [`run`](Self::run), with two arrays, real and then imaginary, on each side that is split:
    /// `run_split([&real, &imaginary], [&mut output])`.
    pub fn run_split<'a, I: Element, O: Element>(
        &self,
        input: impl IntoIterator<Item: Into<View<'a, I>>>,
        output: impl IntoIterator<Item: Into<ViewMut<'a, O>>>,
    ) -> Result<()> {
        let input: Vec<Held> = input.into_iter().map(|part| part.into().into()).collect();
        let output: Vec<Held> = output.into_iter().map(|part| held(&part.into())).collect();
        self.run_parts(&input, &output)
    }

    /// Replaces `data` by the result, which must have its type, shape and layout. The first such
    /// call may compile.
    pub fn run_in_place<'a, E: Element>(&self, data: impl Into<ViewMut<'a, E>>) -> Result<()> {
        self.run_held_in_place(&held(&data.into()))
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
        let (view, whole) = (data.into(), &self.program.first);
        let repeat = whole.request.repeat.as_ref().filter(|repeat| {
            repeat.operations.len() == whole.request.operations.len()
                && whole.request.output.shifted.is_empty()
        });
        let Some(count) = repeat.map(|repeat| repeat.count).filter(|_| every > 0) else {
            return Err(Error::invalid(
                "a watched run needs all its steps within one `repeat`, and at least 1 iteration between looks",
            ));
        };
        let data = [held(&view)];
        self.program.check_in_place()?;
        let (items, ends) = self.check_call(&data, &data)?;
        let (stretches, mut done) = ([every, count % every].map(|n| whole.repeated(n)), 0);
        while done < count {
            let stretch = &stretches[usize::from(count - done < every)];
            let context = Context { first_iteration: done, ..self.context() };
            // SAFETY: as in `run_held_in_place`.
            unsafe { stretch.enqueue(context, ends, 0..items, true) }?;
            done += every.min(count - done);
            if look(done, View::from(&view))?.is_break() {
                break;
            }
        }
        Ok(done)
    }

    /// The same pipeline with another buffer under `name`. Nothing is compiled, so it needs the
    /// same element type, and the same length unless the first had an array for each item.
    pub fn with_buffer<'a, E: Element>(
        &self,
        name: &str,
        buffer: impl Into<View<'a, E>>,
    ) -> Result<Self> {
        let (mut changed, buffer) = (self.clone(), Held::from(buffer.into()));
        self.queue.check_owns(&buffer.allocation, "the buffer")?;
        Arc::make_mut(&mut changed.values).set_buffer(name, &buffer)?;
        Ok(changed)
    }

    /// The same pipeline with another number under `name`. Nothing is compiled.
    pub fn with_scalar(&self, name: &str, value: f64) -> Result<Self> {
        let mut changed = self.clone();
        Arc::make_mut(&mut changed.values).set_scalar(name, value)?;
        Ok(changed)
    }

    /// The same pipeline, enqueueing on another queue of its device.
    pub fn on(&self, queue: &Queue) -> Result<Self> {
        self.queue.device().check_queue(queue)?;
        Ok(Self { queue: queue.clone(), ..self.clone() })
    }

    /// The shape of one item of the output.
    pub fn output_shape(&self) -> &[usize] {
        &self.program.output.array.shape
    }

    /// How many elements the output needs for an input of `input_len`.
    pub fn output_len(&self, input_len: usize) -> Result<usize> {
        let items = self.program.output_items(self.program.count_items(input_len)?);
        let array = &self.program.output.array;
        let offset = if items > 0 { array.layout.offset } else { 0 };
        Ok(array.extent.len_of(items).saturating_add(offset))
    }

    /// Its passes up to any reduction, and what it took to build. Of a long loop it lists the first
    /// and the last few iterations.
    pub fn describe(&self) -> Description {
        self.program.description.clone()
    }
}

impl<T> fmt::Debug for Pipeline<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Program { input, output, .. } = &*self.program;
        f.debug_struct("Pipeline")
            .field("input", input)
            .field("output", output)
            .finish_non_exhaustive()
    }
}
