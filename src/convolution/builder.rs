//! Options of convolutions.

use std::marker::PhantomData;

use super::spec::Spec;
use super::{Convolution, Convolvable};
use crate::error::Result;
use crate::program::peak_memory;
use crate::{Device, View};

/// Which results a convolution gives, for a signal of n elements and a filter of m along an axis.
/// The first three are SciPy's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ConvolutionMode {
    /// All n + m - 1 results. The signal is taken to be zero beyond its ends.
    #[default]
    Full,
    /// The n results in the middle of the full ones, starting at index (m - 1) / 2.
    Same,
    /// The |n - m| + 1 results that depend on no zeros beyond the ends. Either the signal or the
    /// filter must be at least as long as the other on every axis.
    Valid,
    /// The n results of a signal that wraps around, with the filter's origin at its first element.
    /// The filter must be no larger than the signal.
    Circular,
}

/// Options for a [`Convolution`].
#[derive(Clone, Debug)]
#[must_use]
pub struct ConvolutionBuilder<E> {
    pub(crate) spec: Spec,
    pub(super) element: PhantomData<E>,
}

impl<E: Convolvable> ConvolutionBuilder<E> {
    /// Which results to give. The default is [`ConvolutionMode::Full`].
    pub fn mode(mut self, mode: ConvolutionMode) -> Self {
        self.spec.mode = mode;
        self
    }

    /// The axes to convolve along; the default is all. Along the others, the signal and the filter
    /// have the same length, or one of them has length 1 and is repeated.
    pub fn axes(mut self, axes: impl AsRef<[usize]>) -> Self {
        self.spec.axes = Some(axes.as_ref().to_vec());
        self
    }

    /// Correlates, as `scipy.signal.correlate`: the filter is reversed and conjugated. A circular
    /// correlation has lag 0 first.
    pub fn correlate(mut self) -> Self {
        self.spec.correlates = true;
        self
    }

    /// Convolves across channels, with a matrix of `outputs` x `inputs` filters. Each signal is then
    /// `inputs` arrays, one after another, and gives `outputs` of them: output i is the sum over j
    /// of input j convolved with filter (i, j). The filters lie row by row.
    ///
    /// ```
    /// use clspectra::{Convolution, Device};
    ///
    /// let device = Device::best()?;
    /// let filters = device.upload(&[1.0, 0.0, 0.0, 10.0])?;
    /// let beam = Convolution::<f32>::builder([2], [2]).matrix(1, 2).build(&device, &filters)?;
    /// let mut output = [0.0; 3];
    /// beam.run_host(&[1.0, 2.0, 3.0, 4.0], &mut output)?;
    /// assert_eq!(output.map(f32::round), [1.0, 32.0, 40.0]);
    /// # Ok::<(), clspectra::Error>(())
    /// ```
    pub fn matrix(mut self, outputs: usize, inputs: usize) -> Self {
        self.spec.matrix = Some([outputs, inputs]);
        self
    }

    /// Pads as little as is fast for this signal's shape, and a circular signal not at all. By
    /// default there are only a few transform lengths, so that most new shapes compile nothing.
    pub fn tight(mut self) -> Self {
        self.spec.is_tight = true;
        self
    }

    /// As [`FftBuilder::scratch_limit`](crate::FftBuilder::scratch_limit).
    pub fn scratch_limit(mut self, bytes: usize) -> Self {
        self.spec.options.scratch_limit = Some(bytes);
        self
    }

    /// As [`FftBuilder::measure`](crate::FftBuilder::measure). Each number of filters is measured
    /// separately.
    pub fn measure(mut self) -> Self {
        self.spec.options.measures = true;
        self
    }

    /// As [`FftBuilder::check`](crate::FftBuilder::check).
    pub fn check(&self) -> Result<()> {
        self.spec.programs(1).map(drop)
    }

    /// The shape of one signal's result with one filter. It needs no device.
    pub fn output_shape(&self) -> Result<Vec<usize>> {
        self.spec.output_shape()
    }

    /// The bytes of spectra, tables and scratch that a plan of so many `filters` would take for a
    /// call on `items` signals. A [`matrix`](Self::matrix) has its own number of filters. This
    /// allocates nothing.
    pub fn peak_memory(&self, device: &Device, items: usize, filters: usize) -> Result<usize> {
        let (spec, transform) = (&self.spec, self.spec.filter_program()?);
        let channels @ [outputs, inputs] = spec.channels(filters)?;
        let convolve = spec.results_program(channels, spec.parts(device, filters)?.remove(0))?;
        let filters = outputs.saturating_mul(inputs);
        let working = peak_memory(device, [(&convolve, items), (&transform, filters)])?;
        Ok(working.saturating_add(transform.output.bytes_of(filters)))
    }

    /// Plans the convolution and computes the spectra of `filters`, which holds one filter or more.
    pub fn build<'a>(
        &self,
        device: &Device,
        filters: impl Into<View<'a, E>>,
    ) -> Result<Convolution<E>> {
        Convolution::new(device, &self.spec, filters.into())
    }
}
