//! What a row should give, by RustFFT in f64. Nothing is scaled.

use rayon::prelude::*;
use rustfft::num_complex::{Complex, Complex64};
use rustfft::{Fft, FftDirection, FftNum, FftPlannerScalar};

use super::row::Row;

/// Transforms whole items. Complex numbers come and go as pairs of scalars.
pub fn transform<T: Copy + Into<f64>>(row: &Row, input: &[T]) -> Vec<f64> {
    if let Some(number) = row.cosine {
        return cosines(&row.shape, number, input.iter().map(|&x| x.into()).collect());
    }
    let direction = if row.inverse { FftDirection::Inverse } else { FftDirection::Forward };
    let (leading, width) = (&row.shape[..row.shape.len() - 1], row.shape[row.shape.len() - 1]);
    let half = row.spectrum_width();
    let mut data: Vec<Complex64> = if row.real && !row.inverse {
        input.iter().map(|&re| Complex64::new(re.into(), 0.0)).collect()
    } else {
        input.chunks_exact(2).map(|pair| Complex64::new(pair[0].into(), pair[1].into())).collect()
    };

    if row.real && row.inverse {
        along_leading_axes(&mut data, leading, half, direction);
        let mut whole: Vec<_> = data.chunks(half).flat_map(|line| mirrored(line, width)).collect();
        along_axis(&mut whole, width, 1, direction);
        // Dropping the imaginary part ignores what is not Hermitian in the input, as NumPy does.
        return whole.iter().map(|value| value.re).collect();
    }
    along_axis(&mut data, width, 1, direction);
    if row.real {
        data = data.chunks(width).flat_map(|line| &line[..half]).copied().collect();
    }
    along_leading_axes(&mut data, leading, half, direction);
    bytemuck::cast_slice(&data).to_vec()
}

/// SciPy's cosine transform of this type along each axis. Sample n meets result k at an angle of
/// p(n) q(k) steps of a turn, so the results are among those of a Fourier transform of one turn.
pub fn cosines(shape: &[usize], number: usize, mut data: Vec<f64>) -> Vec<f64> {
    let mut stride = 1;
    for &length in shape.iter().rev() {
        let [p, q] = [[2, 4], [3, 4]].map(|odd_types| {
            move |at: usize| if odd_types.contains(&number) { 2 * at + 1 } else { at }
        });
        let turn = [2 * length - 2, 4 * length, 4 * length, 8 * length][number - 1];
        let fft = FftPlannerScalar::new().plan_fft_forward(turn);
        data.par_chunks_mut(length * stride).for_each(|block| {
            for first in 0..stride {
                let mut line = vec![Complex64::ZERO; turn];
                for (n, x) in block[first..].iter().step_by(stride).enumerate() {
                    line[p(n)].re = if (2 * p(n)).is_multiple_of(turn) { *x } else { 2.0 * x };
                }
                fft.process(&mut line);
                let results = block[first..].iter_mut().step_by(stride);
                results.enumerate().for_each(|(k, y)| *y = line[q(k)].re);
            }
        });
        stride *= length;
    }
    data
}

/// The squared L2 norms of the difference and of `expected`.
pub fn squared_norms<T: Copy + Into<f64> + Sync>(actual: &[T], expected: &[f64]) -> [f64; 2] {
    let pairs = actual.par_iter().zip(expected).with_min_len(1 << 16);
    pairs
        .map(|(&actual, expected)| [(actual.into() - expected).powi(2), expected.powi(2)])
        .reduce(|| [0.0; 2], |a, b| [a[0] + b[0], a[1] + b[1]])
}

/// The whole spectrum of `width` real points, from its first half.
fn mirrored(half: &[Complex64], width: usize) -> impl Iterator<Item = Complex64> {
    (0..width).map(move |k| half.get(k).copied().unwrap_or_else(|| half[width - k].conj()))
}

fn along_leading_axes(data: &mut [Complex64], axes: &[usize], width: usize, way: FftDirection) {
    let mut stride = width;
    for &length in axes.iter().rev() {
        along_axis(data, length, stride, way);
        stride *= length;
    }
}

fn along_axis(data: &mut [Complex64], length: usize, stride: usize, direction: FftDirection) {
    along_axis_with(&*FftPlannerScalar::new().plan_fft(length, direction), data, stride);
}

/// Transforms every line whose points are `stride` apart.
pub fn along_axis_with<T: FftNum>(fft: &dyn Fft<T>, data: &mut [Complex<T>], stride: usize) {
    let length = fft.len();
    if stride == 1 {
        return fft.process(data);
    }
    // Neighbouring columns are gathered together, so that they share their cache lines.
    const COLUMNS: usize = 16;
    let mut lines = Vec::new();
    for block in data.chunks_mut(length * stride) {
        for first in (0..stride).step_by(COLUMNS) {
            let columns = first..stride.min(first + COLUMNS);
            lines.clear();
            for column in columns.clone() {
                lines.extend(block[column..].iter().step_by(stride));
            }
            fft.process(&mut lines);
            for (column, line) in columns.zip(lines.chunks(length)) {
                block[column..].iter_mut().step_by(stride).zip(line).for_each(|(to, x)| *to = *x);
            }
        }
    }
}
