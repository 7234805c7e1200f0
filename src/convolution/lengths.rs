//! The lengths that a convolution transforms at. Each has kernels of its own, so there are few.

use crate::next_fast_len;

/// Overlap-save starts above this transform length, where one pass gets slow.
const MOST_WHOLE_LEN: usize = 4096;
const LEAST_FRAME_LEN: usize = 1024;
/// A frame is at least this many filters long, so that little of it is overlap.
const FILTERS_PER_FRAME: usize = 4;
/// A circular axis shorter than this many filters would grow much by padding.
const FILTERS_PER_LONG_PERIOD: usize = 8;

/// The lengths to choose from. All are even, which real transforms need to be fast.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Lengths {
    /// Powers of two from 16 on, and three quarters of each from 64 on.
    Coarse,
    /// For several axes, whose padding multiplies: also five and seven eighths of each.
    Fine,
    /// Every length that is fast.
    Tight,
}

impl Lengths {
    /// The first from `least` on, unless that overflows.
    pub(super) fn at_least(self, least: usize) -> Option<usize> {
        let power = least.checked_next_power_of_two()?;
        match self {
            Self::Coarse => Some(least.next_multiple_of((power / 4).max(16))),
            Self::Fine => Some(least.next_multiple_of((power / 8).max(4))),
            Self::Tight => next_fast_len(least.div_ceil(2))?.checked_mul(2),
        }
    }

    /// Whether a circular axis is transformed at its own length, and so needs no padding.
    pub(super) fn has_period(self, signal: usize, filter: usize) -> bool {
        let is_short_and_fast =
            signal / FILTERS_PER_LONG_PERIOD < filter && next_fast_len(signal) == Some(signal);
        self == Self::Tight
            || signal == filter
            || (self == Self::Fine && is_short_and_fast)
            || (self.at_least(signal) == Some(signal) && frame_len(signal, filter).is_none())
    }
}

/// For overlap-save, if that beats one transform of `least` points or more.
pub(super) fn frame_len(least: usize, filter: usize) -> Option<usize> {
    let len =
        filter.checked_mul(FILTERS_PER_FRAME)?.checked_next_power_of_two()?.max(LEAST_FRAME_LEN);
    (least > MOST_WHOLE_LEN && least / 2 > len).then_some(len)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_signal_with_a_short_filter_goes_by_overlap_save() {
        assert_eq!(frame_len(1 << 20, 101), Some(1024));
        assert_eq!(frame_len(1 << 20, 1000), Some(4096));
        assert_eq!(frame_len(1 << 21, 1 << 20), None);
    }

    #[test]
    fn lengths_are_few() {
        let up_to_256 = |lengths: Lengths| {
            Vec::from_iter((1..=256).filter(|&len| lengths.at_least(len) == Some(len)))
        };
        assert_eq!(up_to_256(Lengths::Coarse), [16, 32, 48, 64, 96, 128, 192, 256]);
        assert_eq!(up_to_256(Lengths::Fine)[11..], [64, 80, 96, 112, 128, 160, 192, 224, 256]);
    }
}
