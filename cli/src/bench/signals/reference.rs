//! Short-time transforms and filter banks by their definitions, in f64.

use std::f64::consts::{PI, TAU};

use clspectra::{Complex64, Pipeline, PipelineBuilder, Window};
use rustfft::FftPlannerScalar;

/// Overlapping frames of a real signal, each under [`Frames::WINDOW`].
#[derive(Clone, Copy)]
pub struct Frames {
    pub len: usize,
    pub hop: usize,
}

impl Frames {
    /// It is nowhere zero, so the inverse gives the signal's ends back too.
    pub const WINDOW: Window = Window::Hamming;

    pub fn bins(self) -> usize {
        self.len / 2 + 1
    }

    /// The pipeline that gives [`Self::powers`].
    pub fn spectrogram(self) -> PipelineBuilder<f32> {
        let frames = Pipeline::builder([self.len]).input::<f32>().hop(self.hop);
        frames.window(Self::WINDOW).forward_real().power()
    }

    /// The squared magnitudes of each frame's half spectrum.
    pub fn powers(self, samples: &[f32]) -> Vec<f64> {
        let spectra = self.spectra(samples);
        let halves = spectra.chunks(self.len).flat_map(|spectrum| &spectrum[..self.bins()]);
        halves.map(Complex64::norm_sqr).collect()
    }

    /// A row of weights for each band: triangles that are evenly spaced in mels, from 0 to 8 kHz.
    pub fn mel_bands(self, count: usize) -> Vec<Vec<f64>> {
        let mels = |bin: usize| (16_000.0 * bin as f64 / self.len as f64 / 700.0).ln_1p();
        let spacing = mels(self.len / 2) / (count + 1) as f64;
        let weight = |band: usize, bin| (1.0 - (mels(bin) / spacing - band as f64).abs()).max(0.0);
        (1..=count).map(|band| (0..self.bins()).map(|bin| weight(band, bin)).collect()).collect()
    }

    /// Each frame's power in each of the bands.
    pub fn band_powers(self, samples: &[f32], bands: &[Vec<f64>]) -> Vec<f64> {
        let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
        let powers = self.powers(samples);
        let frames = powers.chunks(self.bins());
        frames.flat_map(|frame| bands.iter().map(move |band| dot(band, frame))).collect()
    }

    /// The signal put together again, after `gain(bin, magnitude)` has scaled each bin.
    pub fn filtered(self, samples: &[f32], gain: impl Fn(usize, f64) -> f64) -> Vec<f64> {
        let mut frames = self.spectra(samples);
        for (value, bin) in frames.iter_mut().zip((0..self.len).cycle()) {
            *value *= gain(bin.min(self.len - bin), value.norm()) / self.len as f64;
        }
        FftPlannerScalar::new().plan_fft_inverse(self.len).process(&mut frames);
        let mut sums = vec![[0.0; 2]; (frames.len() / self.len - 1) * self.hop + self.len];
        for (at, value) in frames.iter().enumerate() {
            let [sum, squares] = &mut sums[at / self.len * self.hop + at % self.len];
            let weight = self.weight(at % self.len);
            *sum += weight * value.re;
            *squares += weight * weight;
        }
        sums.iter().map(|[sum, squares]| sum / squares).collect()
    }

    fn weight(self, at: usize) -> f64 {
        0.54 - 0.46 * (TAU * at as f64 / self.len as f64).cos()
    }

    fn spectra(self, samples: &[f32]) -> Vec<Complex64> {
        let frames = samples.windows(self.len).step_by(self.hop).flat_map(|it| it.iter().zip(0..));
        transformed(frames.map(|(&x, at)| (f64::from(x) * self.weight(at)).into()), self.len)
    }
}

/// A polyphase filter bank.
#[derive(Clone, Copy)]
pub struct Bank {
    pub taps: usize,
    pub channels: usize,
}

impl Bank {
    /// A low-pass filter that is one channel wide.
    pub fn prototype(self) -> Vec<f32> {
        let (taps, channels) = (self.taps as f64, self.channels as f64);
        let angle = |at: usize| PI * ((at as f64 + 0.5) / channels - taps / 2.0);
        (0..self.taps * self.channels).map(angle).map(|x| (x.sin() / x) as f32).collect()
    }

    /// A spectrum for each step of `channels` samples that the prototype fits in.
    pub fn spectra(self, samples: &[Complex64]) -> Vec<Complex64> {
        let prototype = self.prototype();
        let folded = |at: usize| {
            let weights = prototype[at % self.channels..].iter().step_by(self.channels);
            let terms = samples[at..].iter().step_by(self.channels).zip(weights);
            terms.map(|(sample, &weight)| sample * f64::from(weight)).sum()
        };
        let len = samples.len() - (self.taps - 1) * self.channels;
        transformed((0..len).map(folded), self.channels)
    }
}

/// The forward transform of each `len` values.
pub fn transformed(values: impl IntoIterator<Item = Complex64>, len: usize) -> Vec<Complex64> {
    let mut spectra = Vec::from_iter(values);
    FftPlannerScalar::new().plan_fft_forward(len).process(&mut spectra);
    spectra
}
