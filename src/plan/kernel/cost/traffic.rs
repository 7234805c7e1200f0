//! What a pass's pattern of loads and stores costs in device memory.

use crate::plan::ir::pairs::Pairs;
use crate::plan::ir::pass::{Pass, Place};
use crate::plan::kernel::deals::{Arrangement, Holding, LANES, PerAxis};
use crate::plan::schedule::rough_cost::{SECTOR, segment_cost};

/// Caches keep lines of so many bytes.
pub(super) const CACHE_LINE: f64 = 128.0;

/// What it adds when runs do not start at a sector's start, times a sector over the run.
const MISALIGNED_LOADS: f64 = 0.129;
const MISALIGNED_STORES: f64 = 0.645;
/// The same where one instruction covers less than the tile's run, in whole sectors or not.
const SCATTERED: f64 = 0.0354;
const SCATTERED_AND_MISALIGNED: f64 = 0.133;

/// How a pass meets device memory.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Traffic {
    pub(crate) cost: f64,
    pub(super) load_run_bytes: usize,
}

impl Traffic {
    /// A group's whole tile decides the runs that reach device memory; one wave's share of it
    /// decides how many sectors each instruction touches.
    pub(crate) fn new(pass: &Pass, arrangement: &Arrangement) -> Self {
        let side = |place: &Place, holding: Holding, is_store: bool| {
            let deal = &arrangement.deals[holding.deal];
            let whole = run_bytes(pass, place, holding, deal.lens, None);
            let direct = run_bytes(pass, place, holding, deal.counts(), Some(deal.order));
            let is_aligned = |bytes: usize| bytes.is_multiple_of(SECTOR as usize);
            let starts = pass.axis_digits().map(|digit| place.stride_bytes(digit));
            let mut cost = segment_cost(whole, is_store);
            if !starts.filter(|&stride| stride > whole).all(is_aligned) {
                cost += (SECTOR / whole as f64)
                    * if is_store { MISALIGNED_STORES } else { MISALIGNED_LOADS };
            }
            if direct < whole {
                let share = SECTOR / direct as f64;
                cost += if is_aligned(direct) {
                    SCATTERED * share * share
                } else {
                    SCATTERED_AND_MISALIGNED * share
                };
            }
            (cost, whole)
        };
        let [loaded, stored] = arrangement.ends();
        let (load, store) =
            (side(&pass.load.place, loaded, false), side(&pass.store.place, stored, true));
        Self { cost: (load.0 + store.0) / 2.0, load_run_bytes: load.1 }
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
