//! The public names of the eight transforms.

use crate::error::{Error, Result};
use crate::plan::ir::cosine::Cosine;

/// A cosine or sine transform of type I to IV, as SciPy defines them.
///
/// Each is the Fourier transform of a signal that is mirrored at both ends, evenly or oddly, and
/// about its last sample or about a point beyond it. In a Poisson solver an even end is a wall that
/// nothing crosses, and an odd end is one that is held at zero.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum DctKind {
    /// Even about the first and the last sample. It needs at least two.
    Dct1,
    /// Even at both ends, half a step beyond the samples: the one that is called "the DCT".
    #[default]
    Dct2,
    /// Even about the first sample, and odd one step after the last. It undoes type II.
    Dct3,
    /// Even half a step before the first sample, and odd half a step after the last.
    Dct4,
    /// Odd at both ends, one step beyond the samples.
    Dst1,
    /// Odd at both ends, half a step beyond the samples.
    Dst2,
    /// Odd one step before the first sample, and even about the last. It undoes type II.
    Dst3,
    /// Odd half a step before the first sample, and even half a step after the last.
    Dst4,
}

impl DctKind {
    /// The cosine transform of this type, from 1 to 4.
    pub fn cosine(number: usize) -> Result<Self> {
        Self::among([Self::Dct1, Self::Dct2, Self::Dct3, Self::Dct4], number)
    }

    /// The sine transform of this type, from 1 to 4.
    pub fn sine(number: usize) -> Result<Self> {
        Self::among([Self::Dst1, Self::Dst2, Self::Dst3, Self::Dst4], number)
    }

    fn among(kinds: [Self; 4], number: usize) -> Result<Self> {
        kinds.get(number.wrapping_sub(1)).copied().ok_or_else(|| {
            Error::invalid(format!(
                "a cosine or sine transform has type 1, 2, 3 or 4, not {number}"
            ))
        })
    }
}

impl From<DctKind> for Cosine {
    fn from(kind: DctKind) -> Self {
        Self { number: kind as u8 % 4 + 1, is_sine: kind as u8 >= 4, is_orthogonal: false }
    }
}
