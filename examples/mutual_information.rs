//! Aligns two images whose levels do not match, by the mutual information of their joint histogram.

use anyhow::{Context, Result, ensure};
use clspectra::{Counts, Device, Histogram};

const SIDE: usize = 160;
/// The part of the images that is compared, and so the farthest shift.
const WINDOW: usize = 150;
const SHIFT: (usize, usize) = (7, 3);
const BINS: usize = 32;

fn scene(x: usize, y: usize) -> f64 {
    let (x, y) = (x as f64, y as f64);
    ((x / 9.0 + (y / 17.0).sin()).sin() + (y / 7.0 + x * y / 3000.0).cos()) / 2.0
}

/// In bits, of counts that need not add up to 1.
fn entropy(counts: impl Iterator<Item = u64>, total: u64) -> f64 {
    let shares = counts.filter(|&count| count > 0).map(|count| count as f64 / total as f64);
    shares.map(|share| -share * share.log2()).sum()
}

fn mutual_information(counts: &Counts) -> f64 {
    let (joint, total) = (counts.bins(), counts.total());
    let rows = joint.chunks(BINS).map(|row| row.iter().sum());
    let columns = (0..BINS).map(|column| joint[column..].iter().step_by(BINS).sum());
    entropy(rows, total) + entropy(columns, total) - entropy(joint.iter().copied(), total)
}

fn main() -> Result<()> {
    let mut random = fastrand::Rng::with_seed(1);
    let pixels = || (0..SIDE * SIDE).map(|at| (at % SIDE, at / SIDE));
    let whole = Vec::from_iter(pixels().map(|(x, y)| (128.0 + 120.0 * scene(x, y)) as u8));
    // Another instrument sees both the dark and the bright parts as bright, with noise.
    let seen = |(x, y)| (200.0 * scene(x + SHIFT.0, y + SHIFT.1).abs()) as u8 + random.u8(..20);
    let shifted = Vec::from_iter(pixels().map(seen));

    let device = Device::best()?;
    let (whole, shifted) = (device.upload(&whole)?, device.upload(&shifted)?);
    let axes = Histogram::builder().bins(BINS).next_axis().bins(BINS);
    let plan = axes.image(WINDOW, WINDOW).pitch(SIDE).build(&device)?;
    let (mut counts, mut scores) = (plan.zeros(1)?, Vec::new());
    let window_len = (WINDOW - 1) * SIDE + WINDOW;
    for (x, y) in pixels().filter(|&(x, y)| x.max(y) <= SIDE - WINDOW) {
        let window = whole.view(y * SIDE + x..)?.view(..window_len)?;
        plan.count_joint_into([window, shifted.view(..window_len)?], &mut counts)?;
        scores.push((mutual_information(&counts.read()?[0]), (x, y)));
    }

    let (bits, shift) = scores.iter().max_by(|a, b| a.0.total_cmp(&b.0)).context("no shifts")?;
    println!("{bits:.2} bits at a shift of {shift:?}, and {:.2} at none", scores[0].0);
    ensure!(*shift == SHIFT, "the true shift is {SHIFT:?}");
    Ok(())
}
