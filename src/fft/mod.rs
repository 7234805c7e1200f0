//! Complex and real transforms of any shape.

mod builder;
mod host;
pub(crate) mod lattice;
mod spec;

use std::marker::PhantomData;
use std::sync::Arc;

pub use builder::FftBuilder;
pub(crate) use spec::Spec;

use crate::array::Direction::{self, Forward, Inverse};
use crate::error::{Error, Result};
use crate::plan::ir::request::Precision;
use crate::program::{Borrowed, Runner};
use crate::{Complex, Description, Device, Queue, Scalar, View, ViewMut};

/// The runners of a plan: one for each direction that it was built for.
#[derive(Clone, Debug)]
pub(crate) struct Directions(Arc<[(Direction, Runner)]>);

impl Directions {
    pub(crate) fn new(device: &Device, spec: &Spec) -> Result<Self> {
        let mut runners = Runner::load(device, spec.programs()?)?;
        if let Some(plain) = runners[0].program.plain.as_ref().filter(|_| spec.is_symmetric()) {
            runners.push(runners[0].with_gains(spec.gains(Inverse, plain)));
        }
        Ok(Self([spec.only.unwrap_or(Forward), Inverse].into_iter().zip(runners).collect()))
    }

    pub(crate) fn get(&self, direction: Direction) -> Result<&Runner> {
        let found = self.0.iter().find(|(own, _)| *own == direction).map(|(_, runner)| runner);
        found.ok_or_else(|| Error::invalid("this plan was built for the other direction only"))
    }

    pub(crate) fn run(
        &self,
        direction: Direction,
        input: Borrowed<'_>,
        output: Borrowed<'_>,
    ) -> Result<()> {
        self.get(direction)?.run(&[input], &[output])
    }

    pub(crate) fn on(&self, queue: &Queue) -> Result<Self> {
        let moved = self.0.iter().map(|(direction, runner)| Ok((*direction, runner.on(queue)?)));
        moved.collect::<Result<_>>().map(Self)
    }

    /// The elements in one item of the forward transform's input, and in one of its output.
    pub(crate) fn lens(&self) -> [usize; 2] {
        let (direction, Runner { program, .. }) = &self.0[0];
        let [from, to] = [program.input.array.len(), program.output.array.len()];
        if *direction == Forward { [from, to] } else { [to, from] }
    }

    pub(crate) fn describe(&self) -> Description {
        Description::clone(&self.0[0].1.description)
    }
}

/// A plan for complex transforms of one shape, in both directions and for any number of items.
///
/// An item is one array of that shape: a plan for `[4]` treats 8 elements as two items. Calls on
/// buffers enqueue their work and return. Clones are cheap, and any number of threads can run a
/// plan at once.
///
/// ```
/// use clspectra::{Complex32, Device, Fft};
///
/// let device = Device::best()?;
/// let fft = Fft::<f32>::builder([4]).build(&device)?;
/// let mut data = device.upload(&[Complex32::ONE; 8])?;
/// fft.forward_in_place(&mut data)?;
/// let real_parts: Vec<f32> = data.to_vec()?.iter().map(|z| z.re).collect();
/// assert_eq!(real_parts, [4.0, 0.0, 0.0, 0.0, 4.0, 0.0, 0.0, 0.0]);
/// # Ok::<(), clspectra::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Fft<T> {
    pub(crate) directions: Directions,
    scalar: PhantomData<T>,
}

impl<T: Scalar> Fft<T> {
    /// Starts a plan for row-major items of this shape.
    pub fn builder(shape: impl AsRef<[usize]>) -> FftBuilder<Self> {
        FftBuilder {
            spec: Spec::new(shape.as_ref(), Precision::of::<T>(), false),
            plan: PhantomData,
        }
    }

