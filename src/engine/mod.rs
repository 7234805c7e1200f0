//! Turns plans into kernels, owns their tables, and enqueues them.

mod butterflies;
mod callbacks;
mod description;
mod diagnostics;
mod executable;
mod fitting;
mod frames;
mod functions;
pub(crate) mod histogram;
mod kernel;
#[cfg(test)]
mod limits_tests;
mod listing;
mod memory;
#[cfg(test)]
mod offline;
#[cfg(any(test, feature = "mpi"))]
#[cfg_attr(not(feature = "mpi"), expect(dead_code, reason = "its source needs no MPI"))]
pub(crate) mod packer;
pub(crate) mod parallel;
mod parameters;
mod probe;
mod profiling;
mod recording;
pub(crate) mod reduction;
#[cfg(test)]
mod relay_tests;
mod roots;
mod source;
mod tables;
mod temporary;
mod text;

pub use description::Description;
pub(crate) use executable::{Executable, Preparation};
pub(crate) use memory::{table_of, tables_of};
pub(crate) use probe::{claimed_limits, proven_limits};
pub(crate) use recording::Recording;
pub(crate) use temporary::Temporary;
#[cfg(test)]
pub(crate) use {description::sources, roots::table_values};

use crate::plan::ir::frames::FramedArray;
use crate::runtime::Allocation;
use crate::{Element, View, ViewMut};

/// Device memory from some element on.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Span<'a> {
    pub(crate) allocation: &'a Allocation,
    pub(crate) offset: usize,
}

impl Span<'_> {
    pub(crate) fn skip(self, elements: usize) -> Self {
        Self { offset: self.offset + elements, ..self }
    }
}

impl<'a, T: Element> From<&View<'a, T>> for Span<'a> {
    fn from(view: &View<'a, T>) -> Self {
        Self { allocation: view.allocation(), offset: view.offset() }
    }
}

impl<'a, T: Element> From<&ViewMut<'a, T>> for Span<'a> {
    fn from(view: &ViewMut<'a, T>) -> Self {
        Self { allocation: view.allocation(), offset: view.offset() }
    }
}

/// What one call gives a request to work on.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Bindings<'a> {
    pub(crate) input: Span<'a>,
    pub(crate) output: Span<'a>,
    /// For the input and the output, if their items are frames.
    pub(crate) framed: &'a [Option<FramedArray>; 2],
    pub(crate) operands: &'a [Span<'a>],
    pub(crate) scalars: &'a [f64],
    pub(crate) items: usize,
    /// What custom code is told is the number of the first item, and of the first iteration.
    pub(crate) first_item: u64,
    pub(crate) first_iteration: u64,
    pub(crate) scratch_limit: Option<usize>,
}
