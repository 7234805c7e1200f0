//! The first transform on a device and driver is compared with the host's, so that a compiler that
//! gets our kernels wrong causes an error and not wrong numbers.
//!
//! Compiling is the slow part, so the trial runs the caller's own kernels wherever it can.

#[cfg(test)]
mod tests;

use std::sync::Mutex;

use rustfft::FftPlannerScalar;

use super::{Bindings, Executable, Span};
use crate::error::{Error, ErrorKind, Result};
use crate::plan::request::{Access, Along, Operation, Pointwise, Precision, Request, Unary};
use crate::runtime::lock;
use crate::{Complex64, Device, Scalar};

/// A longer trial would take more time than compiling a short one.
const MOST_ELEMENTS: usize = 1 << 22;
/// Shorter transforms stay in one work-item, and say too little about the device to be remembered.
const LEAST_TELLING_POINTS: usize = 64;
const STANDARD_LEN: usize = 256;
/// The error allowed, in epsilons. Sound results stay below 10.
const TOLERANCE: f64 = 64.0;
/// Leaves the scaling of plain transforms without effect.
const UNIT_GAINS: [f64; 4] = [1.0; 4];

/// Fails if this device has given a wrong result in its trial, which is run now if need be.
pub(super) fn ensure_passed(device: &Device, request: &Request, own: &Executable) -> Result<()> {
    let (version, portable) = (env!("CARGO_PKG_VERSION"), device.limits().portable);
    let record = format!("first transform, version {version}, portable {portable}");
    let recall = || -> Option<Result<()>> { device.load_record(&record).map(|_| Ok(())) };
    let verdict = device.memo(record.clone(), || Ok(Mutex::new(recall())))?;
    let mut verdict = lock(&verdict);
    if let Some(known) = &*verdict {
        return known.clone();
    }
    let (error, is_telling) = match Trial::of(request).map(|trial| trial.run(device, own)) {
        Some(Ok(outcome)) => outcome,
        // Such as for want of memory. A fault of the device will show again.
        Some(Err(_)) | None => standard_trial(device)?,
    };
    if error.is_nan() || error > TOLERANCE {
        return verdict.insert(Err(wrong_result(device))).clone();
    }
    if is_telling {
        device.store_record(&record, b"passed");
        *verdict = Some(Ok(()));
    }
    Ok(())
}

fn wrong_result(device: &Device) -> Error {
    let message = format!(
        "{} computed a trial transform wrongly: update its driver or choose another device, and \
         please report what `clspectra check` prints",
        device.info()
    );
    Error::new(ErrorKind::DeviceFailed, message)
}

fn standard_request(operation: Operation) -> Request {
    let access = Access::dense(Precision::Single.complex(), &[STANDARD_LEN]);
    Request::new(Precision::Single, vec![STANDARD_LEN], access.clone(), vec![operation], access)
}

fn standard_trial(device: &Device) -> Result<(f64, bool)> {
    let request = standard_request(Operation::Forward(vec![Along::new(0, STANDARD_LEN)]));
    let (signal_shape, axes) = (request.shape.clone(), vec![0]);
    let trial = Trial { request: &request, signal_shape, axes, halved: None, is_inverse: false };
    trial.run(device, &Executable::fit(device, &request, &mut false)?)
}

/// One item of a plain transform. Its signal is a product of one line of noise for each axis, and
/// so its spectrum is the product of their spectra, which the host finds at little cost.
struct Trial<'a> {
    request: &'a Request,
    signal_shape: Vec<usize>,
    axes: Vec<usize>,
    halved: Option<usize>,
    is_inverse: bool,
}

