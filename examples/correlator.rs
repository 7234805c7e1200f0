//! A radio telescope's correlator. A polyphase filter bank cuts each antenna's signal into channels,
//! and the products of each two antennas are averaged, as the samples arrive.

#![forbid(unsafe_code)]

use std::f64::consts::{PI, TAU};

use anyhow::{Result, ensure};
use clspectra::{Complex, Complex32, Complex64, Device, Operand, Pipeline};

const ANTENNAS: usize = 3;
const CHANNELS: usize = 64;
const TAPS: usize = 4;
/// So many spectra go into one mean, and there are so many means.
const SPECTRA: usize = 100;
const MEANS: usize = 2;
/// In samples, how late the sky's signal reaches each antenna.
const DELAYS: [usize; ANTENNAS] = [0, 2, 5];

/// A low-pass filter that is one channel wide: a sinc under a Hann window.
fn prototype(at: usize) -> f32 {
    let angle = PI * ((at as f64 + 0.5) / CHANNELS as f64 - TAPS as f64 / 2.0);
    (angle.sin() / angle * (angle / TAPS as f64).cos().powi(2)) as f32
}

/// For each moment, a sample of each antenna: the sky's noise and the receiver's own.
fn received() -> Vec<Complex<i8>> {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut noise = || Complex::new(rng.i8(-60..=60), rng.i8(-60..=60));
    let moments = (MEANS * SPECTRA + TAPS - 1) * CHANNELS;
    let sky = Vec::from_iter((0..moments + CHANNELS).map(|_| noise()));
    let sample = |at: usize| sky[at / ANTENNAS + CHANNELS - DELAYS[at % ANTENNAS]] + noise();
    (0..moments * ANTENNAS).map(sample).collect()
}

/// The element of the results with this index, straight from its definition.
fn on_the_host(samples: &[Complex<i8>], at: usize) -> Complex64 {
    let pairs = ANTENNAS * ANTENNAS;
    let (mean, channel) = (at / pairs / CHANNELS, at / pairs % CHANNELS);
    let weight = |n| {
        Complex64::from_polar(prototype(n).into(), -TAU * (channel * n) as f64 / CHANNELS as f64)
    };
    let weights = Vec::from_iter((0..TAPS * CHANNELS).map(weight));
    let voltage = |spectrum: usize, antenna: usize| -> Complex64 {
        let own = samples[spectrum * CHANNELS * ANTENNAS + antenna..].iter().step_by(ANTENNAS);
        own.zip(&weights).map(|(z, weight)| Complex64::new(z.re.into(), z.im.into()) * weight).sum()
    };
    let product = |spectrum| {
        voltage(spectrum, at % pairs / ANTENNAS) * voltage(spectrum, at % ANTENNAS).conj()
    };
    (mean * SPECTRA..).take(SPECTRA).map(product).sum::<Complex64>() / SPECTRA as f64
}

fn main() -> Result<()> {
    let device = Device::best()?;
    let filter = device.upload(&Vec::from_iter((0..TAPS * CHANNELS).map(prototype)))?;
    let frames = Pipeline::<f32>::builder([TAPS, CHANNELS, ANTENNAS]).input::<Complex<i8>>().hop(1);
    let filtered = frames.multiply(Operand::shaped(&filter, [TAPS, CHANNELS, 1])).sum_along([0]);
    let products = filtered.axes([1]).forward().cross_products(2);
    let mut stream = products.mean_every(SPECTRA).build(&device)?.stream()?;

    let (samples, mut visibilities) = (received(), Vec::<Complex32>::new());
    for packet in samples.chunks(5000) {
        visibilities.extend(stream.push_host::<_, Complex32>(packet)?);
    }
    ensure!(visibilities.len() == MEANS * CHANNELS * ANTENNAS * ANTENNAS, "a mean is missing");

    // A delay turns the phase from each channel to the next.
    for (antenna, delay) in DELAYS.into_iter().enumerate().skip(1) {
        let pair = |channel: usize| visibilities[channel * ANTENNAS * ANTENNAS + antenna];
        let turn: Complex32 = (1..CHANNELS).map(|it| pair(it) * pair(it - 1).conj()).sum();
        let found = f64::from(turn.arg()) / TAU * CHANNELS as f64;
        println!("antenna {antenna} is {delay} samples late, and seems {found:.2}");
        ensure!((found - delay as f64).abs() < 0.2, "that is too far off");
    }
    let size = on_the_host(&samples, 0).norm();
    let agrees = |(at, z): (usize, &Complex32)| {
        (Complex64::new(z.re.into(), z.im.into()) - on_the_host(&samples, at)).norm() < 1e-6 * size
    };
    ensure!(visibilities.iter().enumerate().all(agrees), "the host gives other visibilities");
    Ok(())
}
