//! What a pass's pattern of loads and stores costs in device memory.

use crate::plan::budget::Budget;
use crate::plan::ir::pairs::Pairs;
use crate::plan::ir::pass::{Pass, Place};
use crate::plan::kernel::deals::{Arrangement, Holding, LANES, PerAxis};
use crate::plan::schedule::rough_cost::SECTOR;

/// Caches keep lines of so many bytes.
pub(crate) const CACHE_LINE: usize = 128;

/// How a pass meets device memory.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Traffic {
    pub(crate) cost: f64,
    pub(super) load_run_bytes: usize,
}

impl Traffic {
    /// A group's whole tile decides the runs that reach device memory; one wave's share of it
    /// decides how many sectors each instruction touches.
    pub(crate) fn new(budget: &Budget, pass: &Pass, arrangement: &Arrangement) -> Self {
        let coefficients = &budget.coefficients;
        let side = |place: &Place, holding: Holding, short: f64, misaligned: f64| {
            let deal = &arrangement.deals[holding.deal];
            let whole = run_bytes(pass, place, holding, deal.lens, None);
            let direct = run_bytes(pass, place, holding, deal.counts(), Some(deal.order));
            let is_aligned = |bytes: usize| bytes.is_multiple_of(SECTOR as usize);
            let digits = pass.tile.iter().chain(&pass.loops);
            let starts = digits.map(|&digit| place.stride_bytes(digit));
            let starts_aligned = place.map.bends.is_empty()
                && place.lattice.is_none()
                && starts.filter(|&stride| stride > whole).all(is_aligned);

            let share = SECTOR / whole as f64;
            let mut cost = share.max(1.0) * (1.0 + short * share.min(1.0));
            if !starts_aligned {
                cost += misaligned * share.min(1.0);
            }
            if direct < whole && !is_aligned(direct) {
                cost += coefficients.scattered * SECTOR / direct as f64;
            }
            (cost, whole, direct)
        };
        let [loaded, stored] = arrangement.ends();
        let (load, load_run_bytes, at_once) =
            side(&pass.load.place, loaded, coefficients.short_loads, coefficients.misaligned_loads);
        let later = load_run_bytes.min(CACHE_LINE).saturating_sub(at_once);
        let load = load + coefficients.split_loads * later as f64 / CACHE_LINE as f64;
        // Part of a sector is cheap to store once the load has brought the rest into the cache.
        let misaligned =
            if pass.store.place == pass.load.place { 0.0 } else { coefficients.misaligned_stores };
        let (store, ..) = side(&pass.store.place, stored, coefficients.short_stores, misaligned);
        Self { cost: load.midpoint(store), load_run_bytes }
    }
}

/// The neighbouring bytes of `place` that a block of points with these sides covers, taking its
/// axes in the given order or else in the best one.
fn run_bytes(
    pass: &Pass,
    place: &Place,
    holding: Holding,
    mut sides: PerAxis,
    order: Option<PerAxis>,
) -> usize {
    // A long cosine transform takes every second element on its way up, and the others on its way
    // down, which finds them in the cache.
    let size = place.format.size();
    let least = pass.axis_digits().map(|digit| place.stride_bytes(digit)).min();
    let mut run = least.filter(|&it| it == 2 * size && !place.is_linear()).unwrap_or(size);
    sides[LANES] = sides[LANES].min(neighbouring_lines(pass, place));
    loop {
        let next = order.map(|order| order.into_iter().find(|&axis| sides[axis] > 1));
        let continues = |&(axis, digit): &(usize, usize)| {
            sides[axis] > 1
                && place.stride_bytes(digit) == run
                && next.is_none_or(|next| next == Some(axis))
        };
        let Some((axis, digit)) = pass.axis_digits().enumerate().find(continues) else {
            return run;
        };
        let side = std::mem::take(&mut sides[axis]);
        run *= match holding.paired.filter(|pairs| pairs.digit == digit && axis != LANES) {
            None => side,
            Some(Pairs { order: None, .. }) => 2 * side,
            Some(pairs) if order.is_none() => pairs.samples,
            Some(Pairs { order: Some(own), .. }) if own.parts[0].step.abs() == 1 => side,
            Some(_) => return run,
        };
    }
}

/// How many lines in a row lie evenly spaced in `place`.
fn neighbouring_lines(pass: &Pass, place: &Place) -> usize {
    let (first, mut lines) = (place.stride_bytes(pass.lane_digit()), 1);
    for &digit in &pass.loops {
        if place.stride_bytes(digit) != lines * first {
            return lines;
        }
        lines *= pass.loop_len(digit);
    }
    usize::MAX
}