impl<'a> Trial<'a> {
    /// None unless the request is a transform of modest size and nothing more.
    fn of(request: &'a Request) -> Option<Self> {
        let Request { precision, shape, input, output, operations, in_place, .. } = request.clone();
        let is_gain = |operation: &&Operation| {
            matches!(operation, Operation::Pointwise(Pointwise::Unary(Unary::Gain(0 | 2))))
        };
        let transforms: Vec<_> = request.operations.iter().filter(|o| !is_gain(o)).collect();
        let (others, halved, is_inverse) = match transforms[..] {
            [Operation::Forward(axes)] => (axes, None, false),
            [Operation::ToHalfSpectrum(last), Operation::Forward(axes)] => {
                (axes, Some(last), false)
            }
            [Operation::Inverse(axes), Operation::FromHalfSpectrum(last)] => {
                (axes, Some(last), true)
            }
            _ => return None,
        };
        let mut signal_shape = shape.clone();
        if let Some(last) = halved.filter(|last| is_inverse && shape[last.axis] == last.len / 2 + 1)
        {
            signal_shape[last.axis] = last.len;
        }
        let all = || others.iter().chain(halved);
        let is_whole = |along: &Along| *along == Along::new(along.axis, signal_shape[along.axis]);
        let plain =
            Request { in_place, ..Request::new(precision, shape, input, operations, output) };
        if *request != plain || !all().all(is_whole) {
            return None;
        }
        let axes = all().map(|along| along.axis).collect();
        let halved = halved.map(|last| last.axis);
        let trial = Self { request, signal_shape, axes, halved, is_inverse };
        trial.has_plain_sides().then_some(trial)
    }

    /// Where the signal and the spectrum lie.
    fn sides(&self) -> [&'a Access; 2] {
        let Request { input, output, .. } = self.request;
        if self.is_inverse { [output, input] } else { [input, output] }
    }

    /// Whether both are row-major, with or without gaps, and in the precision of the arithmetic.
    fn has_plain_sides(&self) -> bool {
        let (real, complex) = (self.request.precision.real(), self.request.precision.complex());
        let formats = [if self.halved.is_some() { real } else { complex }, complex];
        let mut spectrum_shape = self.signal_shape.clone();
        self.halved
            .into_iter()
            .for_each(|axis| spectrum_shape[axis] = spectrum_shape[axis] / 2 + 1);
        let shapes = [&self.signal_shape, &spectrum_shape];
        if *shapes[usize::from(self.is_inverse)] != self.request.shape {
            return false;
        }
        self.sides().into_iter().zip(formats).zip(shapes).all(|((access, format), shape)| {
            let mut inner_first =
                shape.iter().zip(&access.strides).rev().filter(|(len, _)| **len > 1);
            let extent = inner_first.try_fold(1, |inner: usize, (&len, &stride)| {
                (stride >= inner).then(|| stride.saturating_mul(len))
            });
            *access == Access::strided(format, access.strides.clone(), access.distance)
                && extent.is_some_and(|extent| extent <= MOST_ELEMENTS)
        })
    }

    /// The relative L2 error in epsilons, and whether a small one vouches for the device.
    fn run(&self, device: &Device, executable: &Executable) -> Result<(f64, bool)> {
        let points: usize = self.axes.iter().map(|&axis| self.signal_shape[axis]).product();
        let [signal, spectrum] = self.lines();
        let (input, expected, scale) = if self.is_inverse {
            (spectrum, signal, points as f64)
        } else {
            (signal, spectrum, 1.0)
        };
        let arrays = [
            Product { lines: input, access: &self.request.input, scale: 1.0 },
            Product { lines: expected, access: &self.request.output, scale },
        ];
        let error = match self.request.precision {
            Precision::Single => {
                self.error::<f32>(device, executable, &arrays)? / f64::from(f32::EPSILON)
            }
            Precision::Double => self.error::<f64>(device, executable, &arrays)? / f64::EPSILON,
        };
        log::debug!("the trial transform of {:?} erred by {error:.1} epsilons", self.signal_shape);
        Ok((error, points >= LEAST_TELLING_POINTS))
    }

