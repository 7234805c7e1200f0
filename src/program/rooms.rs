//! Places a route's arrays in temporary memory. Those that are never needed at the same time share a room.

use std::ops::Range;

use crate::engine::Temporary;
use crate::plan::Limits;

/// Each room starts at a multiple of this many bytes.
const ALIGNMENT: usize = 256;

#[derive(Clone, Debug, Default)]
pub(super) struct Rooms {
    /// Of each room, for one item.
    bytes: Vec<usize>,
    of_arrays: Vec<usize>,
}

impl Rooms {
    /// For arrays of so many bytes for each item, each with the nodes that need it to last.
    pub(super) fn new(arrays: impl Iterator<Item = (usize, Range<usize>)>) -> Self {
        let mut arrays = Vec::from_iter(arrays.enumerate());
        arrays.sort_by_key(|(_, (_, life))| life.start);
        let mut rooms = Self { bytes: Vec::new(), of_arrays: vec![0; arrays.len()] };
        let mut free_from = Vec::new();
        for (array, (bytes, life)) in arrays {
            let free = (0..free_from.len()).filter(|&room| free_from[room] <= life.start);
            let room =
                free.min_by_key(|&room| rooms.bytes[room].abs_diff(bytes)).unwrap_or_else(|| {
                    rooms.bytes.push(0);
                    free_from.push(0);
                    free_from.len() - 1
                });
            (rooms.bytes[room], rooms.of_arrays[array]) = (rooms.bytes[room].max(bytes), room);
            free_from[room] = life.end;
        }
        rooms
    }

    /// Gives how many of `items` run at once, the bytes of each allocation that they then need, and
    /// for each array its allocation and its first byte there.
    pub(super) fn lay_out(
        &self,
        limits: &Limits,
        scratch_limit: Option<usize>,
        items: usize,
    ) -> (usize, Vec<usize>, Vec<(usize, usize)>) {
        let each = self.bytes.iter().copied().fold(0, usize::saturating_add);
        let (at_once, mut sizes) =
            (Temporary::items_within(limits, scratch_limit, each, items), Vec::new());
        let place = |&bytes: &usize| {
            let bytes = (at_once * bytes).div_ceil(ALIGNMENT).saturating_mul(ALIGNMENT);
            let fits = |size: &usize| size.saturating_add(bytes) as u64 <= limits.max_allocation;
            let start = sizes.pop_if(|size| fits(size)).unwrap_or(0);
            sizes.push(start + bytes);
            (sizes.len() - 1, start)
        };
        let places = Vec::from_iter(self.bytes.iter().map(place));
        (at_once, sizes, self.of_arrays.iter().map(|&room| places[room]).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::plan::hardware::known;

    #[test]
    fn arrays_share_a_room_only_if_their_lives_are_apart() {
        let rooms = Rooms::new([(256, 0..2), (512, 0..4), (256, 1..3), (768, 2..4)].into_iter());
        let limits = Limits { max_allocation: 1280, ..Limits::of(&known::h100()) };
        let (at_once, sizes, places) = rooms.lay_out(&limits, None, 5);
        assert_eq!((at_once, sizes), (1, vec![1280, 256]));
        assert_eq!(places, [(0, 0), (0, 768), (1, 0), (0, 0)]);
    }
}
