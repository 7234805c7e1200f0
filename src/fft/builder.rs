//! Options of transforms.

use std::marker::PhantomData;

use super::spec::Spec;
use super::{Directions, Fft, RealFft};
use crate::array::{Direction, Layout, Norm};
use crate::error::Result;
use crate::program::{Program, peak_memory};
use crate::{Device, Scalar};

/// Options for a plan `P`, which is an [`Fft`], a [`RealFft`] or a [`Dct`](crate::Dct).
#[derive(Clone, Debug)]
#[must_use]
pub struct FftBuilder<P> {
    pub(crate) spec: Spec,
    pub(crate) plan: PhantomData<fn() -> P>,
}

impl<P> FftBuilder<P> {
    /// The axes to transform; the default is all. A [`RealFft`] halves the last one listed.
    pub fn axes(mut self, axes: impl AsRef<[usize]>) -> Self {
        self.spec.axes = Some(axes.as_ref().to_vec());
        self
    }

    /// Which direction is scaled, at no extra cost. The default scales the inverse by 1/N.
    pub fn norm(mut self, norm: Norm) -> Self {
        self.spec.norm = norm;
        self
    }

    /// Makes every call transform this many items. Buffers may then be longer than they need to be.
    /// Layouts whose items interleave need this. Without it, the input's length gives the number.
    pub fn batch(mut self, items: usize) -> Self {
        self.spec.options.batch = Some(items);
        self
    }

    /// Plans for the calls in place: `build` checks that the layouts allow them, and compiles their
    /// kernels first. A [`RealFft`]'s samples then default to FFTW's layout, each row of n padded to 2 (n / 2 + 1).
    pub fn in_place(mut self) -> Self {
        self.spec.options.in_place = true;
        self
    }

    /// Limits the scratch, which is device memory for intermediate results, by running a large
    /// batch in chunks. The default is an eighth of the device's memory, or what one item needs if
    /// that is more.
    pub fn scratch_limit(mut self, bytes: usize) -> Self {
        self.spec.options.scratch_limit = Some(bytes);
        self
    }

    /// Times candidate kernels on the device, checks their results, and takes the fastest. That
    /// needs about 7 seconds on a GPU, and up to 512 MiB or room for one item. The choice is kept in
    /// the disk cache, where later plans of this shape, layout and class of batch (few items or
    /// many) find it, with or without this option.
    pub fn measure(mut self) -> Self {
        self.spec.options.measures = true;
        self
    }

    /// Gives the error that `build` would give for a mistake in the options. It needs no device.
    pub fn check(&self) -> Result<()> {
        self.programs().map(drop)
    }

    /// The shape of one item of the forward transform's output. It needs no device.
    pub fn output_shape(&self) -> Result<Vec<usize>> {
        let Program { input, output, .. } = self.programs()?.remove(0);
        Ok(if self.spec.only == Some(Direction::Inverse) { input } else { output }.array.shape)
    }

    /// The bytes of device memory that a call on this many items would take for tables of constants
    /// and for [scratch](Self::scratch_limit). This allocates nothing.
    pub fn peak_memory(&self, device: &Device, items: usize) -> Result<usize> {
        peak_memory(device, self.programs()?.iter().map(|program| (program, items)))
    }

    /// For the C library and the Python package.
    #[cfg(feature = "bindings")]
    #[doc(hidden)]
    pub fn program(&self, direction: Direction) -> Result<Program> {
        self.spec.program(direction)
    }

    pub(crate) fn programs(&self) -> Result<Vec<Program>> {
        self.spec.programs()
    }

    pub(crate) fn layout(mut self, side: usize, layout: Layout) -> Self {
        self.spec.layouts[side] = Some(layout);
        self
    }
}

impl<T: Scalar> FftBuilder<Fft<T>> {
    /// Where the input lies, in either direction. The default is row-major with no gaps.
    pub fn input_layout(self, layout: Layout) -> Self {
        self.layout(0, layout)
    }

    /// Where the output goes, in either direction.
    pub fn output_layout(self, layout: Layout) -> Self {
        self.layout(1, layout)
    }

    /// Plans the transform, and compiles its kernels or finds them in the cache.
    pub fn build(&self, device: &Device) -> Result<Fft<T>> {
        Ok(Fft { directions: Directions::new(device, &self.spec)?, scalar: PhantomData })
    }
}

impl<T: Scalar> FftBuilder<RealFft<T>> {
    /// Where the real samples lie. The default is row-major with no gaps.
    pub fn sample_layout(self, layout: Layout) -> Self {
        self.layout(0, layout)
    }

    /// Where the half spectrum lies, in complex elements.
    pub fn spectrum_layout(self, layout: Layout) -> Self {
        self.layout(1, layout)
    }

    /// Leaves out the inverse, so its kernels are not compiled and the samples may overlap.
    pub fn forward_only(mut self) -> Self {
        self.spec.only = Some(Direction::Forward);
        self
    }

    /// Leaves out the forward transform.
    pub fn inverse_only(mut self) -> Self {
        self.spec.only = Some(Direction::Inverse);
        self
    }

    /// Plans the transforms, and compiles their kernels or finds them in the cache.
    pub fn build(&self, device: &Device) -> Result<RealFft<T>> {
        Ok(RealFft { directions: Directions::new(device, &self.spec)?, scalar: PhantomData })
    }
}
