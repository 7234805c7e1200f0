//! A checked description of a convolution, and the requests that compute it.
//!
//! A request's axes are the caller's, with an axis of frames before each that goes by overlap-save.

use super::ConvolutionMode;
use super::axis::{Axis, Method};
use crate::error::{Error, Result};
use crate::fft::layout::Array;
use crate::fft::spec::checked_axes;
use crate::plan::request::{
    Access, Along, Operation, Pointwise, Precision, Request, Unary, Verb, Window,
};
use crate::plan::{Format, Number};

#[derive(Clone, Debug, Default)]
pub(super) struct Options {
    pub(super) signal: Vec<usize>,
    pub(super) filter: Vec<usize>,
    pub(super) axes: Option<Vec<usize>>,
    pub(super) mode: ConvolutionMode,
    pub(super) correlates: bool,
    pub(super) scratch_limit: Option<usize>,
}

#[derive(Debug)]
pub(super) struct Spec {
    pub(super) options: Options,
    format: Format,
    pub(super) signal: Array,
    pub(super) filter: Array,
    pub(super) output: Array,
    /// Each with its number among a request's axes.
    axes: Vec<(usize, Axis)>,
    /// One item of the signal, with its frames.
    framed_shape: Vec<usize>,
}

fn unary(unary: Unary) -> Operation {
    Operation::Pointwise(Pointwise::Unary(unary))
}

const MULTIPLY: Operation = Operation::Pointwise(Pointwise::With(Verb::Multiply, 0));

impl Spec {
    pub(super) fn new(options: &Options, format: Format) -> Result<Self> {
        let signal = Array::new("the signal", options.signal.clone(), None)?;
        let filter = Array::new("the filter", options.filter.clone(), None)?;
        let (mut axes, mut framed_shape) = (Vec::new(), Vec::new());
        for axis in checked_methods(options)? {
            match axis.method {
                Method::Frames { len, hop } => {
                    framed_shape.extend([axis.wanted.len().div_ceil(hop), len]);
                }
                Method::Whole(_) => framed_shape.push(axis.signal),
                Method::Product => framed_shape.push(axis.wanted.len()),
            }
            axes.push((framed_shape.len() - 1, axis));
        }
        let output_shape = axes.iter().map(|(_, axis)| axis.wanted.len()).collect();
        let output = Array::new("the output", output_shape, None)?;
        let spec =
            Self { options: options.clone(), format, signal, filter, output, axes, framed_shape };
        Array::new("the padded signal", spec.padded(spec.framed_shape.clone()), None)?;
        Ok(spec)
    }

    /// The spectra of filters, scaled by the run's first two scalars.
    pub(super) fn filter_request(&self) -> Request {
        let (shape, is_circular) =
            (self.filter_shape(), self.options.mode == ConvolutionMode::Circular);
        let (mut input, mut operations) = (Access::dense(self.format, &shape), self.forward());
        if self.options.correlates && is_circular {
            operations.push(unary(Unary::Conjugate));
        } else if self.options.correlates {
            input.reversed = self.transforms().map(|along| along.axis).collect();
            operations.insert(0, unary(Unary::Conjugate));
        }
        operations.push(unary(Unary::Gain(0)));
        Request::new(self.precision(), shape.clone(), input, operations, self.spectra(shape))
    }

    /// What the filters' spectra are scaled by, so that the inverse needs no scaling.
    pub(super) fn scale(&self) -> f64 {
        self.transforms().map(|along| along.len as f64).product::<f64>().recip()
    }

    /// Signals convolved with the one filter whose spectrum is the operand.
    pub(super) fn one_filter_request(&self) -> Request {
        let operations = [self.forward(), vec![MULTIPLY], self.inverse()].concat();
        let operands = vec![Access { distance: 0, ..self.spectra(self.filter_shape()) }];
        let (shape, input) = (self.framed_shape.clone(), self.signal_access());
        Request {
            operands,
            ..Request::new(self.precision(), shape, input, operations, self.output_access())
        }
    }

    /// A signal's spectrum, and then the filters' spectra convolved with that as their operand.
    pub(super) fn many_filters_requests(&self) -> [Request; 2] {
        let (precision, shape) = (self.precision(), &self.framed_shape);
        let spectrum = self.spectra(shape.clone());
        let operands = vec![Access { distance: 0, ..spectrum.clone() }];
        let (filters, operations) =
            (self.spectra(self.filter_shape()), [vec![MULTIPLY], self.inverse()].concat());
        let spectrum_shape = self.spectrum_shape(shape.clone());
        let products =
            Request::new(precision, spectrum_shape, filters, operations, self.output_access());
        [
            Request::new(precision, shape.clone(), self.signal_access(), self.forward(), spectrum),
            Request { operands, ..products },
        ]
    }

    pub(super) fn filter_spectrum_bytes(&self) -> usize {
        self.spectra(self.filter_shape()).distance.saturating_mul(self.precision().point_bytes())
    }

    pub(super) fn signal_spectrum_bytes(&self) -> usize {
        self.spectra(self.framed_shape.clone())
            .distance
            .saturating_mul(self.precision().point_bytes())
    }

