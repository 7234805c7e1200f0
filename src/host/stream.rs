//! Live streams: blocks go in as they arrive, and results are collected when they are ready.

use std::fmt;

use super::Extent;
use super::transfers::InFlight;
use crate::element::Element;
use crate::error::{Error, Result};
use crate::runtime::{Buffer, PinnedBuffer, Queue, View, ViewMut};

const MOST_BLOCKS: usize = 1024;

/// A plan fed one block at a time, without waiting for the device.
///
/// It owns pinned and device buffers for a fixed number of blocks, and allocates none after the
/// first block. One block's upload, another's work and a third's download overlap. Results come in
/// the order of their blocks. Dropping the stream waits for the blocks in flight.
pub struct HostStream<I, O> {
    slots: Vec<Slot<I, O>>,
    oldest: usize,
    in_flight: usize,
    block_items: usize,
    from: Extent,
    work_queue: Queue,
    upload_queue: Queue,
    download_queue: Queue,
    work: Box<Work<I, O>>,
}

/// Enqueues the work for a block of so many items, or with none for a flush. Gives the length that
/// it writes to the start of the output.
type Work<I, O> = dyn FnMut(usize, View<'_, I>, ViewMut<'_, O>) -> Result<usize> + Send + Sync;

/// The transfers come first, so that they end before their memory is dropped.
struct Slot<I, O> {
    upload: InFlight,
    download: InFlight,
    output_len: usize,
    host_input: PinnedBuffer<I>,
    host_output: PinnedBuffer<O>,
    input: Buffer<I>,
    output: Buffer<O>,
}

impl<I: Element, O: Element> HostStream<I, O> {
    /// A stream of up to `depth` blocks of up to `block_items` items. `work` enqueues on `queue`
    /// for a block of so many items.
    pub(crate) fn new(
        queue: &Queue,
        (from, to): (Extent, Extent),
        block_items: usize,
        depth: usize,
        mut work: impl FnMut(usize, View<'_, I>, ViewMut<'_, O>) -> Result<()> + Send + Sync + 'static,
    ) -> Result<Self> {
        let work = move |items, input: View<'_, I>, mut output: ViewMut<'_, O>| {
            if items == 0 {
                return Ok(0);
            }
            if items < block_items && to.interleaves() {
                // What a fuller block wrote can be a gap in this one.
                output.fill(O::zeroed())?;
            }
            let len = to.len_of(items);
            work(items, input, output.view_mut(..len)?).map(|()| len)
        };
        Self::with_work(queue, (from, to.len_of(block_items)), block_items, depth, Box::new(work))
    }

    /// As [`Self::new`], for work that decides the length of each result, up to `output_len`.
    pub(crate) fn with_work(
        queue: &Queue,
        (from, output_len): (Extent, usize),
        block_items: usize,
        depth: usize,
        work: Box<Work<I, O>>,
    ) -> Result<Self> {
        if block_items == 0 || !(1..=MOST_BLOCKS).contains(&depth) {
            let blocks = if block_items == 0 { "empty blocks" } else { "blocks" };
            return Err(Error::invalid(format!(
                "a stream holds 1 to {MOST_BLOCKS} blocks of at least 1 item, not {depth} {blocks}"
            )));
        }
        let (device, input_len) = (queue.device(), from.len_of(block_items));
        let slot = |_| {
            Ok(Slot {
                upload: InFlight::none(),
                download: InFlight::none(),
                output_len: 0,
                input: device.zeros(input_len)?,
                output: device.zeros(output_len)?,
                host_input: device.pinned(input_len)?,
                host_output: device.pinned(output_len)?,
            })
        };
        Ok(Self {
            slots: (0..depth).map(slot).collect::<Result<_>>()?,
            oldest: 0,
            in_flight: 0,
            block_items,
            from,
            work_queue: queue.clone(),
            upload_queue: device.new_queue()?,
            download_queue: device.new_queue()?,
            work,
        })
    }

    /// The number of elements in a full block of input.
    pub fn block_len(&self) -> usize {
        self.from.len_of(self.block_items)
    }

    /// The number of blocks whose results have not been collected.
    pub fn in_flight(&self) -> usize {
        self.in_flight
    }

    /// Whether a result must be collected before another block can be submitted.
    pub fn is_full(&self) -> bool {
        self.in_flight == self.slots.len()
    }

