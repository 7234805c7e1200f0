//! Sums, maxima and peaks within each item.

use super::{Kernels, Total, count};
use crate::engine::{Span, Temporary};
use crate::error::Result;
use crate::plan::Format;
use crate::plan::ir::request::Precision;
use crate::runtime::Arg;
use crate::{Device, Queue};

/// Each launch shortens a list by up to this factor.
const SHORTENING: usize = 64;
/// Neighbouring work-items read neighbouring elements in runs of at least this many.
const LEAST_STRANDS: usize = 32;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Reduction {
    Sum,
    Max,
    /// The position of the greatest element, as a `u64`.
    Peak,
    /// A position between the elements for each of these axes of a block, and then the value there.
    RefinedPeak(Vec<PeakAxis>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct PeakAxis {
    pub(crate) len: usize,
    /// Whether its two ends are neighbours.
    pub(crate) wraps: bool,
}

/// Sees a dense item as `blocks` of `len` rows, and reduces each column of a block.
#[derive(Clone)]
pub(crate) struct Reducer {
    reduction: Reduction,
    kernels: Kernels,
    blocks: usize,
    len: usize,
    /// The numbers of a row, which for a peak is 1, and of an element.
    width: usize,
    parts: usize,
}

/// How many entries one launch leaves of a list.
fn shorter(len: usize) -> usize {
    match len.div_ceil(SHORTENING) {
        1 => 1,
        strands => strands.next_multiple_of(LEAST_STRANDS),
    }
}

impl Reducer {
    pub(crate) fn new(
        reduction: Reduction,
        (precision, format): (Precision, Format),
        [blocks, len, columns]: [usize; 3],
    ) -> Self {
        let parts = 1 + usize::from(format.is_complex);
        Self {
            reduction,
            kernels: Kernels::new(precision),
            blocks,
            len,
            width: columns * parts,
            parts,
        }
    }

    /// Makes it ready to run, and gives its source.
    pub(crate) fn compile(&mut self, device: &Device) -> Result<String> {
        let names: &[&str] = if self.finds_peak() { &["peak", "refine"] } else { &["shorten"] };
        let total = if self.reduction == Reduction::Max { Total::Max } else { Total::Sum };
        self.kernels.compile(device, total, names)
    }

    /// The memory that [`Self::run`] takes for so many items.
    pub(crate) fn working_bytes(&self, items: usize) -> usize {
        self.list_bytes(items).into_iter().sum()
    }

    /// Writes the results of so many items, one after another.
    ///
    /// # Safety
    /// `input` holds the items, and `output` has room and is apart from it.
    pub(crate) unsafe fn run(
        &self,
        queue: &Queue,
        [input, output]: [Span<'_>; 2],
        items: usize,
    ) -> Result<()> {
        let [first, second] = self.list_bytes(items);
        let lists = [Temporary::new(queue, first)?, Temporary::new(queue, second)?];
        let axes = if let Reduction::RefinedPeak(axes) = &self.reduction { &axes[..] } else { &[] };
        let (blocks, mut source, mut len) = (items * self.blocks, input, self.len);
        for list in lists.iter().cycle() {
            let strands = shorter(len);
            let target = if strands == 1 && axes.is_empty() { output } else { list.span() };
            let mut args = Vec::from(self.read(source));
            args.extend([Arg::Write(target.allocation), count(target.offset * self.parts)]);
            args.extend([len, strands].map(|rows| count(rows * self.width)));
            if self.finds_peak() {
                args.extend(self.read(input).into_iter().chain([count(self.len)]));
            }
            let work_items = blocks * strands * self.width;
            // SAFETY: the source holds `len` rows for each block, and the target `strands`. As
            // `strands` is at most `len`, each candidate for a peak is a position within the block.
            unsafe { self.kernels.launch(queue, 0, &args, work_items, len.div_ceil(strands)) }?;
            (source, len) = (target, strands);
            if len == 1 {
                break;
            }
        }
        let mut stride = self.len;
        for (axis, &PeakAxis { len, wraps }) in axes.iter().enumerate() {
            stride /= len;
            let mut args = Vec::from(self.read(input));
            args.extend([
                count(self.len),
                Arg::Read(source.allocation),
                Arg::Write(output.allocation),
            ]);
            args.extend([output.offset, axes.len(), axis, len, stride, wraps.into()].map(count));
            // SAFETY: the last list has a position for each block, and its neighbours lie in that too.
            unsafe { self.kernels.launch(queue, 1, &args, blocks, 3) }?;
        }
        Ok(())
    }

    fn read<'a>(&self, span: Span<'a>) -> [Arg<'a>; 2] {
        [Arg::Read(span.allocation), count(span.offset * self.parts)]
    }

    fn finds_peak(&self) -> bool {
        matches!(self.reduction, Reduction::Peak | Reduction::RefinedPeak(_))
    }

    /// Of the two lists that take turns while so many items are shortened.
    fn list_bytes(&self, items: usize) -> [usize; 2] {
        let entry = if self.finds_peak() { size_of::<u64>() } else { self.kernels.number_bytes() };
        let row_bytes = items.saturating_mul(self.blocks * self.width).saturating_mul(entry);
        [shorter(self.len), shorter(shorter(self.len))].map(|len| row_bytes.saturating_mul(len))
    }
}
