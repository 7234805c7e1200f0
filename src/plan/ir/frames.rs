//! Items that are frames of arrays whose size the kernels learn only at the call.
//!
//! The planner sees a dense batch of frames. So one plan serves arrays of any size: one that is
//! smaller than a frame is padded with zeros, and a larger one is covered by several.

/// What the kernels know of the arrays, which are dense and row-major.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Framing {
    /// For each axis, whether it has more than one frame.
    pub(crate) has_several: Vec<bool>,
    /// For each axis, whether the array starts again after its end.
    pub(crate) wraps: Vec<bool>,
    /// Whether indices within one array may pass [`MOST_NARROW_INDEX`].
    pub(crate) is_wide: bool,
}

/// Kernels use 32-bit indices as long as none in a launch exceeds about this.
pub(crate) const MOST_NARROW_INDEX: usize = 1 << 29;

/// What the call says of one axis: `count` frames begin `hop` apart, from index `start` on.
///
/// What lies beyond the array reads as zero. Frame `k` writes only the `hop` elements from index
/// `k hop` on, as far as the array has them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Frames {
    pub(crate) count: usize,
    pub(crate) hop: usize,
    pub(crate) start: i64,
}

/// The lengths of an array's axes, each with its frames. Those are numbered row-major.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct FramedArray(pub(crate) Vec<(usize, Frames)>);

impl FramedArray {
    pub(crate) fn len(&self) -> usize {
        self.0.iter().map(|(len, _)| len).product()
    }

    pub(crate) fn frames(&self) -> usize {
        self.0.iter().map(|(_, frames)| frames.count).product()
    }
}
