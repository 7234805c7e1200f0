//! The input or the output of a program.

use crate::array::{Array, Layout};
use crate::error::{Error, Result};
use crate::plan::Format;
use crate::plan::ir::frames::{FramedArray, Frames, Framing, MOST_NARROW_INDEX};
use crate::plan::ir::lattice::LatticeMap;
use crate::plan::ir::request::Access;

/// An array of the caller's, and how the data that the steps see lies in it.
#[derive(Clone, Debug)]
pub(crate) struct End {
    pub(crate) array: Array,
    pub(crate) format: Format,
    /// Whether the real and the imaginary parts are two arrays.
    pub(crate) is_planar: bool,
    /// Whether a buffer may end within an item, which is then left out.
    pub(crate) ignores_rest: bool,
    /// For each axis of the array.
    pub(crate) indexings: Vec<Indexing>,
    /// If so, the array is the lattice's box.
    pub(crate) lattice: Option<LatticeMap>,
}

/// What one axis of an array is to the data.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Indexing {
    Direct,
    /// Its one element serves an axis of this length.
    Repeated(usize),
    /// The data is one of its frames, of `len` elements. Each frame of a dense array is then an item
    /// to the kernels, and those do not depend on the array's lengths.
    Framed {
        len: usize,
        frames: Frames,
        wraps: bool,
        is_reversed: bool,
    },
}

impl Indexing {
    /// Direct, unless the axis has one element, which then serves so many `repeats`.
    pub(crate) fn of_len(len: usize, repeats: usize) -> Self {
        if len == 1 { Self::Repeated(repeats) } else { Self::Direct }
    }
}

impl End {
    /// `name` is for errors. Without a layout the array is dense.
    pub(crate) fn new(
        name: &'static str,
        format: Format,
        shape: &[usize],
        layout: Option<Layout>,
    ) -> Result<Self> {
        let (array, indexings) =
            (Array::new(name, shape, layout)?, vec![Indexing::Direct; shape.len()]);
        Ok(Self { array, format, is_planar: false, ignores_rest: false, indexings, lattice: None })
    }

    /// What a buffer for so many items takes.
    pub(crate) fn bytes_of(&self, items: usize) -> usize {
        self.array.len_of(items).saturating_mul(self.format.size())
    }

    /// Whether its items are row-major, and lie one straight after another if there are several.
    pub(super) fn is_dense(&self) -> bool {
        let Array { shape, layout, .. } = &self.array;
        let dense = Layout::dense(shape);
        let agrees = |axis: usize| shape[axis] == 1 || layout.strides[axis] == dense.strides[axis];
        !self.is_planar
            && (0..shape.len()).all(agrees)
            && [0, dense.distance].contains(&layout.distance)
    }

    /// The shape of the data, and where its elements lie.
    pub(super) fn access(&self) -> Result<(Vec<usize>, Access)> {
        let Array { name, shape, layout, .. } = &self.array;
        if self.is_planar && self.format.is_complex {
            return Err(Error::invalid(format!(
                "{name} is split into two real arrays, so its type cannot be {}",
                self.format
            )));
        }
        let data_len = |(&len, indexing): (&usize, &Indexing)| match *indexing {
            Indexing::Direct => len,
            Indexing::Repeated(len) | Indexing::Framed { len, .. } => len,
        };
        let data = Vec::from_iter(shape.iter().zip(&self.indexings).map(data_len));
        let mut access = match self.framed() {
            Some(array) => self.frame_access(&array, &data)?,
            None => Access::strided(self.format, layout.strides.clone(), layout.distance),
        };
        for (axis, indexing) in self.indexings.iter().enumerate() {
            match indexing {
                Indexing::Repeated(_) | Indexing::Framed { len: 1, .. } => access.strides[axis] = 0,
                Indexing::Framed { is_reversed: true, .. } => access.reversed.push(axis),
                _ => {}
            }
        }
        Ok((data, Access { lattice: self.lattice, ..access }))
    }

    /// If any axis is framed. Each of the others is then one frame.
    pub(super) fn framed(&self) -> Option<FramedArray> {
        let axis = |(&len, indexing): (&usize, &Indexing)| match *indexing {
            Indexing::Framed { frames, .. } => (len, frames),
            _ => (len, Frames { count: 1, hop: len, start: 0 }),
        };
        let is_framed = self.indexings.iter().any(|it| matches!(it, Indexing::Framed { .. }));
        let axes = self.array.shape.iter().zip(&self.indexings).map(axis);
        is_framed.then(|| FramedArray(axes.collect()))
    }

    fn frame_access(&self, array: &FramedArray, frame: &[usize]) -> Result<Access> {
        Array::new("the padded data", frame, None)?;
        let has_several = array.0.iter().map(|(_, frames)| frames.count > 1).collect();
        let wraps = |indexing: &Indexing| matches!(indexing, Indexing::Framed { wraps: true, .. });
        let wraps = self.indexings.iter().map(wraps).collect();
        // The kernels also work out indices for what a frame holds beyond the array.
        let (mut stride, mut reach) = (1, 0_usize);
        for (&(len, _), &frame) in array.0.iter().zip(frame).rev() {
            reach = reach.saturating_add((len + frame).saturating_mul(stride));
            stride *= len;
        }
        // A launch takes as many frames as 32 bits can index, but those may cover only a part of each array.
        let dense = Access::dense(self.format, frame);
        let is_wide =
            reach > MOST_NARROW_INDEX || array.len().div_ceil(array.frames()) > dense.distance;
        Ok(Access { framing: Some(Framing { has_several, wraps, is_wide }), ..dense })
    }

    /// Fails if two elements of the data share a place.
    pub(super) fn check_writable(&self, batch: Option<usize>) -> Result<()> {
        let shares = |indexing: &Indexing| match *indexing {
            Indexing::Repeated(count) => count > 1,
            Indexing::Framed { wraps, .. } => wraps,
            Indexing::Direct => false,
        };
        if self.indexings.iter().any(shares) {
            return Err(Error::invalid(format!("the elements of {} overlap", self.array.name)));
        }
        self.array.check_writable(batch)
    }

    /// Fails unless it is so many arrays of this format.
    pub(crate) fn check(&self, format: Format, arrays: usize) -> Result<()> {
        let (name, expected) = (self.array.name, self.format);
        let refusal = match (self.is_planar, arrays) {
            _ if format != expected => format!(
                "{name} holds {format}, but the pipeline was built for {expected}: \
                 choose the types with `input` and `output`"
            ),
            (true, 2) | (false, 1) => return Ok(()),
            (true, _) => format!("{name} is two arrays, not {arrays}: give both to `run_split`"),
            (false, _) => {
                format!("{name} is one array, not {arrays}: the pipeline does not split it")
            }
        };
        Err(Error::invalid(refusal))
    }
}
