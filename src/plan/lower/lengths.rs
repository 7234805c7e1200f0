//! Arithmetic on transform lengths: factors, radices, digits and padding.

use crate::plan::budget::Budget;
use crate::plan::ir::request::{Precision, Request};

/// The primes that have a butterfly. A length with a larger factor goes by Bluestein's algorithm.
const BUTTERFLY_PRIMES: [usize; 11] = [31, 29, 23, 19, 17, 13, 11, 7, 5, 3, 2];

/// The prime factors of `len`, largest first, if each has a butterfly.
pub(crate) fn small_factors(mut len: usize) -> Option<Vec<usize>> {
    let mut factors = Vec::new();
    for prime in BUTTERFLY_PRIMES {
        while len > 1 && len.is_multiple_of(prime) {
            factors.push(prime);
            len /= prime;
        }
    }
    (len == 1).then_some(factors)
}

pub(crate) fn has_butterflies(len: usize) -> bool {
    small_factors(len).is_some()
}

/// Whether a real transform of `len` samples is done as a complex one of half the length.
pub(crate) fn is_paired(len: usize) -> bool {
    len.is_multiple_of(2) && len > 2
}

/// `count` factors of `len` that have about the same size, largest first.
pub(crate) fn balanced(len: usize, count: usize) -> Vec<usize> {
    let mut parts = vec![1; count];
    for prime in small_factors(len).unwrap_or_else(|| vec![len]) {
        if let Some(smallest) = parts.iter_mut().min() {
            *smallest *= prime;
        }
    }
    parts.retain(|&part| part > 1);
    parts.sort_unstable_by(|a, b| b.cmp(a));
    parts
}

/// The fewest balanced factors of `len` that are at most `most`, or prime.
pub(crate) fn fewest_factors(len: usize, most: usize) -> Vec<usize> {
    let fits = |&part: &usize| part <= most || BUTTERFLY_PRIMES.contains(&part);
    let choices = (1..=len.max(2).ilog2() as usize).map(|count| balanced(len, count));
    choices.into_iter().find(|parts| parts.iter().all(fits)).unwrap_or_else(|| vec![len])
}

/// Every divisor of a length that has butterflies, in increasing order.
pub(crate) fn divisors(len: usize) -> Vec<usize> {
    let mut divisors = vec![1];
    for prime in small_factors(len).unwrap_or_default() {
        divisors.extend_from_within(..);
        let half = divisors.len() / 2;
        divisors[half..].iter_mut().for_each(|divisor| *divisor *= prime);
        divisors.sort_unstable();
        divisors.dedup();
    }
    divisors
}

/// Instructions per point of one butterfly.
pub(crate) fn butterfly_work(radix: usize) -> f64 {
    let work = |prime| if prime == 2 { 2.6 } else { prime as f64 + 1.5 };
    small_factors(radix).unwrap_or_default().into_iter().map(work).sum()
}

/// Instructions per point that a stage adds to its butterflies, for its twiddles and its exchange.
const STAGE_WORK: f64 = 14.0;

/// What Rader's algorithm adds to them: for its reorderings, and for a prime radix that fills a
/// work-item's registers, which its roots and its order need too. Fitted to an H100's times.
const REORDERING_WORK: f64 = 32.0;
const CROWDING_WORK: f64 = 32.0;

fn transform_work(len: usize, most_radix: usize) -> f64 {
    let per_point: f64 = fewest_factors(len, most_radix)
        .into_iter()
        .map(|radix| butterfly_work(radix) + STAGE_WORK)
        .sum();
    // Unequal radices leave work-items idle.
    len as f64 * per_point * if len.is_power_of_two() { 1.0 } else { 1.15 }
}

/// The length of the cyclic convolution that gives a transform of `len` points in Bluestein's
/// algorithm. The chirp is even, so its two ends may share a place: 2 len - 2 points are enough.
pub(crate) fn bluestein_len(len: usize, most_radix: usize) -> usize {
    let least = 2 * len - 2;
    let padded =
        [1, 3, 5, 7, 9, 15, 25, 27].map(|odd| odd * least.div_ceil(odd).next_power_of_two());
    padded
        .into_iter()
        .min_by_key(|&padded| transform_work(padded, most_radix) as u64)
        .unwrap_or(least)
}

