//! Enqueues a pipeline's stages and the reduction between them.

use super::Pipeline;
use super::operand::Held;
use super::program::End;
use super::stage::{Context, Parts};
use crate::engine::reduction::{OpenRow, Reducer};
use crate::engine::{Span, Temporary};
use crate::error::{Error, Result};

/// How far a run, or a stream, has come.
#[derive(Debug, Default)]
pub(super) struct Progress {
    /// Of the input, and of the output.
    pub(super) items: usize,
    pub(super) rows: usize,
    pub(super) open_row: OpenRow,
}

impl<T> Pipeline<T> {
    pub(super) fn context(&self) -> Context<'_> {
        let scratch_limit = self.program.scratch_limit;
        Context { queue: &self.queue, values: &self.values, scratch_limit, first_iteration: 0 }
    }

    /// Checks the buffers of a call. Gives the number of items, and where the first lies in each.
    pub(super) fn check_call<'a>(
        &self,
        input: &'a [Held],
        output: &'a [Held],
    ) -> Result<(usize, [Parts<'a>; 2])> {
        let program = &*self.program;
        let input_parts = self.parts(&program.input, input)?;
        let output_parts = self.parts(&program.output, output)?;
        let items = program.count_items(input[0].len)?;
        program.check_output_len(output[0].len, items)?;
        self.values.check_items(items)?;
        output.iter().try_for_each(|output| self.values.check_apart_from(output))?;
        Ok((items, [input_parts, output_parts]))
    }

    /// Checks the types and the device of one side of a call.
    pub(super) fn parts<'a>(&self, end: &End, arrays: &'a [Held]) -> Result<Parts<'a>> {
        let first =
            arrays.first().ok_or_else(|| Error::invalid("a run needs an input and an output"))?;
        end.check(first.format, arrays.len())?;
        for array in arrays {
            self.queue.check_owns(&array.allocation, "the input or the output")?;
            if array.len != first.len {
                return Err(Error::wrong_length("the imaginary array", first.len, array.len));
            }
        }
        let parts = Parts { first: first.span(), imaginary: arrays.get(1).map(Held::span) };
        Ok(parts.skip(end.array.layout.offset))
    }

    /// Enqueues the next `items` of a run, and writes the items of output that they complete.
    ///
    /// # Safety
    /// `input` and `output` have the program's formats and room for that. Nothing overlaps the
    /// output, and the values' buffers reach the last item.
    pub(super) unsafe fn advance(
        &self,
        progress: &mut Progress,
        [input, output]: [Parts<'_>; 2],
        items: usize,
    ) -> Result<()> {
        let (first, start) = (&self.program.first, progress.items);
        // A stream can outlast a 32-bit count.
        let start = if start.checked_add(items).is_some() { start } else { 0 };
        progress.items = start + items;
        let Some(reducer) = self.program.reducer.as_ref().filter(|_| items > 0) else {
            progress.rows = progress.rows.wrapping_add(items);
            // SAFETY: the caller's promise.
            return unsafe {
                first.enqueue(self.context(), [input, output], start..start + items, false)
            };
        };
        let bytes = reducer.item_bytes();
        let at_once =
            Temporary::items_within(&self.queue, self.program.scratch_limit, bytes, items);
        let (frames, mut output) = (Temporary::new(&self.queue, at_once * bytes)?, output.first);
        for done in (0..items).step_by(at_once) {
            let count = at_once.min(items - done);
            let chunk = start + done..start + done + count;
            let ends = [input.skip(done * first.request.input.distance), frames.span().into()];
            let rows = reducer.rows_from(&progress.open_row, count);
            // SAFETY: the caller's promise, and `frames` holds the chunk.
            unsafe {
                first.enqueue(self.context(), ends, chunk, false)?;
                self.write_rows(reducer, progress, rows, output, |open_row, target| {
                    reducer.add(&self.queue, open_row, frames.allocation(), count, target)
                })?;
            }
            output = output.skip(rows * self.program.output.array.len());
        }
        Ok(())
    }

    /// Writes the mean or maximum of frames too few to have made a row, if there are any.
    ///
    /// # Safety
    /// If so, `output` has the program's format and room for an item, and nothing overlaps it.
    pub(super) unsafe fn close_row(&self, progress: &mut Progress, output: Span<'_>) -> Result<()> {
        let reducer = self.program.reducer.as_ref().filter(|_| progress.open_row.frames() > 0);
        let Some(reducer) = reducer else { return Ok(()) };
        // SAFETY: the caller's promise.
        unsafe {
            self.write_rows(reducer, progress, 1, output, |open_row, target| {
                reducer.close(&self.queue, open_row, target)
            })
        }
    }

    /// Has `reduce` write `rows` rows, and takes them through the last stage.
    ///
    /// # Safety
    /// `output` has the program's format and room for them, and nothing overlaps it.
    unsafe fn write_rows(
        &self,
        reducer: &Reducer,
        progress: &mut Progress,
        rows: usize,
        output: Span<'_>,
        reduce: impl FnOnce(&mut OpenRow, Span<'_>) -> Result<()>,
    ) -> Result<()> {
        let start = progress.rows.min(usize::MAX - rows);
        progress.rows = progress.rows.wrapping_add(rows);
        let Some(last) = self.program.last.as_ref().filter(|_| rows > 0) else {
            return reduce(&mut progress.open_row, output);
        };
        let reduced = Temporary::new(&self.queue, rows * reducer.row_bytes())?;
        reduce(&mut progress.open_row, reduced.span())?;
        let ends = [reduced.span().into(), output.into()];
        // SAFETY: the caller's promise; this stage's buffers are the same for every item.
        unsafe { last.enqueue(self.context(), ends, start..start + rows, false) }
    }

    pub(super) fn run_held_in_place(&self, data: &Held) -> Result<()> {
        let data = std::slice::from_ref(data);
        self.program.check_in_place()?;
        let (items, ends) = self.check_call(data, data)?;
        // SAFETY: both ends are `data`, in one layout, which holds the items and is apart from the
        // steps' buffers.
        unsafe { self.program.first.enqueue(self.context(), ends, 0..items, true) }
    }

    /// Runs a whole call out of place.
    pub(super) fn run_parts(&self, input: &[Held], output: &[Held]) -> Result<()> {
        let (items, ends) = self.check_call(input, output)?;
        let mut progress = Progress::default();
        // SAFETY: the lengths hold the items and their rows. The outputs come from `ViewMut`s, which
        // share no memory with another view, and were found apart from the steps' buffers.
        unsafe {
            self.advance(&mut progress, ends, items)?;
            let written = progress.rows * self.program.output.array.len();
            self.close_row(&mut progress, ends[1].first.skip(written))
        }
    }
}