    /// Copies `block` and starts it on its way. It can have fewer items than a full block.
    ///
    /// Fails, having taken nothing, if the stream [is full](Self::is_full).
    pub fn submit(&mut self, block: &[I]) -> Result<()> {
        let items = self.from.items_in(block.len()).min(self.block_items);
        let len = self.from.len_of(items);
        // The last item may be followed by its padding.
        if items == 0 || block.len() > len.max(self.from.range_of(&(items..items)).start) {
            let expected = format!(
                "a whole number of items, from {} to {} elements",
                self.from.len_of(1),
                self.block_len()
            );
            return Err(Error::wrong_length("the block", expected, block.len()));
        }
        self.start(items, |input| {
            input.copy_from_slice(&block[..len]);
            Ok(())
        })
    }

    /// As [`Self::submit`] without the copy: `fill` writes a full block straight into the stream's
    /// own buffer, which may still hold an earlier block.
    pub fn submit_with(&mut self, fill: impl FnOnce(&mut [I])) -> Result<()> {
        self.try_submit_with(|input| {
            fill(input);
            Ok(())
        })
    }

    /// As [`Self::submit_with`], for a `fill` that can fail. No block is then taken, and the call
    /// returns that error, which can be [your own](Error::custom).
    pub fn try_submit_with(&mut self, fill: impl FnOnce(&mut [I]) -> Result<()>) -> Result<()> {
        self.start(self.block_items, fill)
    }

    /// Takes the place of a block, whose result is what a pipeline still holds back, as from
    /// [`FrameStream::flush`](crate::FrameStream::flush). If there is nothing, it is empty.
    pub fn flush(&mut self) -> Result<()> {
        self.start(0, |_| Ok(()))
    }

    /// The result of the oldest block in flight, if it is ready.
    pub fn poll(&mut self) -> Result<Option<&[O]>> {
        // Waiting for a block that has failed reports the failure and frees its place.
        match self.slots[self.oldest].download.is_complete() {
            Ok(false) => Ok(None),
            Ok(true) | Err(_) => self.wait(),
        }
    }

    /// Waits for the result of the oldest block in flight; `None` if there is no such block.
    pub fn wait(&mut self) -> Result<Option<&[O]>> {
        if self.in_flight == 0 {
            return Ok(None);
        }
        let oldest = self.oldest;
        self.oldest = (oldest + 1) % self.slots.len();
        self.in_flight -= 1;
        let slot = &mut self.slots[oldest];
        slot.download.wait()?;
        Ok(Some(&slot.host_output[..slot.output_len]))
    }

    fn start(&mut self, items: usize, fill: impl FnOnce(&mut [I]) -> Result<()>) -> Result<()> {
        if self.is_full() {
            return Err(Error::invalid("the stream is full: collect a result with poll or wait"));
        }
        let at = (self.oldest + self.in_flight) % self.slots.len();
        let (slot, input_len) = (&mut self.slots[at], self.from.len_of(items));
        slot.upload.wait()?;
        fill(&mut slot.host_input[..input_len])?;

        let mut input = slot.input.view_mut(..input_len)?.on(&self.upload_queue);
        // SAFETY: the pinned input is next touched, or dropped, after waiting for this.
        let upload = unsafe { input.start_write(slot.host_input.raw_bytes(input_len)) }?;
        slot.upload = InFlight::new(upload);
        let (input, output) = (slot.input.view(..input_len)?, slot.output.view_mut(..)?);
        slot.output_len = (self.work)(items, input, output)?;
        // An empty result depends on no write, but it too must wait for its block's work.
        let queue = if slot.output_len == 0 { &self.work_queue } else { &self.download_queue };
        let output = slot.output.view(..slot.output_len)?.on(queue);
        // SAFETY: so is the pinned output.
        let download = unsafe { output.start_read(slot.host_output.raw_bytes(slot.output_len)) }?;
        slot.download = InFlight::new(download);
        self.in_flight += 1;
        Ok(())
    }
}

impl<I, O> fmt::Debug for HostStream<I, O> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("HostStream")
            .field("block_items", &self.block_items)
            .field("depth", &self.slots.len())
            .field("in_flight", &self.in_flight)
            .finish()
    }
}
