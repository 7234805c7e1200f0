//! Solves Poisson's equation in a channel, which has walls on two sides and is periodic along them,
//! as the pressure step of a flow solver does.

use std::f64::consts::{PI, TAU};

use anyhow::{Result, ensure};
use clspectra::{DctKind, Device, Pipeline};

/// The cells from wall to wall, and along the channel.
const ACROSS: usize = 96;
const ALONG: usize = 256;

/// A source and a sink of equal strength. Nothing crosses a wall, so they must add up to zero.
fn source(at: usize) -> f32 {
    let spot = |y: f64, x: f64| {
        let distance = ((at / ALONG) as f64 - y).hypot((at % ALONG) as f64 - x);
        (-(distance / 4.0).powi(2)).exp()
    };
    (spot(20.0, 60.0) - spot(70.0, 190.0)) as f32
}

/// What the five-point Laplacian multiplies each wave by, inverted. The mean has no answer.
fn response(at: usize) -> f32 {
    let (across, along) = ((at / (ALONG / 2 + 1)) as f64, (at % (ALONG / 2 + 1)) as f64);
    let angles = [PI * across / ACROSS as f64, TAU * along / ALONG as f64];
    let factor: f64 = angles.iter().map(|angle| 2.0 * angle.cos() - 2.0).sum();
    if at == 0 { 0.0 } else { factor.recip() as f32 }
}

/// Beyond a wall lies the mirror image of the cell before it.
fn laplacian(field: &[f32], at: usize) -> f32 {
    let (y, x) = (at / ALONG, at % ALONG);
    let rows = [y.saturating_sub(1), (y + 1).min(ACROSS - 1)].map(|y| field[y * ALONG + x]);
    let columns = [x + ALONG - 1, x + 1].map(|x| field[y * ALONG + x % ALONG]);
    rows.iter().chain(&columns).map(|neighbour| neighbour - field[at]).sum()
}

fn main() -> Result<()> {
    let device = Device::best()?;
    let response = device.upload(&Vec::from_iter((0..ACROSS * (ALONG / 2 + 1)).map(response)))?;
    let start = Pipeline::<f32>::builder([ACROSS, ALONG]).input::<f32>();
    let waves = start.axes([0]).forward_dct(DctKind::Dct2).axes([1]).forward_real();
    let solved = waves.multiply(&response).inverse_real().axes([0]).inverse_dct(DctKind::Dct2);
    let solver = solved.build(&device)?;
    println!("{}", solver.describe());

    let sources = Vec::from_iter((0..ACROSS * ALONG).map(source));
    let mut pressure = vec![0.0; sources.len()];
    solver.run_host(&sources, &mut pressure)?;

    let errors = sources.iter().enumerate().map(|(at, it)| (laplacian(&pressure, at) - it).abs());
    let worst = errors.max_by(f32::total_cmp).unwrap_or(f32::NAN);
    println!("the pressure's Laplacian is within {worst:.1e} of the sources");
    ensure!(worst < 1e-4, "the pressure does not solve the equation");
    Ok(())
}
