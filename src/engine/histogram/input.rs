//! The pixels that a kernel scans, as they lie in device memory.

use std::sync::Arc;

use bytemuck::bytes_of;

use crate::Result;
use crate::plan::histogram::{Batch, Launch};
use crate::runtime::{Allocation, Arg, Kernel, Queue};

/// A byte for each pixel of an image, from `offset` on.
#[derive(Clone, Debug)]
pub(crate) struct Mask {
    pub allocation: Arc<Allocation>,
    pub offset: usize,
}

/// Memory that holds an array, or a part of it.
#[derive(Clone, Copy)]
pub(crate) struct Part<'a> {
    pub allocation: &'a Allocation,
    /// Where the array's first element lies, or would lie if the part began with it.
    pub offset: isize,
}

/// A batch of pixels in device memory.
#[derive(Clone, Copy)]
pub(crate) struct Input<'a> {
    samples: &'a [Part<'a>],
    weights: Option<Part<'a>>,
    mask: Option<&'a Mask>,
    pub(super) batch: Batch,
}

impl<'a> Input<'a> {
    /// # Safety
    /// `batch` is not empty and lies within each of the parts, and within `mask`. It comes from the
    /// layout of the kernels that will read it. They take these arrays, and a mask exactly if there
    /// is one.
    pub unsafe fn new(
        samples: &'a [Part<'a>],
        weights: Option<Part<'a>>,
        mask: Option<&'a Mask>,
        batch: Batch,
    ) -> Self {
        Self { samples, weights, mask, batch }
    }

    /// For a kernel that reads no weights.
    pub(super) fn unweighted(self) -> Self {
        Self { weights: None, ..self }
    }

    /// Enqueues a kernel whose parameters are these inputs, and then `rest`.
    ///
    /// # Safety
    /// The launch is for a part of this batch. With `rest`, the kernel stays inside its buffers.
    pub(super) unsafe fn launch(
        &self,
        queue: &Queue,
        (kernel, group): (&Kernel, usize),
        launch: &Launch,
        rest: &[Arg<'_>],
    ) -> Result<()> {
        let scan = launch.scan.offset_by(
            self.samples.iter().map(|part| part.offset),
            self.weights.map_or(0, |part| part.offset),
            self.mask.map_or(0, |mask| mask.offset),
        );
        // Kernels without a mask never read it, and get the samples again.
        let mask = self.mask.map_or(self.samples[0].allocation, |mask| &mask.allocation);
        let arrays =
            self.samples.iter().chain(&self.weights).map(|part| Arg::Read(part.allocation));
        let inputs = arrays.chain([Arg::Read(mask), Arg::Bytes(bytes_of(&scan))]);
        let args = Vec::from_iter(inputs.chain(rest.iter().copied()));
        // SAFETY: the promises made to `new` and to this function.
        unsafe { queue.launch(kernel, launch.groups, group, &args) }
    }
}
