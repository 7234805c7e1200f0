//! Means, maxima and overlap-add, which join items in their order. Here the items that go in are
//! frames, and those that come out are rows.

use std::sync::Arc;

use super::{Kernels, Total, count, overlap_source};
use crate::engine::{Span, Temporary, table_of};
use crate::error::Result;
use crate::plan::ir::request::Precision;
use crate::plan::{Format, Limits};
use crate::runtime::{Allocation, Arg};
use crate::{Device, Queue};

/// A row's strands aim at this many work-items, each with at least so many frames.
const ROW_WORK_ITEMS: usize = 1 << 17;
const LEAST_STRAND_FRAMES: usize = 16;
const MOST_STRANDS: usize = 256;

/// As in SciPy, overlapped weights up to this divide nothing.
pub(crate) const LEAST_WEIGHT: f64 = 1e-10;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Joining {
    /// These two make a row from so many frames.
    Mean(usize),
    Max(usize),
    /// Adds the frames, `hop` apart along their first axis, so that each index along it is a row.
    /// The sums are divided by those of the weights, of which there is one for each index, or none.
    Overlap {
        hop: usize,
        weights: Vec<f64>,
    },
}

#[derive(Clone)]
pub(crate) struct Joiner {
    joining: Joining,
    kernels: Kernels,
    weights: Option<Arc<Allocation>>,
    /// The rows that one frame reaches, the numbers of a row, and those of an element.
    reach: usize,
    width: usize,
    parts: usize,
    /// If it takes cross products: the channels of a frame, and the numbers from one to the next.
    crossed: Option<[usize; 2]>,
}

/// The totals of rows that have only some of their frames.
#[derive(Debug, Default)]
pub(crate) struct OpenRows {
    frames: usize,
    /// The first is current. A launch reads it and writes the second.
    totals: Option<[Arc<Allocation>; 2]>,
}

impl Joiner {
    /// For dense frames of this shape. A mean can be of their cross products along the `crossed` axis.
    pub(crate) fn new(
        joining: Joining,
        (precision, format): (Precision, Format),
        shape: &[usize],
        crossed: Option<usize>,
    ) -> Self {
        let reach = if matches!(joining, Joining::Overlap { .. }) { shape[0] } else { 1 };
        let parts = 1 + usize::from(format.is_complex);
        let numbers = |axes: &[usize]| axes.iter().product::<usize>() * parts;
        let crossed = crossed.map(|axis| [shape[axis], numbers(&shape[axis + 1..])]);
        let width = numbers(shape) / reach * crossed.map_or(1, |[channels, _]| channels);
        Self {
            joining,
            kernels: Kernels::new(precision),
            weights: None,
            reach,
            width,
            parts,
            crossed,
        }
    }

    /// Makes it ready to run, and gives its source.
    pub(crate) fn compile(&mut self, device: &Device) -> Result<String> {
        let Joining::Overlap { hop, weights } = &self.joining else {
            let total = match self.joining {
                Joining::Max(_) => Total::Max,
                _ => self.crossed.map_or(Total::Sum, |_| Total::Products(self.parts)),
            };
            return self.kernels.compile(device, total, &["accumulate", "conclude"]);
        };
        if !weights.is_empty() {
            let number = self.kernels.precision.number();
            self.weights = Some(table_of(device, number, weights)?);
        }
        let sizes = [self.reach, *hop, weights.len().min(1)].map(|rows| rows * self.width);
        let source = overlap_source(device.limits(), self.kernels.precision, sizes);
        self.kernels.compile_from(device, source, &["overlap"])
    }

    /// The most memory that [`Self::add`] takes for so many frames.
    pub(crate) fn working_bytes(&self, limits: &Limits, frames: usize) -> usize {
        let (full, table) = match &self.joining {
            Joining::Overlap { weights, .. } => (0, weights.len() * self.kernels.number_bytes()),
            _ => (self.rows_of(frames), 0),
        };
        (2 + full).saturating_mul(self.totals_bytes(limits)).saturating_add(table)
    }

    pub(crate) fn frame_bytes(&self) -> usize {
        self.row_bytes().saturating_mul(self.reach)
            / self.crossed.map_or(1, |[channels, _]| channels)
    }

    /// How many of `frames` it takes at once, so that neither they nor their products' totals take too much memory.
    pub(crate) fn frames_at_once(
        &self,
        limits: &Limits,
        limit: Option<usize>,
        frames: usize,
    ) -> usize {
        let share = match (&self.joining, self.crossed) {
            (Joining::Mean(every), Some(_)) => self.totals_bytes(limits) / every,
            _ => 0,
        };
        Temporary::items_within(limits, limit, self.frame_bytes().max(share), frames)
    }

    pub(crate) fn row_bytes(&self) -> usize {
        self.width.saturating_mul(self.kernels.number_bytes())
    }

    /// How many rows a whole run gives.
    pub(crate) fn rows_of(&self, frames: usize) -> usize {
        match self.joining {
            Joining::Mean(every) | Joining::Max(every) => frames.div_ceil(every),
            Joining::Overlap { hop, .. } => frames
                .checked_sub(1)
                .map_or(0, |hops| hops.saturating_mul(hop).saturating_add(self.reach)),
        }
    }

    /// How many rows so many more frames complete.
    pub(crate) fn rows_from(&self, open: &OpenRows, frames: usize) -> usize {
        match self.joining {
            Joining::Mean(every) | Joining::Max(every) => {
                open.frames.saturating_add(frames) / every
            }
            Joining::Overlap { hop, .. } => frames.saturating_mul(hop),
        }
    }