    /// Transforms `input`, which keeps its values, with the sign -1 in the exponent.
    pub fn forward<'a>(
        &self,
        input: impl Into<View<'a, Complex<T>>>,
        output: impl Into<ViewMut<'a, Complex<T>>>,
    ) -> Result<()> {
        self.directions.run(Forward, input.into().into(), output.into().into())
    }

    /// Transforms `input`, which keeps its values, with the sign +1 in the exponent.
    pub fn inverse<'a>(
        &self,
        input: impl Into<View<'a, Complex<T>>>,
        output: impl Into<ViewMut<'a, Complex<T>>>,
    ) -> Result<()> {
        self.directions.run(Inverse, input.into().into(), output.into().into())
    }

    /// Replaces `data` by its forward transform.
    pub fn forward_in_place<'a>(&self, data: impl Into<ViewMut<'a, Complex<T>>>) -> Result<()> {
        self.directions.get(Forward)?.run_in_place(data.into().into())
    }

    /// Replaces `data` by its inverse transform.
    pub fn inverse_in_place<'a>(&self, data: impl Into<ViewMut<'a, Complex<T>>>) -> Result<()> {
        self.directions.get(Inverse)?.run_in_place(data.into().into())
    }

    /// The number of elements in one item.
    pub fn item_len(&self) -> usize {
        self.directions.lens()[0]
    }

    /// The same plan, enqueueing on another queue of its device.
    pub fn on(&self, queue: &Queue) -> Result<Self> {
        Ok(Self { directions: self.directions.on(queue)?, scalar: PhantomData })
    }

    /// Describes the plan's passes over the data, its scratch memory, and the time to build it.
    pub fn describe(&self) -> Description {
        self.directions.describe()
    }
}

/// A plan for transforms between real samples and their half spectrum, which has n / 2 + 1 points
/// on the last transformed axis.
///
/// ```
/// use clspectra::{Complex32, Device, RealFft};
///
/// let device = Device::best()?;
/// let fft = RealFft::<f32>::builder([4]).build(&device)?;
/// let mut spectrum = device.zeros(fft.spectrum_len())?;
/// fft.forward(&device.upload(&[2.0, 3.0, -1.0, 4.0])?, &mut spectrum)?;
/// assert_eq!(spectrum.to_vec()?[1], Complex32::new(3.0, 1.0));
/// # Ok::<(), clspectra::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct RealFft<T> {
    pub(crate) directions: Directions,
    scalar: PhantomData<T>,
}

impl<T: Scalar> RealFft<T> {
    /// Starts a plan for row-major items of real samples of this shape.
    pub fn builder(shape: impl AsRef<[usize]>) -> FftBuilder<Self> {
        FftBuilder {
            spec: Spec::new(shape.as_ref(), Precision::of::<T>(), true),
            plan: PhantomData,
        }
    }

    /// Computes the half spectrum of `samples`.
    pub fn forward<'a>(
        &self,
        samples: impl Into<View<'a, T>>,
        spectrum: impl Into<ViewMut<'a, Complex<T>>>,
    ) -> Result<()> {
        self.directions.run(Forward, samples.into().into(), spectrum.into().into())
    }

    /// Computes samples from `spectrum`, which keeps its values. As in NumPy, the other axes are
    /// transformed first, and then the imaginary parts at frequencies 0 and n / 2 are ignored.
    pub fn inverse<'a>(
        &self,
        spectrum: impl Into<View<'a, Complex<T>>>,
        samples: impl Into<ViewMut<'a, T>>,
    ) -> Result<()> {
        self.directions.run(Inverse, spectrum.into().into(), samples.into().into())
    }

    /// Replaces padded samples by their half spectrum, which `as_complex` then shows. See
    /// [`FftBuilder::in_place`].
    pub fn forward_in_place<'a>(&self, data: impl Into<ViewMut<'a, T>>) -> Result<()> {
        self.directions.get(Forward)?.run_in_place(data.into().into())
    }

    /// Replaces a half spectrum by its padded samples. What the padding holds is unspecified.
    pub fn inverse_in_place<'a>(&self, data: impl Into<ViewMut<'a, T>>) -> Result<()> {
        self.directions.get(Inverse)?.run_in_place(data.into().into())
    }

    /// The number of real samples in one item, without padding.
    pub fn sample_len(&self) -> usize {
        self.directions.lens()[0]
    }

    /// The number of complex elements in one item's half spectrum.
    pub fn spectrum_len(&self) -> usize {
        self.directions.lens()[1]
    }

    /// The same plan, enqueueing on another queue of its device.
    pub fn on(&self, queue: &Queue) -> Result<Self> {
        Ok(Self { directions: self.directions.on(queue)?, scalar: PhantomData })
    }

    /// As [`Fft::describe`]. The passes are those of the forward transform, or of the inverse if
    /// the plan has only that. The scratch is that of the direction that needs more.
    pub fn describe(&self) -> Description {
        self.directions.describe()
    }
}
