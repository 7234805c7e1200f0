//! Transforms by RustFFT, of dense items whose first length is the fastest.

use clspectra::Complex64;
use rustfft::{FftDirection, FftPlanner};

pub fn transform(data: &mut [Complex64], lengths: &[usize], direction: FftDirection) {
    let mut stride = 1;
    for &len in lengths {
        let fft = FftPlanner::new().plan_fft(len, direction);
        for start in (0..data.len()).filter(|at| at / stride % len == 0) {
            let mut line = Vec::from_iter((0..len).map(|n| data[start + n * stride]));
            fft.process(&mut line);
            line.into_iter().enumerate().for_each(|(n, x)| data[start + n * stride] = x);
        }
        stride *= len;
    }
}

/// Of a spectrum whose rows have `len` points.
pub fn half(spectrum: &[Complex64], len: usize) -> Vec<Complex64> {
    spectrum.chunks(len).flat_map(|row| &row[..len / 2 + 1]).copied().collect()
}

/// The relative L2 error.
pub fn distance(found: &[Complex64], expected: &[Complex64]) -> f64 {
    assert_eq!(found.len(), expected.len());
    let difference: f64 = found.iter().zip(expected).map(|(a, b)| (a - b).norm_sqr()).sum();
    (difference / expected.iter().map(Complex64::norm_sqr).sum::<f64>()).sqrt()
}