    /// The factors of the signal and of its spectrum.
    fn lines(&self) -> [Vec<Vec<Complex64>>; 2] {
        let mut state = 1_u64;
        let mut noise = || {
            state = state.wrapping_mul(0x9e37_79b9_7f4a_7c15).wrapping_add(1);
            (state >> 11) as f64 / (1_u64 << 53) as f64 - 0.5
        };
        let mut sample =
            || Complex64::new(noise(), if self.halved.is_some() { 0.0 } else { noise() });
        // Many factors below 1 would underflow.
        let line = |&len: &usize| {
            (0..len).map(|_| if len == 1 { Complex64::ONE } else { sample() }).collect()
        };
        let signal: Vec<Vec<_>> = self.signal_shape.iter().map(line).collect();
        let (mut spectrum, mut planner) = (signal.clone(), FftPlannerScalar::new());
        for &axis in &self.axes {
            planner.plan_fft_forward(signal[axis].len()).process(&mut spectrum[axis]);
        }
        self.halved
            .into_iter()
            .for_each(|axis| spectrum[axis].truncate(signal[axis].len() / 2 + 1));
        [signal, spectrum]
    }

    fn error<T: Scalar>(
        &self,
        device: &Device,
        executable: &Executable,
        [input, expected]: &[Product<'_>; 2],
    ) -> Result<f64> {
        let mut scalars = vec![T::zero(); input.scalars().max(expected.scalars())];
        input.each_scalar(|at, value| scalars[at] = T::from(value).unwrap_or_else(T::nan));
        // On a queue of its own, the trial neither waits for the caller's work nor disturbs it.
        let queue = device.new_queue()?;
        let source = queue.device().upload(&scalars)?;
        let apart = (!self.request.in_place).then(|| queue.device().zeros::<T>(scalars.len()));
        let apart = apart.transpose()?;
        let target = apart.as_ref().unwrap_or(&source);
        let (from, to) = (Span::from(&source.view(..)?), Span::from(&target.view(..)?));
        let bindings = Bindings { scalars: &UNIT_GAINS, ..Bindings::new(from, to, 1) };
        // SAFETY: the request is a plain transform, and either buffer holds one item of either side.
        unsafe { executable.run(&queue, &bindings) }?;
        target.read_into(&mut scalars)?;
        let (mut difference, mut size) = (0.0, 0.0);
        expected.each_scalar(|at, value| {
            difference += (scalars[at].to_f64().unwrap_or(f64::NAN) - value).powi(2);
            size += value * value;
        });
        Ok(f64::sqrt(difference / size))
    }
}

/// An array in a buffer, each element of which is `scale` times one entry of each line.
struct Product<'a> {
    lines: Vec<Vec<Complex64>>,
    access: &'a Access,
    scale: f64,
}

impl Product<'_> {
    /// The scalars that the buffer needs.
    fn scalars(&self) -> usize {
        let axes = self.lines.iter().zip(&self.access.strides);
        let last: usize = axes.map(|(line, stride)| (line.len() - 1) * stride).sum();
        (last + 1) << usize::from(self.access.format.is_complex)
    }

    /// Gives `visit` each scalar's place in the buffer, and its value.
    fn each_scalar(&self, mut visit: impl FnMut(usize, f64)) {
        self.visit_from(0, 0, self.scale.into(), &mut visit);
    }

    fn visit_from(
        &self,
        axis: usize,
        at: usize,
        value: Complex64,
        visit: &mut impl FnMut(usize, f64),
    ) {
        for (index, factor) in self.lines[axis].iter().enumerate() {
            let (at, value) = (at + index * self.access.strides[axis], value * factor);
            if axis + 1 < self.lines.len() {
                self.visit_from(axis + 1, at, value, visit);
            } else if self.access.format.is_complex {
                visit(2 * at, value.re);
                visit(2 * at + 1, value.im);
            } else {
                visit(at, value.re);
            }
        }
    }
}
