//! Convolution and correlation through the spectrum.

mod builder;
mod lengths;
mod pairing;
mod spec;

use std::fmt;
use std::marker::PhantomData;
use std::ops::Range;
use std::sync::Arc;

pub use builder::{ConvolutionBuilder, ConvolutionMode};
use bytemuck::{cast_slice, cast_slice_mut};
use spec::{SPECTRA, Spec};

use crate::array::Array;
use crate::error::{Error, Result};
use crate::host::Call;
use crate::plan::Format;
use crate::plan::ir::request::Precision;
use crate::program::{Borrowed, Held, Options, Runner};
use crate::{Complex, Description, Device, Element, HostOptions, Queue, Scalar, View, ViewMut};

/// The elements of a [`Convolution`]: `f32`, `f64`, or a [`Complex`] of one.
pub trait Convolvable: Element + sealed::Sealed {}

mod sealed {
    pub trait Sealed {}
}

impl<T: Scalar> sealed::Sealed for T {}
impl<T: Scalar> sealed::Sealed for Complex<T> {}
impl<T: Scalar> Convolvable for T {}
impl<T: Scalar> Convolvable for Complex<T> {}

/// A plan that convolves or correlates any number of signals with one filter or more, or
/// with a [matrix](ConvolutionBuilder::matrix) of them.
///
/// It holds the filters' spectra. Calls on buffers enqueue their work and return. Clones are cheap,
/// and any number of threads can run a plan at once.
///
/// ```
/// use clspectra::{Convolution, Device};
///
/// let device = Device::best()?;
/// let filter = device.upload(&[1.0, -1.0])?;
/// let differences = Convolution::<f32>::builder([3], [2]).build(&device, &filter)?;
/// let mut output = [0.0; 4];
/// differences.run_host(&[1.0, 4.0, 9.0], &mut output)?;
/// assert_eq!(output.map(f32::round), [1.0, 3.0, 5.0, -9.0]);
/// # Ok::<(), clspectra::Error>(())
/// ```
#[derive(Clone)]
pub struct Convolution<E> {
    spec: Arc<Spec>,
    output_shape: Arc<[usize]>,
    /// From signals to their results, for each of [`Spec::parts`]. There is seldom more than one.
    parts: Vec<(Range<usize>, Runner)>,
    /// From filters to their spectra.
    transform: Runner,
    /// Only the plan's clones share this `Arc`.
    spectra: Arc<Held>,
    filters: usize,
    element: PhantomData<E>,
}

impl<E: Convolvable> Convolution<E> {
    /// Starts a plan for row-major signals and filters of these shapes, which have the same number
    /// of axes.
    pub fn builder(
        signal_shape: impl AsRef<[usize]>,
        filter_shape: impl AsRef<[usize]>,
    ) -> ConvolutionBuilder<E> {
        let (signal, filter) = (signal_shape.as_ref().to_vec(), filter_shape.as_ref().to_vec());
        let (options, format) = (Options::new(Precision::of::<E>()), Format::of::<E>());
        let (axes, mode, correlates, is_tight, matrix) = Default::default();
        let spec =
            Spec { options, format, signal, filter, axes, mode, correlates, is_tight, matrix };
        ConvolutionBuilder { spec, element: PhantomData }
    }

    fn new(device: &Device, spec: &Spec, filters: View<'_, E>) -> Result<Self> {
        let output_shape = spec.output_shape()?.into();
        let count = count_filters(spec, device.queue(), filters)?;
        let (parts, channels) = (spec.parts(device, count)?, spec.channels(count)?);
        let programs = parts.iter().map(|part| spec.results_program(channels, part.clone()));
        let programs = programs.chain([spec.filter_program()]).collect::<Result<_>>()?;
        let mut runners = Runner::load(device, programs)?;
        let transform = runners.remove(parts.len());
        let mut plan = Self {
            spectra: allocate_spectra(&transform, count)?,
            spec: spec.clone().into(),
            output_shape,
            parts: parts.into_iter().zip(runners).collect(),
            transform,
            filters: count,
            element: PhantomData,
        };
        plan.set_filters(filters)?;
        Ok(plan)
    }

