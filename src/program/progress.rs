//! Enqueues a program's routes and the joiner between them, for a run or for part of one.

use super::leg::Parts;
use super::route::Manner;
use super::runner::Runner;
use crate::engine::reduction::{Joiner, OpenRows};
use crate::engine::{Span, Temporary};
use crate::error::Result;

/// How far a run, or a stream, has come.
#[derive(Debug, Default)]
pub(crate) struct Progress {
    /// Of the input, and of the output.
    pub(super) items: usize,
    pub(crate) rows: usize,
    pub(super) open: OpenRows,
}

impl Runner {
    /// How many elements of dense output `items` more items complete.
    pub(crate) fn completed_len(&self, progress: &Progress, items: usize) -> usize {
        let joiner = self.program.joiner.as_ref();
        let rows = joiner.map_or(items, |joiner| joiner.rows_from(&progress.open, items));
        rows.saturating_mul(self.program.output.array.len())
    }

    /// How many elements [`close_rows`](Self::close_rows) would write.
    pub(crate) fn open_len(&self, progress: &Progress) -> usize {
        let rows = self.program.joiner.as_ref().map_or(0, |joiner| joiner.rows_in(&progress.open));
        rows * self.program.output.array.len()
    }

    /// Enqueues the next `items` of a run, and writes the items of output that they complete.
    ///
    /// # Safety
    /// `input` and `output` have the program's formats and room for that. Nothing overlaps the
    /// output, and the values' buffers reach the last item.
    pub(crate) unsafe fn advance(
        &self,
        progress: &mut Progress,
        [input, output]: [Parts<'_>; 2],
        items: usize,
    ) -> Result<()> {
        let (first, manner, start) = (&self.program.first, Manner::default(), progress.items);
        // A stream can outlast a 32-bit count.
        let start = if start.checked_add(items).is_some() { start } else { 0 };
        progress.items = start + items;
        let Some(joiner) = self.program.joiner.as_ref().filter(|_| items > 0) else {
            progress.rows = progress.rows.wrapping_add(items);
            // SAFETY: the caller's promise.
            return unsafe { self.enqueue(first, manner, [input, output], start..start + items) };
        };
        let _claim = self.values.claim(output.allocations());
        let (bytes, limit) = (joiner.frame_bytes(), self.program.options.scratch_limit);
        let at_once = joiner.frames_at_once(self.queue.limits(), limit, items);
        let (frames, mut output) = (Temporary::new(&self.queue, at_once * bytes)?, output.first);
        for done in (0..items).step_by(at_once) {
            let count = at_once.min(items - done);
            let input = input.skip(done * first.first_leg().request.input.distance);
            let rows = joiner.rows_from(&progress.open, count);
            // SAFETY: the caller's promise, and `frames` holds the chunk.
            unsafe {
                let chunk = start + done..start + done + count;
                self.enqueue(first, manner, [input, frames.span().into()], chunk)?;
                self.write_rows(joiner, progress, rows, output, |open, target| {
                    joiner.add(&self.queue, open, (frames.allocation(), count), target)
                })?;
            }
            output = output.skip(rows * self.program.output.array.len());
        }
        Ok(())
    }

    /// Writes the rows that later frames would have added to, if there are any.
    ///
    /// # Safety
    /// `output` has the program's format and room for them, and nothing overlaps it.
    pub(crate) unsafe fn close_rows(
        &self,
        progress: &mut Progress,
        output: Span<'_>,
    ) -> Result<()> {
        let Some(joiner) = &self.program.joiner else { return Ok(()) };
        let _claim = self.values.claim([output.allocation]);
        // SAFETY: the caller's promise.
        unsafe {
            self.write_rows(
                joiner,
                progress,
                joiner.rows_in(&progress.open),
                output,
                |open, target| joiner.close(&self.queue, open, target),
            )
        }
    }

    /// Has `join` write `rows` rows, and takes them along the last route.
    ///
    /// # Safety
    /// `output` has the program's format and room for them, and nothing overlaps it.
    unsafe fn write_rows(
        &self,
        joiner: &Joiner,
        progress: &mut Progress,
        rows: usize,
        output: Span<'_>,
        join: impl FnOnce(&mut OpenRows, Span<'_>) -> Result<()>,
    ) -> Result<()> {
        let start = progress.rows.min(usize::MAX - rows);
        progress.rows = progress.rows.wrapping_add(rows);
        let Some(last) = self.program.last.as_ref().filter(|_| rows > 0) else {
            return join(&mut progress.open, output);
        };
        let joined = Temporary::new(&self.queue, rows * joiner.row_bytes())?;
        join(&mut progress.open, joined.span())?;
        let ends = [joined.span().into(), output.into()];
        // SAFETY: the caller's promise; this route's buffers are the same for every item.
        unsafe { self.enqueue(last, Manner::default(), ends, start..start + rows) }
    }
}
