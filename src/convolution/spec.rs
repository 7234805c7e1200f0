//! The options of a convolution, and the programs that compute it.
//!
//! With a matrix of filters, the data has an axis of channels before the caller's axes.

use std::cmp::Ordering;
use std::ops::Range;

use super::ConvolutionMode;
use super::lengths::Lengths;
use super::pairing::{Pairing, Rules, framed};
use crate::Device;
use crate::array::{Array, Direction, checked_axes};
use crate::error::{Error, ErrorKind, Result};
use crate::plan::Format;
use crate::plan::ir::request::{Along, Unary, Verb};
use crate::program::{Builder, Content, End, Indexing, Options, Program, peak_memory};

/// The name of the buffer that holds the filters' spectra.
pub(super) const SPECTRA: &str = "spectra";

#[derive(Clone, Debug)]
pub(crate) struct Spec {
    pub(super) options: Options,
    pub(super) format: Format,
    pub(super) signal: Vec<usize>,
    pub(super) filter: Vec<usize>,
    pub(super) axes: Option<Vec<usize>>,
    pub(super) mode: ConvolutionMode,
    pub(super) correlates: bool,
    pub(super) is_tight: bool,
    /// Its outputs and inputs. Without one, each filter is an output of the only input.
    pub(super) matrix: Option<[usize; 2]>,
}

impl Spec {
    /// The programs for the results and for the spectra of so many filters.
    pub(crate) fn programs(&self, filters: usize) -> Result<Vec<Program>> {
        let channels @ [outputs, _] = self.channels(filters)?;
        Ok(vec![self.results_program(channels, 0..outputs)?, self.filter_program()?])
    }

    /// The outputs that each program for the results gives. That is all of them, unless those of a
    /// bank need more scratch than is allowed. The parts are equally long, so as to share kernels.
    pub(super) fn parts(&self, device: &Device, filters: usize) -> Result<Vec<Range<usize>>> {
        let channels @ [outputs, _] = self.channels(filters)?;
        let mut len = outputs;
        while len > 1 && self.matrix.is_none() {
            match peak_memory(device, [(&self.results_program(channels, 0..len)?, 1)]) {
                Err(error) if error.kind() == ErrorKind::OutOfMemory => len = len.div_ceil(2),
                _ => break,
            }
        }
        let starts = (0..outputs).step_by(len).map(|start| start.min(outputs - len));
        Ok(starts.map(|start| start..start + len).collect())
    }

    /// It writes a `part` of the outputs, and is given the spectra of that part's filters.
    pub(super) fn results_program(
        &self,
        [outputs, inputs]: [usize; 2],
        part: Range<usize>,
    ) -> Result<Program> {
        let (pairings, spectra) = (self.squeezed(&self.pairings()?), self.filter_program()?.output);
        let has_channels = [outputs, inputs] != [1, 1];
        let first_axis = usize::from(has_channels);

        let end = |name, channels, shape: &[usize], indexing: fn(&Pairing) -> Indexing| {
            let shape = [&[channels][..first_axis], shape].concat();
            let indexings = [Indexing::Direct].into_iter().take(first_axis);
            let indexings = indexings.chain(pairings.iter().map(indexing)).collect();
            End::new(name, self.format, &shape, None).map(|end| End { indexings, ..end })
        };
        let name = if inputs > 1 {
            "the signal, with a channel for each input of the matrix,"
        } else {
            "the signal"
        };
        let results = Vec::from_iter(pairings.iter().map(|pairing| pairing.results));
        let signal = end(name, inputs, &self.squeezed(&self.signal), |pairing| pairing.signal)?;
        let mut output = end("the output", outputs, &results, |pairing| pairing.output)?;
        if part.len() < outputs {
            output.indexings[0] = framed(part.len(), 1, outputs, part.start as i64);
        }
        let cropped = transforms(&pairings, first_axis);

        let mut builder = Builder::new(self.options, signal)?;
        builder.transform(Direction::Forward, self.is_real(&cropped), uncropped(&cropped))?;
        let (format, spectrum) = (spectra.format, &spectra.array.shape);
        let slot = if has_channels {
            let shape = [&[inputs][..], spectrum].concat();
            builder.sum_along((0, part.len()), format.is_complex, &shape, Content::Later)?.named()
        } else {
            let given = builder.shared(format, spectrum, Content::Later);
            builder.with(Verb::Multiply, &given, false)?;
            given.named()
        };
        slot.into_iter().for_each(|slot| builder.values.name(SPECTRA, slot));
        builder.transform(Direction::Inverse, self.is_real(&cropped), cropped)?;
        builder.finish(output)
    }

