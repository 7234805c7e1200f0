//! The route for devices with memory of their own: upload, work and download overlap.

use std::ops::Range;
use std::sync::Arc;

use super::Job;
use super::chunks::Chunks;
use super::copier::Copier;
use super::transfers::{Downloads, Lane, MOST_PIECES, Piece, Uploads};
use crate::error::Result;
use crate::runtime::{Allocation, Device, Queue};

/// One chunk each for upload, work and download.
const DEPTH: usize = 3;
/// Filling and emptying the pipeline costs about two chunks, so a batch has this many or more.
const LEAST_CHUNKS: usize = 16;
/// Below this, the commands for a chunk cost more than overlap gains.
const LEAST_CHUNK_BYTES: usize = 2 << 20;
/// The size of a piece of staging, and of a chunk that goes through it.
const STAGED_BYTES: usize = 16 << 20;
/// The size of a chunk that needs no staging, and the most that is kept between calls.
const DIRECT_BYTES: usize = 32 << 20;
const LEAST_PIECE_BYTES: usize = 4 << 10;

/// What a queue keeps from one call to the next.
#[derive(Default)]
struct Staging {
    /// For uploads and for downloads.
    queues: Option<[Queue; 2]>,
    upload_pieces: Vec<Piece>,
    download_pieces: Vec<Piece>,
    inputs: Vec<Arc<Allocation>>,
    outputs: Vec<Arc<Allocation>>,
}

/// The sizes of one call.
#[derive(Clone, Copy)]
struct Route {
    chunks: Chunks,
    piece_bytes: usize,
    input_is_pinned: bool,
    output_is_pinned: bool,
}

pub(super) fn run(job: Job<'_, '_>) -> Result<()> {
    let (queue, device) = (job.queue, job.queue.device());
    let route = Route::new(&job, &device)?;
    let mut staging = queue.take_kept::<Staging>().unwrap_or_default();
    staging.prepare(&job, &device, route.chunks)?;

    let staged_bytes = if route.input_is_pinned { 0 } else { job.input.len() }
        + if route.output_is_pinned { 0 } else { job.output.len() };
    Copier::scope(staged_bytes, |copier| pipeline(job, route, &mut staging, copier))?;

    for buffers in [&mut staging.inputs, &mut staging.outputs] {
        buffers.retain(|buffer| buffer.bytes() <= DIRECT_BYTES);
    }
    queue.keep(staging);
    Ok(())
}

impl Route {
    fn new(job: &Job<'_, '_>, device: &Device) -> Result<Self> {
        let is_pinned = |data: &[u8]| data.is_empty() || device.is_pinned(data);
        let (input_is_pinned, output_is_pinned) = (is_pinned(job.input), is_pinned(job.output));
        let most = if input_is_pinned && output_is_pinned { DIRECT_BYTES } else { STAGED_BYTES };
        let bytes = job.input.len().max(job.output.len());
        let target = (bytes / LEAST_CHUNKS).clamp(LEAST_CHUNK_BYTES, most);
        let allowed = job.options.memory_limit.map_or(target, |limit| limit / MOST_PIECES);
        let piece_bytes = target.min(allowed).max(LEAST_PIECE_BYTES) as u64;
        Ok(Self {
            chunks: Chunks::new(job, target, DEPTH)?,
            piece_bytes: piece_bytes.min(device.limits().max_allocation) as usize,
            input_is_pinned,
            output_is_pinned,
        })
    }
}

impl Staging {
    fn prepare(&mut self, job: &Job<'_, '_>, device: &Device, chunks: Chunks) -> Result<()> {
        if chunks.depth > 1 && self.queues.is_none() {
            self.queues = Some([device.new_queue()?, device.new_queue()?]);
        }
        for (buffers, extent) in [(&mut self.inputs, job.from), (&mut self.outputs, job.to)] {
            let bytes = extent.len_of(chunks.per_chunk);
            buffers.retain(|buffer| buffer.bytes() >= bytes);
            while buffers.len() < chunks.depth {
                buffers.push(device.allocate(bytes)?);
            }
        }
        Ok(())
    }
}

fn pipeline(job: Job<'_, '_>, route: Route, staging: &mut Staging, copier: &Copier) -> Result<()> {
    let Route { chunks, piece_bytes, input_is_pinned, output_is_pinned } = route;
    let Staging { queues, upload_pieces, download_pieces, inputs, outputs } = staging;
    let overlaps = chunks.depth > 1;
    let [up, down] =
        queues.as_ref().filter(|_| overlaps).map_or([job.queue; 2], <[_; 2]>::each_ref);
    let mut uploads = Uploads::new(Lane { queue: up, copier, spare: upload_pieces, piece_bytes });
    let mut downloads =
        Downloads::new(Lane { queue: down, copier, spare: download_pieces, piece_bytes });

    // Parts of the output are in use by other threads and the device, so it is not borrowed again.
    let output = job.output.as_mut_ptr();
    let output_of = |items: &Range<usize>| {
        let range = job.to.range_of(items);
        (
            std::ptr::slice_from_raw_parts_mut(output.wrapping_add(range.start), range.len()),
            output_is_pinned,
        )
    };
    let (mut started, mut reported) = (0, 0);
    for chunk in 0..chunks.count() {
        // The next chunk is staged while this one is enqueued.
        while started <= chunk + usize::from(overlaps) && started < chunks.count() {
            let (items, slot) = (chunks.items_of(started), started % chunks.depth);
            let input = &raw const job.input[job.from.range_of(&items)];
            // SAFETY: the input is borrowed for longer than `uploads` lives.
            unsafe { uploads.start(started, (input, input_is_pinned), &inputs[slot]) }?;
            if job.to.has_gaps(items.len()) {
                // The gaps travel with the chunk, and come back as they were.
                let (gaps, is_pinned) = output_of(&items);
                // SAFETY: so is the output. This part is next written after the chunk's work:
                // other chunks' parts lie elsewhere, or the chunks take turns.
                unsafe { uploads.start(started, (gaps, is_pinned), &outputs[slot]) }?;
            }
            started += 1;
        }
        let (items, slot) = (chunks.items_of(chunk), chunk % chunks.depth);
        uploads.send_through(chunk)?;
        (job.work)(items.clone(), &inputs[slot], &outputs[slot])?;
        if job.to.len_of(1) == 0 {
            downloads.follow(job.queue.record()?, items.end)?;
        } else {
            // SAFETY: as for the gaps.
            unsafe { downloads.start(&outputs[slot], output_of(&items), items.end) }?;
        }
        if !overlaps || items.end == job.items {
            downloads.drain()?;
            uploads.drain()?;
        }
        if downloads.items_done > reported {
            reported = downloads.items_done;
            job.options.report(reported, job.items)?;
        }
    }
    Ok(())
}
