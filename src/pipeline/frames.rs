//! A signal that arrives in blocks of any length.

use std::sync::Arc;

use super::Pipeline;
use crate::engine::Span;
use crate::error::{Error, Result};
use crate::host::{Call, Extent};
use crate::plan::Format;
use crate::program::{Borrowed, Progress, Reach};
use crate::room::host_zeros;
use crate::runtime::Allocation;
use crate::{Element, HostOptions, Scalar, View, ViewMut};

/// A host block is worked on in parts that give at most about this much output each.
const MOST_DOWNLOAD_BYTES: usize = 32 << 20;

/// Runs a [`Pipeline`] on a signal that arrives in blocks of any length.
///
/// The samples of an unfinished frame, and the totals of an unfinished mean, maximum or overlap-add, stay
/// on the device for the next block. So the results are those of one run on the whole signal, bit for bit.
///
/// ```
/// use clspectra::{Device, Pipeline};
///
/// let sums = Pipeline::<f32>::builder([4]).input::<f32>().hop(2).sum();
/// let mut stream = sums.build(&Device::best()?)?.stream()?;
/// assert_eq!(stream.push_host::<f32, f32>(&[1.0, 2.0, 3.0])?, []);
/// assert_eq!(stream.push_host::<f32, f32>(&[4.0, 5.0, 6.0, 7.0])?, [10.0, 18.0]);
/// # Ok::<(), clspectra::Error>(())
/// ```
#[derive(Debug)]
pub struct FrameStream<T> {
    pipeline: Pipeline<T>,
    progress: Progress,
    /// The first holds the samples that are carried over. Each has room for two frames.
    carried: [Arc<Allocation>; 2],
    /// Where the next frame starts: so many samples before the next block, or so many into it.
    behind: usize,
    ahead: usize,
}

impl<T: Scalar> Pipeline<T> {
    /// Starts a stream of blocks. The pipeline must have no `batch`, no offset, no output layout,
    /// no `split_input` or `split_output`, and no buffer with an array for each item.
    pub fn stream(&self) -> Result<FrameStream<T>> {
        let (program, values) = (&*self.runner.program, &self.runner.values);
        let to = &program.output.array;
        if program.options.batch.is_some()
            || program.input.is_planar
            || program.output.is_planar
            || program.input.array.layout.offset != 0
            || (to.layout.offset, to.extent) != (0, Extent::dense(to.len()))
            || values.slots.iter().any(|slot| matches!(slot.reach, Reach::PerItem(_)))
        {
            return Err(Error::invalid(
                "a stream's pipeline can have no batch, offset, output layout or split side, \
                 and no buffer with an array for each item",
            ));
        }
        let (device, bytes) =
            (self.runner.queue.device(), program.input.bytes_of(1).saturating_mul(2));
        let carried = [device.allocate(bytes)?, device.allocate(bytes)?];
        Ok(FrameStream {
            pipeline: self.clone(),
            progress: Progress::default(),
            carried,
            behind: 0,
            ahead: 0,
        })
    }
}

impl<T: Scalar> FrameStream<T> {
    /// How many elements of output a next block of `block_len` elements will give.
    pub fn output_len(&self, block_len: usize) -> usize {
        self.pipeline.runner.completed_len(&self.progress, self.frames_in(block_len))
    }

