//! Cosine and sine transforms of any shape.

mod kind;

use std::marker::PhantomData;

pub use kind::DctKind;

use crate::array::Direction::{Forward, Inverse};
use crate::error::Result;
use crate::fft::{Directions, Spec};
use crate::plan::ir::request::Precision;
use crate::{Description, Device, FftBuilder, HostOptions, Layout, Queue, Scalar, View, ViewMut};

/// A plan for cosine or sine transforms of real arrays of one shape, in both directions and for any
/// number of items. Its results are those of SciPy's `dctn` and `idctn`, or `dstn` and `idstn`.
///
/// ```
/// use clspectra::{Dct, DctKind, Device, Norm};
///
/// let device = Device::best()?;
/// let dct = Dct::<f32>::builder([8, 8], DctKind::Dct2).norm(Norm::Ortho).build(&device)?;
/// let mut block = device.upload(&[1.0; 64])?;
/// dct.forward_in_place(&mut block)?;
/// assert!((block.to_vec()?[0] - 8.0).abs() < 1e-5);
/// # Ok::<(), clspectra::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Dct<T> {
    pub(crate) directions: Directions,
    scalar: PhantomData<T>,
}

impl<T: Scalar> Dct<T> {
    /// Starts a plan for row-major items of this shape. For its [`Norm`](crate::Norm), N is the
    /// product of 2 n over the axes; type I has 2 (n - 1) with cosines, and 2 (n + 1) with sines.
    pub fn builder(shape: impl AsRef<[usize]>, kind: DctKind) -> FftBuilder<Self> {
        let mut spec = Spec::new(shape.as_ref(), Precision::of::<T>(), true);
        spec.cosine = Some(kind.into());
        FftBuilder { spec, plan: PhantomData }
    }

    /// Transforms `input`, which keeps its values.
    pub fn forward<'a>(
        &self,
        input: impl Into<View<'a, T>>,
        output: impl Into<ViewMut<'a, T>>,
    ) -> Result<()> {
        self.directions.run(Forward, input.into().into(), output.into().into())
    }

    /// Undoes [`forward`](Self::forward). `input` keeps its values.
    pub fn inverse<'a>(
        &self,
        input: impl Into<View<'a, T>>,
        output: impl Into<ViewMut<'a, T>>,
    ) -> Result<()> {
        self.directions.run(Inverse, input.into().into(), output.into().into())
    }

    /// Replaces `data` by its forward transform.
    pub fn forward_in_place<'a>(&self, data: impl Into<ViewMut<'a, T>>) -> Result<()> {
        self.directions.get(Forward)?.run_in_place(data.into().into())
    }

    /// Replaces `data` by its inverse transform.
    pub fn inverse_in_place<'a>(&self, data: impl Into<ViewMut<'a, T>>) -> Result<()> {
        self.directions.get(Inverse)?.run_in_place(data.into().into())
    }

    /// As [`forward`](Self::forward) for slices; see [`Fft::forward_host`](crate::Fft::forward_host).
    pub fn forward_host(&self, input: &[T], output: &mut [T]) -> Result<()> {
        self.forward_host_with(input, output, HostOptions::new())
    }

    /// As [`inverse`](Self::inverse) for slices.
    pub fn inverse_host(&self, input: &[T], output: &mut [T]) -> Result<()> {
        self.inverse_host_with(input, output, HostOptions::new())
    }

    /// [`forward_host`](Self::forward_host) with a memory limit or a progress callback.
    pub fn forward_host_with(
        &self,
        input: &[T],
        output: &mut [T],
        options: HostOptions<'_>,
    ) -> Result<()> {
        self.directions.get(Forward)?.run_host(input, output, options)
    }

    /// [`inverse_host`](Self::inverse_host) with a memory limit or a progress callback.
    pub fn inverse_host_with(
        &self,
        input: &[T],
        output: &mut [T],
        options: HostOptions<'_>,
    ) -> Result<()> {
        self.directions.get(Inverse)?.run_host(input, output, options)
    }

    /// The number of elements in one item.
    pub fn item_len(&self) -> usize {
        self.directions.lens()[0]
    }

    /// The same plan, enqueueing on another queue of its device.
    pub fn on(&self, queue: &Queue) -> Result<Self> {
        Ok(Self { directions: self.directions.on(queue)?, scalar: PhantomData })
    }

    /// As [`RealFft::describe`](crate::RealFft::describe).
    pub fn describe(&self) -> Description {
        self.directions.describe()
    }
}

impl<T: Scalar> FftBuilder<Dct<T>> {
    /// Whether the samples and results that lie on a mirror are weighted so that the transform's
    /// matrix is orthogonal, as SciPy's `orthogonalize`. By default they are with
    /// [`Norm::Ortho`](crate::Norm::Ortho), and otherwise not.
    pub fn orthogonalize(mut self, orthogonalize: bool) -> Self {
        self.spec.orthogonalize = Some(orthogonalize);
        self
    }

    /// Where the input lies, in either direction. The default is row-major with no gaps.
    pub fn input_layout(self, layout: Layout) -> Self {
        self.layout(0, layout)
    }

    /// Where the output goes, in either direction.
    pub fn output_layout(self, layout: Layout) -> Self {
        self.layout(1, layout)
    }

    /// Leaves out the inverse, so its kernels are not compiled.
    pub fn forward_only(mut self) -> Self {
        self.spec.only = Some(Forward);
        self
    }

    /// Leaves out the forward transform.
    pub fn inverse_only(mut self) -> Self {
        self.spec.only = Some(Inverse);
        self
    }

    /// Plans the transforms, and compiles their kernels or finds them in the cache.
    pub fn build(&self, device: &Device) -> Result<Dct<T>> {
        Ok(Dct { directions: Directions::new(device, &self.spec)?, scalar: PhantomData })
    }
}