    /// Replaces the filters, for later runs of this plan but not of its clones. Nothing is planned
    /// or compiled, unless their number changes.
    pub fn set_filters<'a>(&mut self, filters: impl Into<View<'a, E>>) -> Result<()> {
        let (filters, queue) = (filters.into(), &self.transform.queue);
        if count_filters(&self.spec, queue, filters)? != self.filters {
            return Self::new(&queue.device(), &self.spec, filters).map(|other| *self = other);
        }
        let spectra = match Arc::strong_count(&self.spectra) {
            1 => self.spectra.clone(),
            _ => allocate_spectra(&self.transform, self.filters)?,
        };
        self.transform.run(&[filters.into()], &[spectra.borrowed()])?;
        let [_, inputs] = self.spec.channels(self.filters)?;
        let row = self.transform.program.output.array.len_of(inputs);
        for (part, runner) in &mut self.parts {
            let (offset, len) = (part.start * row, part.len() * row);
            *runner = runner.with_held(SPECTRA, &Held { offset, len, ..Held::clone(&spectra) })?;
        }
        self.spectra = spectra;
        Ok(())
    }

    /// Writes, for each of `signals` in turn, its result with each filter, or with each row of the
    /// matrix.
    pub fn run<'a>(
        &self,
        signals: impl Into<View<'a, E>>,
        output: impl Into<ViewMut<'a, E>>,
    ) -> Result<()> {
        self.enqueue(signals.into().into(), output.into().into())
    }

    /// As [`run`](Self::run) for slices, and returns when `output` is complete. The signals are
    /// streamed; one, with its results, must fit on the device.
    pub fn run_host(&self, signals: &[E], output: &mut [E]) -> Result<()> {
        self.run_host_with(signals, output, HostOptions::new())
    }

    /// [`run_host`](Self::run_host) with a memory limit or a progress callback.
    pub fn run_host_with(
        &self,
        signals: &[E],
        output: &mut [E],
        options: HostOptions<'_>,
    ) -> Result<()> {
        self.host_call(signals, output)?.run(cast_slice(signals), cast_slice_mut(output), options)
    }

    /// The shape of one signal's result with one filter.
    pub fn output_shape(&self) -> &[usize] {
        &self.output_shape
    }

    /// How many elements the output needs for signals of `input_len` in all.
    pub fn output_len(&self, input_len: usize) -> Result<usize> {
        self.runner().program.output_len(input_len)
    }

    /// The same plan, enqueueing on another queue of its device.
    pub fn on(&self, queue: &Queue) -> Result<Self> {
        let mut moved = Self { transform: self.transform.on(queue)?, ..self.clone() };
        for (_, runner) in &mut moved.parts {
            *runner = runner.on(queue)?;
        }
        Ok(moved)
    }

    /// As [`Fft::describe`](crate::Fft::describe), listing the passes that give the results.
    pub fn describe(&self) -> Description {
        Description::clone(&self.transform.description)
    }

    /// The runner that gives the results. The plan must have one filter, or a matrix.
    #[cfg(feature = "bindings")]
    #[doc(hidden)]
    pub fn into_runner(self) -> Runner {
        self.runner().clone()
    }

    /// A call on the bytes of these slices.
    pub(crate) fn host_call(&self, input: &[E], output: &[E]) -> Result<Call<'_, u8, u8>> {
        let (runner, format) = (self.runner(), self.spec.format);
        let places = runner.places(size_of_val(input), size_of_val(output))?;
        Ok(Call::new(&runner.queue, places, move |_, from, to| {
            self.enqueue(Borrowed::from(from).cast(format)?, Borrowed::from(to).cast(format)?)
        }))
    }

    fn enqueue(&self, signals: Borrowed<'_>, output: Borrowed<'_>) -> Result<()> {
        self.parts.iter().try_for_each(|(_, runner)| runner.run(&[signals], &[output]))
    }

    /// That of the first part, whose arrays are those of all.
    fn runner(&self) -> &Runner {
        &self.parts[0].1
    }
}

fn allocate_spectra(transform: &Runner, filters: usize) -> Result<Arc<Held>> {
    let (device, end) = (transform.queue.device(), &transform.program.output);
    Ok(Held::whole(device.allocate(end.bytes_of(filters))?, end.format).into())
}

fn count_filters<E: Element>(spec: &Spec, queue: &Queue, filters: View<'_, E>) -> Result<usize> {
    queue.check_owns(filters.allocation(), "the filter")?;
    let filter = Array::new("the filter", &spec.filter, None)?;
    if spec.matrix.is_some() {
        let [outputs, inputs] = spec.channels(1)?;
        let (count, shape) = (outputs.saturating_mul(inputs), &spec.filter);
        if filters.len() == filter.len_of(count) {
            return Ok(count);
        }
        let expected = format_args!(
            "{} for {outputs} outputs x {inputs} inputs of the shape {shape:?}",
            filter.len_of(count)
        );
        return Err(Error::wrong_length("the matrix of filters", expected, filters.len()));
    }
    match filter.count_items(filters.len())? {
        0 => Err(Error::wrong_length("the filter", filter.len(), 0)),
        count => Ok(count),
    }
}

impl<E> fmt::Debug for Convolution<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { spec, filters, .. } = self;
        f.debug_struct("Convolution").field("options", spec).field("filters", filters).finish()
    }
}