    fn precision(&self) -> Precision {
        if self.format.number == Number::F64 { Precision::Double } else { Precision::Single }
    }

    fn transforms(&self) -> impl Iterator<Item = Along> {
        self.axes.iter().filter_map(|(number, axis)| Some(Along::new(*number, axis.len()?)))
    }

    fn forward(&self) -> Vec<Operation> {
        let mut axes: Vec<Along> = self.transforms().collect();
        let halved = axes.pop_if(|_| !self.format.is_complex).map(Operation::ToHalfSpectrum);
        halved.into_iter().chain([Operation::Forward(axes)]).collect()
    }

    fn inverse(&self) -> Vec<Operation> {
        let cropped = |(number, axis): &(usize, Axis)| {
            let keep = match axis.method {
                Method::Frames { hop, .. } => axis.filter - 1..axis.filter - 1 + hop,
                _ => axis.wanted.clone(),
            };
            Some(Along { keep: Some(keep), ..Along::new(*number, axis.len()?) })
        };
        let mut axes: Vec<Along> = self.axes.iter().filter_map(cropped).collect();
        let halved = axes.pop_if(|_| !self.format.is_complex).map(Operation::FromHalfSpectrum);
        std::iter::once(Operation::Inverse(axes)).chain(halved).collect()
    }

    fn filter_shape(&self) -> Vec<usize> {
        let mut shape = vec![1; self.framed_shape.len()];
        self.axes.iter().for_each(|(number, axis)| shape[*number] = axis.filter);
        shape
    }

    fn padded(&self, mut shape: Vec<usize>) -> Vec<usize> {
        self.transforms().for_each(|along| shape[along.axis] = along.len);
        shape
    }

    fn spectrum_shape(&self, shape: Vec<usize>) -> Vec<usize> {
        let mut shape = self.padded(shape);
        if let Some(halved) = self.transforms().last().filter(|_| !self.format.is_complex) {
            shape[halved.axis] = halved.len / 2 + 1;
        }
        shape
    }

    /// The spectra of items of `shape`. Along an axis of length 1 they serve every index.
    fn spectra(&self, shape: Vec<usize>) -> Access {
        let shape = self.spectrum_shape(shape);
        let mut access = Access::dense(self.precision().complex(), &shape);
        let strides = access.strides.iter_mut().zip(&shape);
        strides.filter(|(_, len)| **len == 1).for_each(|(stride, _)| *stride = 0);
        access
    }

    fn signal_access(&self) -> Access {
        self.framed(&self.signal, |axis| axis.wanted.start as i64 - (axis.filter as i64 - 1))
    }

    fn output_access(&self) -> Access {
        self.framed(&self.output, |_| 0)
    }

    /// `array` seen through its frames, the first of which begins at index `start`.
    fn framed(&self, array: &Array, start: impl Fn(&Axis) -> i64) -> Access {
        let rank = self.framed_shape.len();
        let mut access = Access::strided(self.format, vec![0; rank], array.len());
        let placed = array.shape.iter().zip(&array.layout.strides);
        for ((number, axis), (&len, &stride)) in self.axes.iter().zip(placed) {
            // A signal of length 1 serves every index of the filter.
            access.strides[*number] = if len > 1 { stride } else { 0 };
            if let Method::Frames { hop, .. } = axis.method {
                let mut weights = vec![0; rank];
                (weights[number - 1], weights[*number]) = (hop, 1);
                access.strides[number - 1] = hop * stride;
                access.offset += start(axis) * stride as i64;
                access.windows.push(Window { offset: start(axis), weights, len });
            }
        }
        access
    }
}

fn checked_methods(options: &Options) -> Result<Vec<Axis>> {
    let Options { signal, filter, mode, .. } = options;
    let refuse = |rule: &str| {
        Err(Error::invalid(format!(
            "{rule}, but the signal's shape is {signal:?} and the filter's {filter:?}"
        )))
    };
    if signal.len() != filter.len() {
        return refuse("both need the same number of axes");
    }
    let listed = checked_axes(options.axes.as_deref(), signal.len())?;
    let pairs = || signal.iter().copied().zip(filter.iter().copied());
    if pairs().enumerate().any(|(axis, (n, m))| !listed.contains(&axis) && n != m && n.min(m) > 1) {
        return refuse("an axis that is not convolved along needs equal lengths, or a length of 1");
    }
    let has = |order| pairs().any(|(n, m)| n.min(m) > 1 && n.cmp(&m) == order);
    if *mode == ConvolutionMode::Valid
        && has(std::cmp::Ordering::Less)
        && has(std::cmp::Ordering::Greater)
    {
        return refuse("in valid mode one of the two must be the larger along every axis");
    }
    if *mode == ConvolutionMode::Circular && listed.iter().any(|&axis| filter[axis] > signal[axis])
    {
        return refuse("a circular convolution's filter can be no larger than its signal");
    }
    let axis = |(axis, (n, m))| Axis::new(n, m, listed.contains(&axis).then_some(*mode));
    pairs().enumerate().map(axis).collect()
}
