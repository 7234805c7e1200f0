//! A flow in a periodic square, by the pseudo-spectral method and fourth-order Runge-Kutta steps. The
//! whole run is one pipeline, so nothing goes to the host before its end.
//!
//! The vorticity w changes at the rate  viscosity * laplacian(w) - u * dw/dx - v * dw/dy.

#![forbid(unsafe_code)]

use std::f64::consts::TAU;

use anyhow::{Result, ensure};
use clspectra::{Complex32, Complex64, Device, Pipeline, PipelineBuilder};
use rustfft::{FftDirection, FftPlannerScalar};

const SIDE: usize = 64;
const VISCOSITY: f64 = 0.002;
const TIME_STEP: f64 = 0.02;
const TIME_STEPS: u64 = 100;
/// For each of the four rates: its share of the step, and how far along it the next one is taken.
const RUNGE_KUTTA: [[f64; 2]; 4] =
    [[1.0 / 6.0, 0.5], [1.0 / 3.0, 0.5], [1.0 / 3.0, 1.0], [1.0 / 6.0, 0.0]];

/// What each wave of the vorticity is multiplied by to give u, dw/dx, v, dw/dy and the friction. The
/// last one keeps only those waves of a product that have no aliases.
fn factors(row: usize, column: usize) -> [Complex64; 6] {
    let [ky, kx] = [row, column].map(|k| k as f64 - if 2 * k > SIDE { SIDE as f64 } else { 0.0 });
    let (square, is_kept) = (kx * kx + ky * ky, 3.0 * kx.abs().max(ky.abs()) < SIDE as f64);
    let (i, stream) = (Complex64::I, square.max(1.0).recip());
    let all = [
        i * ky * stream,
        i * kx,
        -i * kx * stream,
        i * ky,
        (-VISCOSITY * square).into(),
        1.0.into(),
    ];
    all.map(|factor| factor * f64::from(is_kept))
}

/// Two eddies that turn the same way, and so wind around each other.
fn eddies(at: usize) -> f32 {
    let [y, x] = [at / SIDE, at % SIDE].map(|index| TAU * index as f64 / SIDE as f64);
    let eddy = |centre: f64| 5.0 * (-3.0 * ((x - centre).powi(2) + (y - 3.1).powi(2))).exp();
    (eddy(2.4) + eddy(3.9)) as f32
}

fn on_the_device(vorticity: &[f32]) -> Result<Vec<f32>> {
    let device = Device::best()?;
    let table = |number: usize| {
        let factor = |at: usize| factors(at / (SIDE / 2 + 1), at % (SIDE / 2 + 1))[number];
        let narrow = |z: Complex64| Complex32::new(z.re as f32, z.im as f32);
        device.upload(&Vec::from_iter((0..SIDE * (SIDE / 2 + 1)).map(factor).map(narrow)))
    };
    let tables = (0..6).map(table).collect::<Result<Vec<_>, _>>()?;

    let field = |steps: PipelineBuilder<f32>, number| {
        steps.load("w").multiply(&tables[number]).inverse_real()
    };
    let rate = |steps: PipelineBuilder<f32>| {
        let along_x = field(field(steps.save("w"), 0).save("u"), 1).multiply("u").save("along_x");
        let along_y = field(field(along_x, 2).save("v"), 3).multiply("v");
        let advection =
            along_y.add("along_x").forward_real().multiply(&tables[5]).save("advection");
        advection.load("w").multiply(&tables[4]).subtract("advection").save("rate")
    };
    let spectrum = Pipeline::<f32>::builder([SIDE, SIDE]).input::<f32>().forward_real();
    let mut steps = spectrum.begin_repeat().save("start").save("end");
    for [share, ahead] in RUNGE_KUTTA {
        steps = rate(steps).scale(share * TIME_STEP).add("end").save("end");
        steps = steps.load("start").add_scaled("rate", ahead * TIME_STEP);
    }
    let solver = steps.load("end").repeat(TIME_STEPS).inverse_real().build(&device)?;

    let mut later = vec![0.0; vorticity.len()];
    solver.run_host(vorticity, &mut later)?;
    Ok(later)
}

fn on_the_host(vorticity: &[f32]) -> Vec<f64> {
    type Field = Vec<Complex64>;
    let transform = |mut field: Field, direction| {
        let fft = FftPlannerScalar::new().plan_fft(SIDE, direction);
        let scale = if direction == FftDirection::Inverse { SIDE as f64 } else { 1.0 };
        for _axis in 0..2 {
            fft.process(&mut field);
            field =
                (0..SIDE * SIDE).map(|at| field[at % SIDE * SIDE + at / SIDE] / scale).collect();
        }
        field
    };
    let times = |waves: &Field, number: usize| -> Field {
        waves.iter().enumerate().map(|(at, z)| z * factors(at / SIDE, at % SIDE)[number]).collect()
    };
    let plus = |a: &Field, b: &Field, factor: f64| -> Field {
        a.iter().zip(b).map(|(a, b)| a + b * factor).collect()
    };
    let rate = |w: &Field| {
        let [u, dx, v, dy] = [0, 1, 2, 3].map(|it| transform(times(w, it), FftDirection::Inverse));
        let advection = (0..SIDE * SIDE).map(|at| u[at] * dx[at] + v[at] * dy[at]).collect();
        plus(&times(w, 4), &times(&transform(advection, FftDirection::Forward), 5), -1.0)
    };
    let mut w =
        transform(vorticity.iter().map(|&x| f64::from(x).into()).collect(), FftDirection::Forward);
    for _ in 0..TIME_STEPS {
        let (start, mut trial) = (w.clone(), w.clone());
        for [share, ahead] in RUNGE_KUTTA {
            let rate = rate(&trial);
            (w, trial) =
                (plus(&w, &rate, share * TIME_STEP), plus(&start, &rate, ahead * TIME_STEP));
        }
    }
    transform(w, FftDirection::Inverse).iter().map(|z| z.re).collect()
}

fn main() -> Result<()> {
    let start = Vec::from_iter((0..SIDE * SIDE).map(eddies));
    let (found, expected) = (on_the_device(&start)?, on_the_host(&start));
    let farthest = |field: &[f32]| {
        let distances = field.iter().zip(&expected).map(|(&a, b)| (f64::from(a) - b).abs());
        distances.max_by(f64::total_cmp).unwrap_or(f64::NAN)
    };
    let (change, error) = (farthest(&start), farthest(&found));
    println!(
        "in {TIME_STEPS} steps the vorticity changed by up to {change:.2}, with an error of {error:.1e}"
    );
    ensure!(change > 1.0 && error < 2e-5, "the host finds another flow");
    Ok(())
}
