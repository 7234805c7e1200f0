//! Transforms on the host in f64, as NumPy defines them.

use clspectra::Complex64;
use rustfft::{FftDirection, FftPlannerScalar};

use crate::dct::Definition;

#[derive(Clone, Debug)]
pub struct Array {
    pub shape: Vec<usize>,
    pub values: Vec<Complex64>,
}

impl Array {
    /// Replaces each line along `axis` by the `len` values that `change` makes of it.
    fn map_lines(
        &self,
        axis: usize,
        len: usize,
        mut change: impl FnMut(&mut Vec<Complex64>),
    ) -> Self {
        let (old_len, inner) = (self.shape[axis], self.shape[axis + 1..].iter().product::<usize>());
        let mut shape = self.shape.clone();
        shape[axis] = len;
        let mut values = vec![Complex64::ZERO; shape.iter().product()];
        for (from, to) in self.values.chunks(old_len * inner).zip(values.chunks_mut(len * inner)) {
            for column in 0..inner {
                let mut line = from[column..].iter().step_by(inner).copied().collect();
                change(&mut line);
                to[column..]
                    .iter_mut()
                    .step_by(inner)
                    .zip(line)
                    .for_each(|(to, value)| *to = value);
            }
        }
        Self { shape, values }
    }

    pub fn transform(self, axes: &[usize], direction: FftDirection) -> Self {
        axes.iter().fold(self, |array, &axis| {
            let fft = FftPlannerScalar::new().plan_fft(array.shape[axis], direction);
            array.map_lines(axis, array.shape[axis], |line| fft.process(line))
        })
    }

    pub fn cosines(self, axes: &[usize], definition: Definition) -> Self {
        axes.iter().fold(self, |array, &axis| {
            array.map_lines(axis, array.shape[axis], |line| {
                let samples = Vec::from_iter(line.iter().map(|x| x.re));
                *line = definition.apply(&samples).into_iter().map(Complex64::from).collect();
            })
        })
    }

    pub fn half_spectrum(self, axes: &[usize]) -> Self {
        let halved = axes[axes.len() - 1];
        let len = self.shape[halved] / 2 + 1;
        self.transform(axes, FftDirection::Forward)
            .map_lines(halved, len, |line| line.truncate(len))
    }

    pub fn samples(self, axes: &[usize], len: usize) -> Self {
        let (&halved, others) = axes.split_last().unwrap();
        let whole = self.transform(others, FftDirection::Inverse).map_lines(halved, len, |line| {
            (line.len()..len).for_each(|k| line.push(line[len - k].conj()));
        });
        let mut samples = whole.transform(&[halved], FftDirection::Inverse);
        samples.values.iter_mut().for_each(|value| value.im = 0.0);
        samples
    }
}

/// The relative L2 error.
pub fn error(actual: &[Complex64], expected: &[Complex64]) -> f64 {
    assert_eq!(actual.len(), expected.len());
    let difference: f64 = actual.iter().zip(expected).map(|(a, b)| (a - b).norm_sqr()).sum();
    (difference / expected.iter().map(Complex64::norm_sqr).sum::<f64>()).sqrt()
}

/// SplitMix64, so that every run and every machine sees the same cases.
pub struct Random(pub u64);

impl Random {
    pub fn next(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ (mixed >> 31)
    }

    pub fn below(&mut self, end: usize) -> usize {
        (self.next() % end as u64) as usize
    }

    pub fn one_in(&mut self, odds: usize) -> bool {
        self.below(odds) == 0
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }

    /// Uniform in [-0.5, 0.5), and exact in f32.
    pub fn sample(&mut self) -> f64 {
        (self.next() >> 40) as f64 / f64::from(1 << 24) - 0.5
    }
}
