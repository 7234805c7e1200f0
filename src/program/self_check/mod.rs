//! The first transform on a device and driver is compared with the host's, so that a compiler that
//! gets our kernels wrong causes an error and not wrong numbers.
//!
//! Compiling is the slow part, so the trial runs the caller's own kernels wherever it can.

#[cfg(test)]
mod tests;

use std::sync::Mutex;

use rustfft::FftPlannerScalar;

use super::region::Held;
use super::trial::{Numbers, Trial, distance, noise};
use super::{Builder, End, Options, Plain, Program};
use crate::array::Direction;
use crate::engine::Executable;
use crate::error::{Error, ErrorKind, Result};
use crate::plan::Limits;
use crate::plan::ir::request::{Along, Precision};
use crate::room::check_host_room;
use crate::runtime::lock;
use crate::{Complex64, Device};

/// A longer trial would take more time than compiling a short one.
const MOST_ELEMENTS: usize = 1 << 22;
/// Shorter transforms stay in one work-item, and say too little about the device to be remembered.
const LEAST_TELLING_POINTS: usize = 64;
const STANDARD_LEN: usize = 256;
/// The error allowed, in epsilons. Sound results stay below 10.
const TOLERANCE: f64 = 64.0;

/// The indices and limits of the devices that failed. A memo would end with the device's context.
static FAILED: Mutex<Vec<(usize, Limits)>> = Mutex::new(Vec::new());

/// Fails if this device has given a wrong result in its trial, which is run now if need be.
pub(super) fn ensure_passed(device: &Device, program: &Program, own: &Executable) -> Result<()> {
    let (version, portable) = (env!("CARGO_PKG_VERSION"), device.limits().portable);
    let record = format!("first transform, version {version}, portable {portable}");
    let recall = || Ok(Mutex::new(device.load_record(&record).is_some()));
    let has_passed = device.memo(record.clone(), recall)?;
    let mut has_passed = lock(&has_passed);
    let identity = (device.info().index(), device.limits().clone());
    if lock(&FAILED).contains(&identity) {
        return Err(failure(device));
    } else if *has_passed {
        return Ok(());
    }
    let (error, points) = match try_out(device, program, own) {
        Ok(Some(outcome)) => outcome,
        // Such as for want of memory. A fault of the device will show again.
        Ok(None) | Err(_) => {
            let program = standard_program(Direction::Forward)?;
            let executable =
                Executable::fit(device, &program.first.first_leg().request, &mut false)?;
            try_out(device, &program, &executable)?.unwrap_or((f64::NAN, 0))
        }
    };
    if error.is_nan() || error > TOLERANCE {
        lock(&FAILED).push(identity);
        return Err(failure(device));
    }
    if points >= LEAST_TELLING_POINTS {
        device.store_record(&record, b"passed");
        *has_passed = true;
    }
    Ok(())
}

fn failure(device: &Device) -> Error {
    let message = format!(
        "{} computed a trial transform wrongly: update its driver or choose another device, \
         and please report what `clspectra check` prints",
        device.info()
    );
    Error::new(ErrorKind::DeviceFailed, message)
}

fn standard_program(direction: Direction) -> Result<Program> {
    let (precision, shape) = (Precision::Single, vec![STANDARD_LEN]);
    let end = End::new("the trial", precision.complex(), &shape, None)?;
    let mut builder = Builder::new(Options::new(precision), end.clone())?;
    builder.transform(direction, false, vec![Along::new(0, STANDARD_LEN)])?;
    let plain = Plain { kind: "fft", shape, axes: vec![0], halved: None, is_inverse: false };
    Ok(Program { plain: Some(plain), ..builder.finish(end)? })
}

/// Runs one item of a plain transform of modest size, and gives its relative L2 error in epsilons
/// and its points. Other programs give nothing.
fn try_out(device: &Device, program: &Program, own: &Executable) -> Result<Option<(f64, usize)>> {
    let Program { input: from, output: to, first, .. } = program;
    let leg = first.first_leg();
    let lens = [from, to].map(|end| end.array.extent.len_of(1));
    let is_suitable = from.lattice.or(to.lattice).is_none()
        && leg.request.callbacks().next().is_none()
        && lens[0].max(lens[1]) <= MOST_ELEMENTS
        && from.check_writable(Some(1)).is_ok();
    let Some(plain) = program.plain.as_ref().filter(|_| is_suitable) else { return Ok(None) };
    // RustFFT pads a prime length, and keeps several arrays of that size.
    check_host_room::<[Complex64; 20]>(plain.shape.iter().sum())?;
    let [signal, spectrum] = lines(plain);
    let (given, expected, scale) = match plain.is_inverse {
        true => (spectrum, signal, plain.points() as f64),
        false => (signal, spectrum, 1.0),
    };

    let bytes = (lens[0] * from.format.size()).max(lens[1] * to.format.size()).next_multiple_of(16);
    let queue = device.new_queue()?;
    let input = Numbers::upload(&queue, from.format, bytes / from.format.size(), |input| {
        numbers(&given, from).for_each(|(at, value)| input.set(at, value));
    })?;
    let output = Held::whole(device.allocate(bytes)?, to.format);
    let mut values = super::Values::default();
    values.add_scalars(&[1.0; 4]);
    let arrays = Vec::new();
    let trial = Trial { leg, queue, values, items: 1, input, output, arrays, imaginary: [0; 2] };
    // SAFETY: a plain transform has no operands, and either buffer holds one item of either side.
    let result = unsafe { trial.result(own) }?;
    let pairs = numbers(&expected, to).map(|(at, value)| (result.get(at), scale * value));
    let error = distance(pairs) / to.format.number.epsilon();
    log::debug!("the trial transform of {:?} erred by {error:.1} epsilons", plain.shape);
    Ok(Some((error, plain.points())))
}

/// The signal is a product of one line of noise for each axis. So its spectrum is the product of
/// their spectra, which the host finds at little cost. These are the factors of both.
fn lines(plain: &Plain) -> [Vec<Vec<Complex64>>; 2] {
    let mut next = noise(1);
    let mut sample = || Complex64::new(next(), if plain.halved.is_some() { 0.0 } else { next() });
    // Many factors below 1 would underflow.
    let line =
        |&len: &usize| (0..len).map(|_| if len == 1 { Complex64::ONE } else { sample() }).collect();
    let signal: Vec<Vec<_>> = plain.shape.iter().map(line).collect();
    let (mut spectrum, mut planner) = (signal.clone(), FftPlannerScalar::new());
    for &axis in &plain.axes {
        planner.plan_fft_forward(signal[axis].len()).process(&mut spectrum[axis]);
    }
    plain.halved.into_iter().for_each(|axis| spectrum[axis].truncate(signal[axis].len() / 2 + 1));
    [signal, spectrum]
}

/// Each real number of the product of `lines`, with its place in a buffer of `end`.
fn numbers<'a>(lines: &'a [Vec<Complex64>], end: &End) -> impl Iterator<Item = (usize, f64)> + 'a {
    let mut elements: Box<dyn Iterator<Item = _>> = Box::new([(0, Complex64::ONE)].into_iter());
    for (line, &stride) in lines.iter().zip(&end.array.layout.strides) {
        elements = Box::new(elements.flat_map(move |(start, outer)| {
            line.iter().enumerate().map(move |(at, factor)| (start + at * stride, outer * factor))
        }));
    }
    let width = 1 + usize::from(end.format.is_complex);
    elements.flat_map(move |(at, value)| (width * at..).zip([value.re, value.im]).take(width))
}
