//! What a kernel is told of a buffer whose items are frames. See `cl/common/frames.cl`.

use super::listing::Listing;
use super::text::{Text, cl_file};
use crate::plan::ir::frames::{FramedArray, Frames};

/// How many numbers describe arrays of this rank.
pub(super) fn count_sizes(rank: usize) -> usize {
    1 + 4 * rank
}

/// A bit for each axis, the lowest for the last.
pub(super) fn bits(axes: &[bool]) -> u64 {
    axes.iter().fold(0, |bits, &is_set| bits << 1 | u64::from(is_set))
}

impl FramedArray {
    /// For a launch that starts at this frame of a batch, the first element of its array.
    pub(super) fn start_for(&self, frame: usize) -> usize {
        frame / self.frames() * self.len()
    }

    /// What that launch is told.
    pub(super) fn sizes_for(&self, frame: usize) -> impl Iterator<Item = i64> {
        let of_axis = |&(len, Frames { count, hop, start }): &(usize, Frames)| {
            [len as i64, count as i64, hop as i64, start]
        };
        [(frame % self.frames()) as i64].into_iter().chain(self.0.iter().flat_map(of_axis))
    }
}

impl Text {
    /// Gives the file that the listing's frames need, if it has any.
    pub(super) fn define_frames(&mut self, listing: &Listing) -> &'static str {
        let Some(rank) = listing.buffers.iter().find_map(|it| it.framed_rank) else { return "" };
        self.define("FRAME_AXES", rank);
        cl_file!("common/frames.cl")
    }
}