/// Whether Rader's algorithm can take `len`, and beats Bluestein's on `padded` points.
fn rader_wins(len: usize, padded: usize, request: &Request, budget: &Budget) -> bool {
    let is_prime = || (2..=len.isqrt()).all(|factor| !len.is_multiple_of(factor));
    let Some(primes) = small_factors(len - 1).filter(|_| is_prime()) else { return false };
    let work = |points| transform_work(points, budget.most_radix);
    let saved_per_point = (work(padded) - work(len - 1)) / len as f64;
    match (request.is_as_in_first_release, request.precision) {
        (true, Precision::Single) => saved_per_point > 62.0,
        (true, Precision::Double) => saved_per_point > 31.0,
        (false, _) => {
            let crowding = CROWDING_WORK * primes[0] as f64 / budget.most_radix as f64;
            saved_per_point > REORDERING_WORK + crowding || padded > budget.usual_tile_points
        }
    }
}

/// How a transform is done within one tile.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Method {
    Butterflies,
    Rader,
    Bluestein { padded: usize },
}

impl Method {
    pub(crate) fn of(len: usize, request: &Request, budget: &Budget) -> Self {
        if has_butterflies(len) {
            return Self::Butterflies;
        }
        let padded = bluestein_len(len, budget.most_radix);
        if rader_wins(len, padded, request, budget) {
            Self::Rader
        } else {
            Self::Bluestein { padded }
        }
    }

    /// The room that a line of `len` takes in a tile. Rader keeps one point whole beside the halves.
    pub(crate) fn held(self, len: usize) -> usize {
        match self {
            Self::Butterflies => len,
            Self::Rader => len + 2,
            Self::Bluestein { padded } => padded,
        }
    }
}

/// The smallest length from `len` on whose prime factors are 2, 3, 5 and 7, or `None` if there is
/// none in a `usize`. Pad to it where the length is yours to choose: those lengths are the fastest.
///
/// ```
/// assert_eq!(clspectra::next_fast_len(1009), Some(1024));
/// assert_eq!(clspectra::next_fast_len(4099), Some(4116));
/// ```
pub fn next_fast_len(len: usize) -> Option<usize> {
    let powers = |start: usize, base: usize| {
        std::iter::successors(
            Some(start),
            move |&n| if n < len { n.checked_mul(base) } else { None },
        )
    };
    let odd_parts = powers(1, 7).flat_map(|n| powers(n, 5)).flat_map(|n| powers(n, 3));
    odd_parts
        .filter_map(|odd| odd.checked_mul(len.div_ceil(odd).checked_next_power_of_two()?))
        .min()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Fft;
    use crate::plan::Limits;
    use crate::plan::hardware::known;
    use crate::tests::Requests;

    #[test]
    fn radices_are_few_and_even() {
        assert_eq!(fewest_factors(1000, 16), [10, 10, 10]);
        assert_eq!(fewest_factors(1080, 16), [12, 10, 9]);
        assert_eq!(fewest_factors(8192, 32), [32, 16, 16]);
        assert_eq!(fewest_factors(62, 8), [31, 2]);
    }

    #[test]
    fn rader_takes_the_primes_that_follow_smooth_numbers() {
        let request = Fft::<f32>::builder([2]).requests().remove(0);
        let budget = Budget::new(&request, &Limits::of(&known::h100()));
        let methods =
            [31, 641, 67, 79, 139, 4099, 1025].map(|len| Method::of(len, &request, &budget));
        let bluestein = |padded| Method::Bluestein { padded };
        assert_eq!(
            methods,
            [
                Method::Butterflies,
                Method::Rader,
                Method::Rader,
                Method::Rader,
                bluestein(288),
                bluestein(9216),
                bluestein(2048)
            ]
        );
    }

    /// Otherwise they would take several passes, and scratch.
    #[test]
    fn rader_takes_the_primes_whose_padding_outgrows_a_tile() {
        let request = Fft::<f64>::builder([2]).requests().remove(0);
        let budget = Budget::new(&request, &Limits::of(&known::h100()));
        let method = |usual_tile_points| {
            Method::of(7019, &request, &Budget { usual_tile_points, ..budget.clone() })
        };
        assert_eq!([16384, 8193].map(method), [Method::Bluestein { padded: 16384 }, Method::Rader]);
    }

    #[test]
    fn divisors_are_complete() {
        let plain: Vec<usize> = (1..=720).filter(|d| 720 % d == 0).collect();
        assert_eq!(divisors(720), plain);
    }

    #[test]
    fn next_fast_len_matches_a_search() {
        let is_fast =
            |&n: &usize| small_factors(n).is_some_and(|primes| primes.iter().all(|&p| p <= 7));
        for len in 0..3000 {
            assert_eq!(next_fast_len(len), (len.max(1)..).find(is_fast), "from {len}");
        }
        assert_eq!(next_fast_len(usize::MAX), None);
    }
}