    /// The spectra are scaled so that the inverse needs no scaling.
    pub(super) fn filter_program(&self) -> Result<Program> {
        let (pairings, shape) = (self.squeezed(&self.pairings()?), self.squeezed(&self.filter));
        let (axes, is_reversed) =
            (uncropped(&transforms(&pairings, 0)), self.rules().reverses_filter());
        let indexings = pairings.iter().map(|pairing| pairing.filter).collect();
        let input = End { indexings, ..End::new("the filter", self.format, &shape, None)? };
        // It runs too seldom to be worth measuring.
        let mut builder = Builder::new(Options { measures: false, ..self.options }, input)?;
        if is_reversed {
            builder.unary(Unary::Conjugate);
        }
        builder.transform(Direction::Forward, self.is_real(&axes), axes.clone())?;
        if self.correlates && !is_reversed {
            builder.unary(Unary::Conjugate);
        }
        builder.gain(axes.iter().map(|along| along.len as f64).product::<f64>().recip());
        let shape = &builder.axes().shape;
        let spectra = End::new("the spectrum", self.options.precision.complex(), shape, None)?;
        let indexings = shape.iter().map(|&len| Indexing::of_len(len, 1)).collect();
        builder.finish(End { indexings, ..spectra })
    }

    /// Leaves out the outer axes of one element, since the kernels take arguments for each axis.
    fn squeezed<T: Clone>(&self, of_each_axis: &[T]) -> Vec<T> {
        let last = self.signal.len() - 1;
        let kept =
            (0..=last).filter(|&axis| axis == last || self.signal[axis].max(self.filter[axis]) > 1);
        kept.map(|axis| of_each_axis[axis].clone()).collect()
    }

    /// Of one signal's result with one filter.
    pub(super) fn output_shape(&self) -> Result<Vec<usize>> {
        Ok(self.pairings()?.iter().map(|pairing| pairing.results).collect())
    }

    fn is_real(&self, transforms: &[Along]) -> bool {
        !self.format.is_complex && !transforms.is_empty()
    }

    /// The outputs and the inputs of a plan with so many filters.
    pub(super) fn channels(&self, filters: usize) -> Result<[usize; 2]> {
        match self.matrix {
            Some([outputs, inputs]) if outputs.min(inputs) == 0 => Err(Error::invalid(format!(
                "a matrix of filters needs an output and an input, but this one is {outputs} x {inputs}"
            ))),
            matrix => Ok(matrix.unwrap_or([filters.max(1), 1])),
        }
    }

    fn rules(&self) -> Rules {
        let is_listed = |axis| self.axes.as_ref().is_none_or(|axes| axes.contains(&axis));
        let convolved =
            (0..self.filter.len()).filter(|&axis| self.filter[axis] > 1 && is_listed(axis));
        let lengths = match convolved.count() {
            _ if self.is_tight => Lengths::Tight,
            0 | 1 => Lengths::Coarse,
            _ => Lengths::Fine,
        };
        Rules { mode: self.mode, correlates: self.correlates, lengths }
    }

    /// How each axis is convolved. Fails unless the signal's and the filter's shapes go together.
    fn pairings(&self) -> Result<Vec<Pairing>> {
        let Self { signal, filter, mode, .. } = self;
        Array::new("the signal", signal, None)?;
        Array::new("the filter", filter, None)?;
        let refuse = |rule: &str| {
            Err(Error::invalid(format!(
                "{rule}, but the signal's shape is {signal:?} and the filter's {filter:?}"
            )))
        };
        if signal.len() != filter.len() {
            return refuse("both need the same number of axes");
        }
        let listed = checked_axes(self.axes.as_deref(), signal.len())?;
        let pairs = || signal.iter().copied().zip(filter.iter().copied());
        if pairs()
            .enumerate()
            .any(|(axis, (n, m))| !listed.contains(&axis) && n != m && n.min(m) > 1)
        {
            return refuse(
                "an axis that is not convolved along needs equal lengths, or a length of 1",
            );
        }
        let has = |order| pairs().any(|(n, m)| n.min(m) > 1 && n.cmp(&m) == order);
        if *mode == ConvolutionMode::Valid && has(Ordering::Less) && has(Ordering::Greater) {
            return refuse("in valid mode one of the two must be the larger along every axis");
        }
        if *mode == ConvolutionMode::Circular
            && listed.iter().any(|&axis| filter[axis] > signal[axis])
        {
            return refuse("a circular convolution's filter can be no larger than its signal");
        }
        let is_convolved = |axis: usize| filter[axis] > 1 && listed.contains(&axis);
        // The last of them is transformed first, when no other has padding yet.
        let last = (0..signal.len()).rfind(|&axis| is_convolved(axis));
        let pairing = |(axis, (n, m))| match is_convolved(axis) {
            true => Pairing::convolved(n, m, self.rules(), Some(axis) != last),
            false => Ok(Pairing::product(n, m, axis + 1 == signal.len())),
        };
        pairs().enumerate().map(pairing).collect()
    }
}

/// The inverse transforms, for data in which the first pairing has this axis.
fn transforms(pairings: &[Pairing], first_axis: usize) -> Vec<Along> {
    let along = |(axis, pairing): (usize, &Pairing)| {
        pairing
            .transform
            .clone()
            .map(|(len, kept)| Along { keep: Some(kept), ..Along::new(axis, len) })
    };
    (first_axis..).zip(pairings).filter_map(along).collect()
}

fn uncropped(transforms: &[Along]) -> Vec<Along> {
    transforms.iter().map(|along| Along::new(along.axis, along.len)).collect()
}
