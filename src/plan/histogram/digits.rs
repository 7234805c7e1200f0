//! The form of exact sums of weights. `cl/histogram/digits.cl` explains it.

use crate::plan::Number;
use crate::{Error, Result};

/// Kernels number the words of an image in 32 bits.
const MAX_IMAGE_WORDS: usize = i32::MAX as usize;
/// Room above the largest term, for as many terms as a count can hold.
const SPARE_BITS: i32 = 64;
/// The low bits of an `f64`'s square that the kernel drops.
const DROPPED_BITS: i32 = 48;

/// What is added up for each slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Summing {
    /// `F32` or `F64`.
    pub weight: Number,
    pub squares: bool,
}

/// One kind of sum: an integer of `len` digits, which counts steps of 2^`unit`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Digits {
    pub len: usize,
    pub unit: i32,
}

impl Digits {
    /// For terms below 2^`limit`.
    fn new(unit: i32, limit: i32) -> Self {
        Self { len: ((limit + SPARE_BITS - unit) as usize + 1).div_ceil(32), unit }
    }
}

impl Summing {
    /// The sums of each slot.
    pub fn sums(self) -> usize {
        1 + usize::from(self.squares)
    }

    /// Those of the sum of the weights, and of the sum of their squares.
    pub fn digits(self) -> [Digits; 2] {
        let (unit, limit, dropped) = match self.weight {
            Number::F64 => (f64::MIN_EXP - f64::MANTISSA_DIGITS as i32, f64::MAX_EXP, DROPPED_BITS),
            _ => (f32::MIN_EXP - f32::MANTISSA_DIGITS as i32, f32::MAX_EXP, 0),
        };
        let square = Digits::new(2 * unit + dropped, 2 * limit);
        let len = if self.squares { square.len } else { 0 };
        [Digits::new(unit, limit), Digits { len, ..square }]
    }

    pub fn slot_words(self) -> usize {
        1 + self.digits().iter().map(|digits| digits.len).sum::<usize>()
    }

    /// The most digits that one term touches.
    pub fn term_digits(self) -> usize {
        if self.weight == Number::F64 || self.squares { 3 } else { 2 }
    }

    /// The words of an image with so many slots.
    pub fn image_words(self, slots: usize) -> Result<usize> {
        let most = MAX_IMAGE_WORDS / self.slot_words();
        if slots > most {
            return Err(Error::invalid(format!(
                "too many bins for these sums: an image's channels can have about {most} together"
            )));
        }
        Ok(slots * self.slot_words())
    }

    /// Adds the words of other sums to `words`, as the kernel would have.
    pub fn add(self, words: &mut [i32], more: &[i32]) {
        let len = self.slot_words();
        for (slot, more) in words.chunks_exact_mut(len).zip(more.chunks_exact(len)) {
            slot[0] |= more[0];
            // Nothing is carried from the top of one sum to the next.
            let mut carry = 0;
            for (digit, &more) in slot.iter_mut().zip(more).skip(1) {
                let total = carry + i64::from(*digit) + i64::from(more);
                *digit = total as i32;
                carry = (total - i64::from(*digit)) >> 32;
            }
        }
    }
}