    /// Takes the next block, and writes the results that it completes to the start of `output`.
    /// Returns their length in elements, once the work is enqueued. If `output` is too short, it
    /// fails and takes nothing.
    pub fn push<'a, I: Element, O: Element>(
        &mut self,
        block: impl Into<View<'a, I>>,
        output: impl Into<ViewMut<'a, O>>,
    ) -> Result<usize> {
        self.push_into(block.into(), output.into().into())
    }

    /// `output` is borrowed exclusively.
    pub(crate) fn push_into<I: Element>(
        &mut self,
        block: View<'_, I>,
        output: Borrowed<'_>,
    ) -> Result<usize> {
        let len = self.output_len(block.len());
        self.pipeline.runner.parts(&self.pipeline.runner.program.input, &[block.into()])?;
        self.check_output(output, len)?;
        // SAFETY: the types and the room were checked, and a `ViewMut` shares no memory with a view.
        unsafe { self.take(block, output.span()) }.map(|()| len)
    }

    /// As [`push`](Self::push) for a slice. Waits for the results, if there are any.
    pub fn push_host<I: Element, O: Element>(&mut self, block: &[I]) -> Result<Vec<O>> {
        let runner = self.pipeline.runner.clone();
        let (from, to) = (&runner.program.input, &runner.program.output);
        runner.check_types::<I, O>()?;
        let mut results = host_zeros(self.output_len(block.len()))?;
        let _claim = runner.values.claim([]);
        let most_each = runner.program.output_items(1) * to.array.len();
        let frames_at_once = (MOST_DOWNLOAD_BYTES / size_of::<O>() / most_each).max(1);
        let at_once = frames_at_once.saturating_mul(from.array.layout.distance);
        let mut unwritten = &mut results[..];
        let call = Call::reading(&runner.queue, block.len(), (0, Extent::dense(1)), |_, chunk| {
            (0..chunk.len()).step_by(at_once).try_for_each(|start| {
                let part = chunk.view(start..start + at_once.min(chunk.len() - start))?;
                let rows = unwritten.split_off_mut(..self.output_len(part.len()));
                // SAFETY: the types were checked, and `output` holds what this part gives.
                let take = |output: Span<'_>| unsafe { self.take(part, output) };
                runner.download(rows.unwrap_or_default(), take)
            })
        });
        call.run(block, &mut [], HostOptions::new()).map(|()| results)
    }

    /// How many elements [`flush`](Self::flush) would write now.
    pub fn flush_len(&self) -> usize {
        self.pipeline.runner.open_len(&self.progress)
    }

    /// Writes what later frames would have added to, and starts anew: the result of an unfinished mean
    /// or maximum, or the end of an overlap-add's last frame. Returns the length written, which is 0
    /// if there is no such thing. The samples of an unfinished frame stay for the next block.
    pub fn flush<'a, O: Element>(&mut self, output: impl Into<ViewMut<'a, O>>) -> Result<usize> {
        self.flush_into(output.into().into())
    }

    /// `output` is borrowed exclusively.
    pub(crate) fn flush_into(&mut self, output: Borrowed<'_>) -> Result<usize> {
        let len = self.flush_len();
        self.check_output(output, len)?;
        // SAFETY: the type and the room were checked.
        unsafe { self.pipeline.runner.close_rows(&mut self.progress, output.span()) }.map(|()| len)
    }

    /// As [`flush`](Self::flush), but waits for the result and returns it.
    pub fn flush_host<O: Element>(&mut self) -> Result<Vec<O>> {
        let Self { pipeline: Pipeline { runner, .. }, progress, .. } = self;
        runner.program.output.check(Format::of::<O>(), 1)?;
        let mut row = host_zeros(runner.open_len(progress))?;
        // SAFETY: the type was checked, and `output` holds the rows that are open.
        runner.download(&mut row, |output| unsafe { runner.close_rows(progress, output) })?;
        Ok(row)
    }

    fn frames_in(&self, block_len: usize) -> usize {
        let samples = block_len.saturating_add(self.behind).saturating_sub(self.ahead);
        self.pipeline.runner.program.input.array.extent.items_in(samples)
    }

    fn check_output(&self, output: Borrowed<'_>, len: usize) -> Result<()> {
        let runner = &self.pipeline.runner;
        runner.parts(&runner.program.output, &[output])?;
        if output.len < len {
            return Err(Error::wrong_length("the output", format!("at least {len}"), output.len));
        }
        runner.values.check_apart_from(output)
    }

    /// Runs the frames that start in the carried samples on a copy, and the others where they lie.
    ///
    /// # Safety
    /// `block` and `output` have the pipeline's types, and `output` has room for what the block
    /// gives and overlaps nothing.
    unsafe fn take<I: Element>(&mut self, block: View<'_, I>, output: Span<'_>) -> Result<()> {
        let frames = self.frames_in(block.len());
        let Self { pipeline: Pipeline { runner, .. }, progress, carried, behind, ahead } = self;
        let from = &runner.program.input.array;
        let (span, hop) = (from.extent.len_of(1), from.layout.distance);
        let [joined, spare] =
            carried.each_ref().map(|room| View::<I>::new(room, &runner.queue, 0, 2 * span));
        let copy = |target: View<'_, I>, start: usize, source: View<'_, I>| {
            ViewMut::assume_exclusive(target.view(start..start + source.len())?).copy_from(source)
        };
        let skipped = block.len().min(*ahead);
        let block = block.view(skipped..)?;
        let straddling = frames.min(behind.div_ceil(hop));
        if *behind > 0 {
            copy(joined, *behind, block.view(..block.len().min(span))?)?;
        }
        let (first_row, _claim) = (progress.rows, runner.values.claim([output.allocation]));
        // SAFETY: the caller's promise. `joined` holds a frame's worth beyond the carried samples,
        // or else the whole block, and the other frames lie within the block.
        unsafe {
            runner.advance(progress, [Span::from(&joined).into(), output.into()], straddling)?;
            let input = Span::from(&block).skip((straddling * hop).saturating_sub(*behind));
            let written = progress.rows.wrapping_sub(first_row) * runner.program.output.array.len();
            runner.advance(
                progress,
                [input.into(), output.skip(written).into()],
                frames - straddling,
            )?;
        }

        // Both count from the first carried sample.
        let (next, end) = (frames * hop, *behind + block.len());
        let rest = match next.checked_sub(*behind) {
            Some(start) => block.view(start.min(block.len())..)?,
            None => joined.view(next..end)?,
        };
        copy(spare, 0, rest)?;
        (*behind, *ahead) = (rest.len(), *ahead - skipped + next.saturating_sub(end));
        carried.swap(0, 1);
        Ok(())
    }
}
