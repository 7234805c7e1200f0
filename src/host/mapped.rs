//! The route for devices that share the host's memory: they work on the slices themselves.

use super::Job;
use super::chunks::Chunks;
use crate::error::Result;
use crate::runtime::Lent;

/// Nothing is copied, so chunks only bound scratch and give progress something to report.
const CHUNK_BYTES: usize = 64 << 20;

/// The chunks for this route, if the device can take it and each of them is aligned.
pub(super) fn chunks(job: &Job<'_, '_>) -> Result<Option<Chunks>> {
    if !job.queue.device().can_borrow_host_memory() {
        return Ok(None);
    }
    let chunks = Chunks::new(job, CHUNK_BYTES, 1)?.with_multiple_of(Lent::ALIGNMENT);
    let is_aligned =
        |data: &[u8]| data.is_empty() || data.as_ptr().addr().is_multiple_of(Lent::ALIGNMENT);
    // Chunks are evenly spaced, so the first two speak for all.
    let mut first_two = (0..chunks.count().min(2)).map(|chunk| chunks.items_of(chunk));
    let aligned = first_two.all(|items| {
        is_aligned(&job.input[job.from.range_of(&items)])
            && is_aligned(&job.output[job.to.range_of(&items)])
    });
    Ok(aligned.then_some(chunks))
}

pub(super) fn run(job: Job<'_, '_>, chunks: Chunks) -> Result<()> {
    for items in (0..chunks.count()).map(|chunk| chunks.items_of(chunk)) {
        let (input, output) = (job.from.range_of(&items), job.to.range_of(&items));
        // SAFETY: it is dropped in this block, and the work goes to the same queue.
        let input = unsafe { Lent::input(job.queue, &job.input[input]) }?;
        // SAFETY: as above.
        let output = unsafe { Lent::output(job.queue, &mut job.output[output]) }?;
        (job.work)(items.clone(), input.allocation(), output.allocation())?;
        output.give_back()?;
        job.options.report(items.end, job.items)?;
    }
    Ok(())
}