    /// How many rows [`Self::close`] would write.
    pub(crate) fn rows_in(&self, open: &OpenRows) -> usize {
        let hop = if let Joining::Overlap { hop, .. } = self.joining { hop } else { 0 };
        open.frames.min(1) * (self.reach - hop)
    }

    /// Takes `new` frames, at least one, and writes the rows that they complete.
    ///
    /// # Safety
    /// `frames` holds them, and `rows` has room. `open` has no other joiner's frames.
    pub(crate) unsafe fn add(
        &self,
        queue: &Queue,
        open: &mut OpenRows,
        (frames, new): (&Allocation, usize),
        rows: Span<'_>,
    ) -> Result<()> {
        let (device, full_rows) = (queue.device(), self.rows_from(open, new));
        let (strands, row_bytes) =
            (self.strands(device.limits()), self.totals_bytes(device.limits()));
        let totals = match open.totals.take().filter(|totals| totals[0].bytes() >= row_bytes) {
            Some(totals) => totals,
            None => [device.allocate(row_bytes)?, device.allocate(row_bytes)?],
        };
        let totals = open.totals.insert(totals);
        let all = open.frames.saturating_add(new);
        let (Joining::Mean(every) | Joining::Max(every)) = self.joining else {
            // SAFETY: the caller's promise.
            unsafe {
                self.overlap(queue, (totals, open.frames), (frames, new), (rows, full_rows))
            }?;
            totals.swap(0, 1);
            open.frames = all.min(self.reach);
            return Ok(());
        };
        let full = Temporary::new(queue, full_rows * row_bytes)?;
        let mut args = vec![Arg::Read(frames), Arg::Read(&totals[0])];
        args.extend([Arg::Write(full.allocation()), Arg::Write(&totals[1])]);
        args.extend([self.width, strands, every, open.frames, new].map(count));
        args.extend(self.crossed.unwrap_or([1; 2]).map(count));
        let work_items = all.div_ceil(every) * strands * self.width;
        // SAFETY: each work-item has a total in `full` or in the open row, and reads only the frames.
        unsafe {
            self.kernels.launch(queue, 0, &args, work_items, every.min(new).div_ceil(strands))?;
            totals.swap(0, 1);
            open.frames = all % every;
            self.conclude(queue, full.allocation(), full_rows, every, rows)
        }
    }

    /// Writes the open rows as they are, so that the next frame is a first one.
    ///
    /// # Safety
    /// `open` has no other joiner's frames, and `rows` has room.
    pub(crate) unsafe fn close(
        &self,
        queue: &Queue,
        open: &mut OpenRows,
        rows: Span<'_>,
    ) -> Result<()> {
        let (len, frames) = (self.rows_in(open), std::mem::take(&mut open.frames));
        // Without frames, the totals can be those of an earlier run with a smaller joiner.
        let Some(totals) = open.totals.as_ref().filter(|_| frames > 0) else { return Ok(()) };
        // SAFETY: the caller's promise.
        unsafe {
            match self.joining {
                Joining::Overlap { .. } => {
                    self.overlap(queue, (totals, frames), (&totals[0], 0), (rows, len))
                }
                _ => self.conclude(queue, &totals[0], len, frames, rows),
            }
        }
    }

    fn strands(&self, limits: &Limits) -> usize {
        let (Joining::Mean(every) | Joining::Max(every)) = self.joining else { return 1 };
        // A strand's totals take two rows' room, and a launch can touch one row more than its share.
        let fitting =
            usize::try_from(limits.max_allocation).unwrap_or(usize::MAX) / 4 / self.row_bytes();
        (every / LEAST_STRAND_FRAMES)
            .min(ROW_WORK_ITEMS / self.width)
            .min(fitting)
            .clamp(1, MOST_STRANDS)
    }

    /// Of all that one frame can leave open.
    fn totals_bytes(&self, limits: &Limits) -> usize {
        match self.joining {
            Joining::Overlap { .. } => self.frame_bytes(),
            _ => self.row_bytes().saturating_mul(2 * self.strands(limits)),
        }
    }

    /// # Safety
    /// `totals` and `output` hold `rows`.
    unsafe fn conclude(
        &self,
        queue: &Queue,
        totals: &Allocation,
        rows: usize,
        frames: usize,
        output: Span<'_>,
    ) -> Result<()> {
        let mut args = vec![Arg::Read(totals), Arg::Write(output.allocation)];
        let strands = self.strands(queue.limits());
        args.extend([output.offset * self.parts, self.width, strands, frames].map(count));
        // SAFETY: the caller's promise.
        unsafe { self.kernels.launch(queue, 1, &args, rows * self.width, 2 * strands) }
    }

    /// # Safety
    /// The first of `totals` has what `earlier` frames left, `frames` holds `new` ones, and `output`
    /// has room for the `complete` rows, which are all that the frames reach or a hop for each.
    unsafe fn overlap(
        &self,
        queue: &Queue,
        (totals, earlier): (&[Arc<Allocation>; 2], usize),
        (frames, new): (&Allocation, usize),
        (output, complete): (Span<'_>, usize),
    ) -> Result<()> {
        let Joining::Overlap { hop, .. } = self.joining else { return Ok(()) };
        let mut args = vec![Arg::Read(frames), Arg::Read(&totals[0])];
        args.extend([Arg::Write(output.allocation), Arg::Write(&totals[1])]);
        args.extend([
            Arg::Read(self.weights.as_deref().unwrap_or(frames)),
            count(output.offset * self.parts),
        ]);
        args.extend([earlier, new, complete * self.width].map(count));
        let numbers = (new * hop + self.reach - hop) * self.width;
        // SAFETY: the caller's promise, and what is left open is less than a frame.
        unsafe { self.kernels.launch(queue, 0, &args, numbers, self.reach.div_ceil(hop)) }
    }
}
