//! Cosine and sine transforms straight from the formulas in SciPy's manual.

use std::f64::consts::{PI, SQRT_2};

use rustfft::FftPlannerScalar;
use rustfft::num_complex::Complex64;

use super::DctKind::{self, Dct1, Dct2, Dct3, Dct4, Dst1, Dst2, Dst3, Dst4};

pub const KINDS: [DctKind; 8] = [Dct1, Dct2, Dct3, Dct4, Dst1, Dst2, Dst3, Dst4];

/// Longer lines have their sums done by RustFFT.
const MOST_SUMMED: usize = 128;

#[derive(Clone, Copy, Debug)]
pub struct Definition {
    pub number: usize,
    pub is_sine: bool,
    pub is_orthogonal: bool,
}

impl Definition {
    /// Without scaling.
    pub fn apply(self, samples: &[f64]) -> Vec<f64> {
        let (len, later) = (samples.len(), usize::from(self.is_sine));
        // The angle is pi p(n) q(k) / half_turn, where p and q have these slopes and starts.
        let (whole, odd) = ([1, later], [2, 1]);
        let (half_turn, p, q) = match self.number {
            1 => (len + 2 * later - 1, whole, whole),
            2 => (2 * len, odd, whole),
            3 => (2 * len, whole, odd),
            _ => (4 * len, odd, odd),
        };
        let at = |[slope, start]: [usize; 2], n: usize| slope * n + start;
        let is_single =
            |side, n| side == whole && [0, half_turn].contains(&(at(side, n) * p[0] * q[0]));
        let balance = if self.is_orthogonal { SQRT_2 } else { 1.0 };
        let term =
            |(n, x): (usize, &f64)| (at(p, n), x * if is_single(p, n) { balance } else { 2.0 });
        let terms = Vec::from_iter(samples.iter().enumerate().map(term));

        let mut spectrum = vec![Complex64::ZERO; 2 * half_turn];
        if len > MOST_SUMMED {
            terms.iter().for_each(|&(p, x)| spectrum[p] = x.into());
            FftPlannerScalar::new().plan_fft_inverse(2 * half_turn).process(&mut spectrum);
        }
        let wave = |angle: usize| cosine(2 * angle + 3 * half_turn * later, 2 * half_turn);
        let sum = |q: usize| match (len > MOST_SUMMED, self.is_sine) {
            (false, _) => careful_sum(terms.iter().map(|&(p, x)| x * wave(p * q))),
            (true, false) => spectrum[q].re,
            (true, true) => spectrum[q].im,
        };
        (0..len).map(|k| sum(at(q, k)) / if is_single(q, k) { balance } else { 1.0 }).collect()
    }
}

/// Of pi times `at / half_turn`, from an angle of at most an eighth of a turn, which rounds little.
fn cosine(at: usize, half_turn: usize) -> f64 {
    let at = (at % (2 * half_turn)).min(2 * half_turn - at % (2 * half_turn));
    let (at, sign) = if 2 * at > half_turn { (half_turn - at, -1.0) } else { (at, 1.0) };
    let angle = |twice: usize| PI * twice as f64 / (2 * half_turn) as f64;
    sign * if 4 * at > half_turn { angle(half_turn - 2 * at).sin() } else { angle(2 * at).cos() }
}

/// Kahan's, whose error does not grow with the number of terms.
fn careful_sum(terms: impl Iterator<Item = f64>) -> f64 {
    let add = |(sum, excess): (f64, f64), term: f64| {
        let next = sum + (term - excess);
        (next, (next - sum) - (term - excess))
    };
    terms.fold((0.0, 0.0), add).0
}
