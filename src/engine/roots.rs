//! Roots of unity, and the tables made of them.

use std::f64::consts::{FRAC_1_SQRT_2, FRAC_PI_4};

use num_complex::Complex64;
use rustfft::{FftDirection, FftPlannerScalar};

use crate::error::Result;
use crate::plan::ir::pass::{Phases, Table};
use crate::room::{check_host_room, host_vec, host_zeros};

/// `exp(-2 pi i k / n)`. The angle is reduced to one octant in integers, so that the result is as
/// exact for a large `k` as for a small one, and quarter turns are exact.
pub(crate) fn root(k: u64, n: u64) -> Complex64 {
    let eighths = 8 * (k % n);
    let (octant, within) = (eighths / n, eighths % n);
    let from_axis = if octant % 2 == 0 { within } else { n - within };
    // The rounded angle would miss the constants of radices 3 and 8, and so their exact zeros.
    let (sin, cos) = if 3 * from_axis == 2 * n {
        (0.5, 0.75_f64.sqrt())
    } else if from_axis == n {
        (FRAC_1_SQRT_2, FRAC_1_SQRT_2)
    } else {
        (FRAC_PI_4 * (from_axis as f64 / n as f64)).sin_cos()
    };
    let (re, im) = if matches!(octant, 0 | 3 | 4 | 7) { (cos, sin) } else { (sin, cos) };
    Complex64::new(
        if (2..6).contains(&octant) { -re } else { re },
        if octant < 4 { -im } else { im },
    )
}

/// `root(k, n) - 1`, to the precision of the difference.
fn root_less_one(k: u64, n: u64) -> Complex64 {
    Complex64::new(-2.0 * root(k, 2 * n).im.powi(2), root(k, n).im)
}

fn chirp(k: usize, len: usize) -> Complex64 {
    let period = 2 * len as u64;
    root(((k as u128).pow(2) % u128::from(period)) as u64, period)
}

fn phase(Phases { first, step, period }: Phases, k: u64) -> Complex64 {
    root(first as u64 + step as u64 * k, period as u64)
}

/// Entry `k` of either half of a [`Table::Mirror`]. As a product it is exact even where it is small:
/// `1 - i w` is twice the cosine of half its angle, turned by that half.
fn mirror_factor(phases: Phases, points: u64, k: u64, is_second: bool) -> Complex64 {
    let period = phases.period as u64;
    let half_angle = k * (period / points) + period / 2 * if is_second { 3 } else { 1 };
    let turn = 4 * (phases.first as u64 + phases.step as u64 * k) + half_angle;
    root(turn, 4 * period) * root(half_angle, 4 * period).re
}

pub(crate) fn table_values(table: &Table) -> Result<Vec<Complex64>> {
    let entries = 0..table.len() as u64;
    match *table {
        Table::Stage { span, radix } => {
            let span = span as u64;
            host_vec(
                entries.map(|entry| root((entry % span) << (entry / span), span * radix as u64)),
            )
        }
        Table::HalfTurn { half } => host_vec(entries.map(|k| root(k, 2 * half as u64))),
        Table::TwoLevel { len } => {
            let (fine, len) = (1 << Table::fine_bits(len), len as u64);
            let entry =
                |k| if k < fine { root_less_one(k, len) } else { root((k - fine) * fine, len) };
            host_vec(entries.map(entry))
        }
        Table::Several(ref parts) => {
            let (mut values, mut start) = (host_zeros(table.len())?, 0);
            for part in parts {
                values[start..][..part.len()].copy_from_slice(&table_values(part)?);
                start += part.room();
            }
            Ok(values)
        }
        Table::Chirp { len } => host_vec((0..len).map(|k| chirp(k, len))),
        Table::ChirpSpectrum { len, ref digits } => chirp_spectrum(len, digits),
        Table::Phases { phases, .. } => host_vec(entries.map(|k| phase(phases, k))),
        Table::Mirror { phases, points } => {
            let points = points as u64;
            host_vec(entries.map(|at| mirror_factor(phases, points, at % points, at >= points)))
        }
        Table::Powers { prime } => {
            let mut entries = host_zeros::<Complex64>(prime)?;
            for (exponent, power) in generator_powers(prime).into_iter().enumerate() {
                (entries[exponent].re, entries[power].im) = (power as f64, exponent as f64);
            }
            Ok(entries)
        }
        Table::RootSpectrum { prime } => {
            let (powers, count) = (generator_powers(prime), prime - 1);
            let scaled_root =
                |k| root(powers[(count - k) % count] as u64, prime as u64) / count as f64;
            spectrum(host_vec((0..count).map(scaled_root))?)
        }
    }
}

/// The powers of the least number whose powers are all of 1 to `prime - 1`.
fn generator_powers(prime: usize) -> Vec<usize> {
    let powers = |base: usize| -> Vec<usize> {
        std::iter::successors(Some(1), |power| Some(power * base % prime).filter(|&next| next != 1))
            .collect()
    };
    (2..prime).map(powers).find(|powers| powers.len() == prime - 1).unwrap_or_default()
}

fn spectrum(mut values: Vec<Complex64>) -> Result<Vec<Complex64>> {
    // For RustFFT's twiddles and scratch.
    check_host_room::<[Complex64; 4]>(values.len())?;
    FftPlannerScalar::new().plan_fft(values.len(), FftDirection::Forward).process(&mut values);
    Ok(values)
}

fn chirp_spectrum(len: usize, digits: &[usize]) -> Result<Vec<Complex64>> {
    let padded: usize = digits.iter().product();
    let mut values = host_zeros(padded)?;
    for k in 0..len {
        values[k] = chirp(k, len).conj() / padded as f64;
        values[(padded - k) % padded] = values[k];
    }
    let values = spectrum(values)?;
    // The digit that is outermost in the table is innermost in the frequency.
    let frequency = |place: usize| {
        digits
            .iter()
            .rev()
            .fold((0, place), |(k, rest), digit| (k * digit + rest % digit, rest / digit))
            .0
    };
    host_vec((0..padded).map(|place| values[frequency(place)]))
}

#[cfg(test)]
mod tests {
    use std::f64::consts::TAU;

    use super::*;

    #[test]
    fn roots_agree_with_plain_trigonometry() {
        for n in [1, 2, 3, 8, 12, 1000, 1009] {
            for k in 0..2 * n {
                let plain = Complex64::from_polar(1.0, -TAU * (k % n) as f64 / n as f64);
                assert!((root(k, n) - plain).norm() < 2e-15, "root {k} of {n}");
                assert!((root_less_one(k, n) + 1.0 - plain).norm() < 2e-15, "root {k} of {n}");
            }
        }
    }

    #[test]
    fn quarter_turns_are_exact() {
        let n = 1 << 40;
        let expected = [Complex64::ONE, -Complex64::I, -Complex64::ONE, Complex64::I];
        assert_eq!([0, 1, 2, 3].map(|quarter| root(quarter * n / 4, n)), expected);
    }

    #[test]
    fn thirds_and_eighths_are_rightly_rounded() {
        assert_eq!(root(1, 3), Complex64::new(-0.5, -0.8660254037844386));
        assert_eq!(root(0, 3) + root(1, 3) + root(2, 3), Complex64::ZERO);
        assert_eq!(root(3, 8), -Complex64::new(FRAC_1_SQRT_2, FRAC_1_SQRT_2));
    }
}
