//! How a convolution pairs one axis of the signal with that of the filter.
//!
//! The signal's length decides only which transform length is used. All else that depends on it is
//! in the [`Frames`], which kernels take as arguments, so a new length seldom compiles anything.

use std::ops::Range;

use super::ConvolutionMode::{self, Circular, Full, Same, Valid};
use super::lengths::{Lengths, frame_len};
use crate::error::{Error, Result};
use crate::plan::ir::frames::Frames;
use crate::program::Indexing;

/// Along a last axis that is not convolved, frames hold up to so many neighbours: a sector or two.
const MOST_NEIGHBOURS: usize = 16;

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Pairing {
    pub(super) results: usize,
    /// The length of its transforms, if it has any, and the points that the inverse keeps.
    pub(super) transform: Option<(usize, Range<usize>)>,
    pub(super) signal: Indexing,
    pub(super) filter: Indexing,
    pub(super) output: Indexing,
}

/// What all convolved axes share.
#[derive(Clone, Copy)]
pub(super) struct Rules {
    pub(super) mode: ConvolutionMode,
    pub(super) correlates: bool,
    pub(super) lengths: Lengths,
}

impl Rules {
    /// A circular correlation conjugates the filter's spectrum instead, which puts lag 0 first.
    pub(super) fn reverses_filter(self) -> bool {
        self.correlates && self.mode != Circular
    }
}

pub(super) fn framed(len: usize, count: usize, hop: usize, start: i64) -> Indexing {
    Indexing::Framed { len, frames: Frames { count, hop, start }, wraps: false, is_reversed: false }
}

impl Pairing {
    /// Of an axis that is not convolved along, so that its elements are only multiplied.
    pub(super) fn product(signal: usize, filter: usize, is_last: bool) -> Self {
        let results = signal.max(filter);
        let (signal, output) = if filter > 1 {
            (Indexing::of_len(signal, filter), Indexing::Direct)
        } else {
            let len = match signal {
                _ if !is_last => 1,
                // Colours.
                3 => 3,
                _ => signal.min(MOST_NEIGHBOURS).next_power_of_two(),
            };
            [framed(len, signal.div_ceil(len), len, 0); 2].into()
        };
        Self { results, transform: None, signal, filter: Indexing::of_len(filter, 1), output }
    }

    /// The transforms of other axes skip the lines that are padding along this one, if `skips`.
    pub(super) fn convolved(n: usize, m: usize, rules: Rules, skips: bool) -> Result<Self> {
        // The wanted part of the full convolution, and the zeros that must follow the signal. Results
        // that wrap around do no harm where they land before the wanted ones.
        let (first, results, zeros) = match rules.mode {
            Circular if rules.lengths.has_period(n, m) => return Ok(Self::periodic(n, m)),
            Circular => (0, n, m - 1),
            Full => (0, n + m - 1, m - 1),
            Same => ((m - 1) / 2, n, m / 2),
            Valid => (n.min(m) - 1, n.abs_diff(m) + 1, 0),
        };
        let least = m.max(n + zeros);
        let frame_len = frame_len(least, m);
        let len = frame_len.or_else(|| rules.lengths.at_least(least));
        let len = len.ok_or_else(|| Error::invalid("the size of the convolution overflows"))?;

        // Each frame loads `loaded` points from index `start` on, and its results begin at `lead`.
        let (loaded, start, lead, kept) = match rules.mode {
            Circular if rules.correlates => (len, 0, 0, 0..len - (m - 1)),
            Circular => (len, (n - (m - 1)) as i64, m - 1, m - 1..len),
            _ if frame_len.is_some() => (len, first as i64 - (m as i64 - 1), m - 1, m - 1..len),
            Valid => (len, 0, first, if n < m { 0..len } else { first..len }),
            Same => (len - zeros, 0, first, first..first + len - zeros),
            Full => (len - zeros, 0, 0, 0..len),
        };
        let (loaded, kept) = if skips { (loaded, kept) } else { (len, 0..len) };
        // An even hop keeps the frames of real samples aligned.
        let hop = frame_len.map_or(results, |len| (len - (m - 1)) / 2 * 2);
        let count = results.div_ceil(hop);
        let (frames, wraps) = (Frames { count, hop, start }, rules.mode == Circular);
        Ok(Self {
            results,
            signal: Indexing::Framed { len: loaded, frames, wraps, is_reversed: false },
            filter: padded_filter(len, m, rules.reverses_filter()),
            output: framed(kept.len(), count, hop, kept.start as i64 - lead as i64),
            transform: Some((len, kept)),
        })
    }

    fn periodic(n: usize, m: usize) -> Self {
        let filter = if m == n { Indexing::Direct } else { padded_filter(n, m, false) };
        let (signal, output) = (Indexing::Direct, Indexing::Direct);
        Self { results: n, transform: Some((n, 0..n)), signal, filter, output }
    }
}

/// A filter of `m` taps at the start of `len` points.
fn padded_filter(len: usize, m: usize, is_reversed: bool) -> Indexing {
    let start = if is_reversed { m as i64 - len as i64 } else { 0 };
    Indexing::Framed { len, frames: Frames { count: 1, hop: m, start }, wraps: false, is_reversed }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fewer_results_need_less_padding() {
        let len = |mode| {
            let rules = Rules { mode, correlates: false, lengths: Lengths::Tight };
            Pairing::convolved(1024, 513, rules, false).unwrap().transform.unwrap().0
        };
        assert_eq!([Full, Same, Valid].map(len), [1536, 1280, 1024]);
    }
}
