//! The steps along axes.

use std::ops::Range;

use super::PipelineBuilder;
use crate::array::Direction::{Forward, Inverse};
use crate::pipeline::step::Step;
use crate::{DctKind, Scalar, Window};

/// Steps along axes.
impl<T: Scalar> PipelineBuilder<T> {
    /// Chooses the axes for the windows, transforms, resampling and shift that follow. The default
    /// is all axes.
    pub fn axes(self, axes: impl AsRef<[usize]>) -> Self {
        self.step("axes", Step::Axes(axes.as_ref().to_vec()))
    }

    /// The lengths of the transforms that follow, one for each of the [`axes`](Self::axes), as
    /// NumPy's `s`. A shorter axis is padded at its end with zeros, which are never read from memory,
    /// and a longer one loses its end. To resample, see [`resample_spectrum`](Self::resample_spectrum).
    #[doc(alias = "pad")]
    pub fn lengths(self, lengths: impl AsRef<[usize]>) -> Self {
        self.step("lengths", Step::Lengths(lengths.as_ref().to_vec()))
    }

    /// Multiplies by a window along each of the axes.
    pub fn window(self, window: Window) -> Self {
        self.step("window", Step::Window(window))
    }

    /// The forward transform. Of real data it gives the whole spectrum.
    pub fn forward(self) -> Self {
        self.step("forward", Step::Transform { direction: Forward, is_real: false })
    }

    /// The inverse transform.
    pub fn inverse(self) -> Self {
        self.step("inverse", Step::Transform { direction: Inverse, is_real: false })
    }

    /// From real data to its half spectrum, which has n / 2 + 1 points on the last of the axes.
    pub fn forward_real(self) -> Self {
        self.step("forward_real", Step::Transform { direction: Forward, is_real: true })
    }

    /// From a half spectrum to real data. Its m points give 2 (m - 1) samples, unless they came from
    /// an odd number, or [`lengths`](Self::lengths) says otherwise.
    pub fn inverse_real(self) -> Self {
        self.step("inverse_real", Step::Transform { direction: Inverse, is_real: true })
    }

    /// A cosine or sine transform of real data, as [`Dct::forward`](crate::Dct::forward).
    pub fn forward_dct(self, kind: DctKind) -> Self {
        self.step("forward_dct", Step::Cosine(Forward, kind))
    }

    /// Undoes [`forward_dct`](Self::forward_dct) of the same kind.
    pub fn inverse_dct(self, kind: DctKind) -> Self {
        self.step("inverse_dct", Step::Cosine(Inverse, kind))
    }

    /// Turns a spectrum into that of the same signal at other numbers of samples, one for each of
    /// the [`axes`](Self::axes). It drops the highest frequencies, or adds zeros there. Between a
    /// forward and an inverse transform, real or complex, this is `scipy.signal.resample`.
    ///
    /// ```
    /// use clspectra::{Device, Pipeline};
    ///
    /// let spectrum = Pipeline::<f32>::builder([4]).input::<f32>().forward_real();
    /// let doubling = spectrum.resample_spectrum([8]).inverse_real().output::<i8>();
    /// let mut doubled = [0_i8; 8];
    /// doubling.build(&Device::best()?)?.run_host(&[0.0_f32, 100.0, 0.0, -100.0], &mut doubled)?;
    /// assert_eq!(doubled, [0, 71, 100, 71, 0, -71, -100, -71]);
    /// # Ok::<(), clspectra::Error>(())
    /// ```
    pub fn resample_spectrum(self, samples: impl AsRef<[usize]>) -> Self {
        self.step("resample_spectrum", Step::Resample(samples.as_ref().to_vec()))
    }

    /// Moves frequency 0 to the middle of the axes, as `fftshift`, but leaves a halved axis alone.
    /// It is free unless a later step depends on the order along those axes.
    pub fn shift(self) -> Self {
        self.step("shift", Step::Shift)
    }

    /// Keeps only these elements along `axis`.
    #[doc(alias = "slice")]
    pub fn crop(self, axis: usize, kept: Range<usize>) -> Self {
        self.step("crop", Step::Crop(axis, kept))
    }

    /// Puts a [saved](Self::save) array after the data along `axis`. Their other axes must agree.
    #[doc(alias = "concatenate", alias = "stack")]
    pub fn append(self, axis: usize, name: &str) -> Self {
        self.step("append", Step::Append(axis, name.to_owned()))
    }

    /// Replaces the n elements along `axis` by their product with a matrix, which has a row of n
    /// weights for each result. The zeros at both ends of a row cost nothing, so narrow bands, such
    /// as those of the mel scale, are cheap.
    #[doc(alias = "mel", alias = "bands")]
    pub fn multiply_matrix<R: AsRef<[f64]>>(self, axis: usize, rows: impl AsRef<[R]>) -> Self {
        let rows = rows.as_ref().iter().map(|row| row.as_ref().to_vec());
        self.step("multiply_matrix", Step::Matrix(axis, rows.collect()))
    }

    /// Replaces the channels x along `axis` by two axes, which hold `x[i] * conj(x[j])`. With
    /// [`mean_every`](Self::mean_every) straight after it, this gives cross spectra, and the
    /// products are never stored.
    #[doc(alias = "correlator", alias = "csd")]
    pub fn cross_products(self, axis: usize) -> Self {
        self.step("cross_products", Step::CrossProducts(axis))
    }
}
