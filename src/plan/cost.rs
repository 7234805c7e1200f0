//! The cost model. Costs are times, in copies of the data that a pass moves.
//!
//! The constants are a least-squares fit to the times of some thousand kernels on an H100. What
//! differs between vendors is in [`super::tuning`].

use super::deals::{Arrangement, Deal, Holding, LANES, Move, PerAxis};
use super::lengths::butterfly_work;
use super::pass::{Gather, Pass, Place, Step};
use super::tuning::Budget;

/// Memory moves in sectors, and caches keep lines, of so many bytes.
const SECTOR: f64 = 32.0;
const CACHE_LINE: f64 = 128.0;

/// What runs of one sector add to a load and to a store, and how fast that falls for longer runs.
const SHORT_LOADS: f64 = 0.404;
const SHORT_STORES: f64 = 0.423;
const SHORT_RUN_DECAY: f64 = 1.3;
/// What it adds when runs do not start at a sector's start, times a sector over the run.
const MISALIGNED_LOADS: f64 = 0.153;
const MISALIGNED_STORES: f64 = 0.335;
/// The same where one instruction covers less than the tile's run, in whole sectors or not.
const SCATTERED: f64 = 0.0357;
const SCATTERED_AND_MISALIGNED: f64 = 0.14;

/// The cost of touching memory in runs of so many neighbouring bytes.
pub(super) fn segment_cost(run_bytes: usize, is_store: bool) -> f64 {
    let share = SECTOR / run_bytes as f64;
    let penalty = if is_store { SHORT_STORES } else { SHORT_LOADS };
    share.max(1.0) * (1.0 + penalty * share.min(1.0).powf(SHORT_RUN_DECAY))
}

/// A first guess at what a tile's size adds: the fewer fit on a unit, the less their loads overlap.
pub(super) fn tile_cost(budget: &Budget, points: usize) -> f64 {
    let share = points as f64 / budget.tile_points as f64;
    1.0 + share * share * if budget.is_latency_bound { 4.0 } else { 0.1 }
}

/// How a pass meets device memory.
#[derive(Clone, Copy, Debug)]
pub(super) struct Traffic {
    pub(super) cost: f64,
    load_run_bytes: usize,
}

impl Traffic {
    /// A group's whole tile decides the runs that reach device memory; one wave's share of it
    /// decides how many sectors each instruction touches.
    pub(super) fn new(pass: &Pass, arrangement: &Arrangement) -> Self {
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
    let mut run = place.format.size();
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
        let parts = if holding.paired == Some(digit) && axis != LANES { 2 } else { 1 };
        run *= std::mem::take(&mut sides[axis]) * parts;
    }
}

/// Instructions per point, beyond those of the butterflies.
const TWIDDLE_WORK: f64 = 10.5;
const EXCHANGE_WORK: f64 = 5.03;
const SPLIT_WORK: f64 = 9.37;
const MIRROR_WORK: f64 = 32.9;
const REORDER_WORK: f64 = 30.2;
const STEP_WORK: f64 = 1.08;
const JOIN_WORK: f64 = 21.8;
/// Instructions that find the place of one butterfly.
const PLACING_WORK: f64 = 28.2;

/// Instructions per point in each deal.
pub(super) fn work_per_deal(pass: &Pass, arrangement: &Arrangement) -> Vec<f64> {
    let mut work: Vec<f64> =
        arrangement.deals.iter().map(|deal| PLACING_WORK / deal.radix as f64).collect();
    for step in &arrangement.moves {
        let (deal, more) = match *step {
            Move::Step(number, holding)
                if matches!(pass.steps[number], Step::JoinDigits { .. }) =>
            {
                (holding.deal, JOIN_WORK)
            }
            Move::Load(holding) | Move::Store(holding) | Move::Step(_, holding) => {
                (holding.deal, STEP_WORK)
            }
            Move::Stage { deal, span } => (
                deal,
                butterfly_work(arrangement.deals[deal].radix)
                    + if span > 1 { TWIDDLE_WORK } else { 0.0 },
            ),
            Move::Exchange(exchange) => {
                let gathering = match exchange.gather {
                    None => 0.0,
                    Some((_, Gather::Tangle(_) | Gather::Untangle(_))) => MIRROR_WORK,
                    Some((_, Gather::ToPowers(_) | Gather::FromPowers(_))) => REORDER_WORK,
                };
                (exchange.to, EXCHANGE_WORK + gathering)
            }
        };
        work[deal] += more;
    }
    work
}

/// Registers for each register of data: always, in a deal of single points, whose addresses all
/// differ, and where a second transform keeps the first one's twiddles.
const REGISTERS_PER_DATUM: f64 = 1.06;
const FLAT_REGISTERS: f64 = 0.72;
const TWIDDLE_REGISTERS: f64 = 1.1;
/// Registers for each register of one butterfly, and for the four-step twiddle's share of it.
const BUTTERFLY_REGISTERS: f64 = 0.32;
const JOIN_REGISTERS: f64 = 0.217;
/// Registers that do not depend on the data.
const LEAST_REGISTERS: f64 = 12.8;

/// What the compiler will want for one work-item.
fn register_bytes(
    budget: &Budget,
    pass: &Pass,
    arrangement: &Arrangement,
    group_size: usize,
) -> usize {
    let transforms =
        pass.steps.iter().filter(|step| matches!(step, Step::Transform { .. })).count();
    let joins = pass.steps.iter().any(|step| matches!(step, Step::JoinDigits { .. }));
    let per_datum =
        REGISTERS_PER_DATUM + if transforms > pass.tile.len() { TWIDDLE_REGISTERS } else { 0.0 };
    let per_point = BUTTERFLY_REGISTERS + if joins { JOIN_REGISTERS } else { 0.0 };
    let bytes = |deal: &Deal| {
        let per_datum = per_datum + if deal.radix == 1 { FLAT_REGISTERS } else { 0.0 };
        (per_datum * deal.rounds(group_size) as f64 + per_point)
            * (deal.radix * budget.point_bytes) as f64
    };
    ((arrangement.deals.iter().map(bytes).fold(0.0, f64::max) + 4.0 * LEAST_REGISTERS) as usize)
        .next_multiple_of(32)
}

/// How much a group's time follows its busiest work-item, and not its average one.
const IMBALANCE: f64 = 0.94;
/// A point in f64 takes this many times the arithmetic's time in f32.
const DOUBLE_WORK: f64 = 1.29;

/// What one pass with one geometry asks of a compute unit.
#[derive(Clone, Copy, Debug)]
pub(super) struct Demand {
    pub(super) traffic: Traffic,
    pub(super) footprint: Footprint,
    /// Instructions for each byte moved, in copies.
    pub(super) compute: f64,
    /// The bytes that a group loads and stores, halved.
    pub(super) tile_bytes: f64,
    /// Instructions and barriers of the busiest work-item.
    longest: f64,
    barriers: f64,
    groups_per_item: usize,
}

/// What one group of a kernel takes of a compute unit.
#[derive(Clone, Copy, Debug)]
pub(super) struct Footprint {
    /// Rounded up to whole waves.
    items: usize,
    /// Of one work-item.
    pub(super) register_bytes: usize,
    local_bytes: usize,
}

impl Footprint {
    /// Of a kernel that runs both.
    pub(super) fn or(self, other: Self) -> Self {
        let register_bytes = self.register_bytes.max(other.register_bytes);
        Self { register_bytes, local_bytes: self.local_bytes.max(other.local_bytes), ..self }
    }

    /// How many groups a compute unit holds at once, which is at least one.
    pub(super) fn resident_groups(&self, budget: &Budget) -> usize {
        let tuning = &budget.tuning;
        let by_registers = tuning.unit_register_bytes / (self.register_bytes * self.items);
        let by_local_memory = tuning.unit_local_bytes / (self.local_bytes * 33 / 32 + 1024);
        by_registers.min(by_local_memory).min(tuning.unit_items / self.items).clamp(1, 32)
    }
}

impl Demand {
    pub(super) fn new(
        budget: &Budget,
        pass: &Pass,
        arrangement: &Arrangement,
        (group_size, split): (usize, bool),
        traffic: Traffic,
        work: &[f64],
    ) -> Self {
        let (wave, deals) = (budget.tuning.wave, &arrangement.deals);
        let (items, lanes) = (group_size.next_multiple_of(wave), deals[0].lens[LANES]);
        let held = |deal: &Deal| deal.rounds(group_size) * deal.radix;
        // Waves with nothing to do in a round cost no instructions, but their group waits for the rest.
        let (mut issued, mut longest) = (0.0, 0.0);
        for (number, (deal, work)) in deals.iter().zip(work).enumerate() {
            let work = work + if split && number > 0 { SPLIT_WORK } else { 0.0 };
            issued += work * (deal.butterflies().next_multiple_of(wave) * deal.radix) as f64;
            longest += work * held(deal) as f64;
        }
        let precision = if budget.point_bytes > 8 { DOUBLE_WORK } else { 1.0 };
        let instructions =
            precision * ((1.0 - IMBALANCE) * issued + IMBALANCE * longest * items as f64);
        let tile_bytes = pass.moved_bytes() / pass.lines_per_item() as f64 * lanes as f64;

        let register_bytes = register_bytes(budget, pass, arrangement, group_size);
        let local_bytes = arrangement.local_bytes(budget.point_bytes, split);
        Self {
            traffic,
            footprint: Footprint { items, register_bytes, local_bytes },
            compute: instructions / (tile_bytes / 8.0) / budget.tuning.work_per_copy,
            tile_bytes,
            longest: precision * longest,
            barriers: (deals.len() - 1) as f64 * if split { 2.0 } else { 1.0 },
            groups_per_item: pass.lines_per_item().div_ceil(lanes),
        }
    }

    /// The cost of the pass in a launch of its own.
    pub(super) fn alone(&self, budget: &Budget) -> f64 {
        if budget.is_latency_bound {
            return LAUNCH_LATENCY + self.latency(budget, &self.footprint);
        }
        let memory = self.traffic.cost * self.starvation(budget, &self.footprint);
        let groups = self.footprint.resident_groups(budget) as f64;
        let compute = self.compute + START_BYTES / (groups * self.tile_bytes);
        overlapped(budget, &self.footprint, memory, compute) + self.preferences(budget)
    }

    /// Memory runs at full speed only with many loads in flight, and each needs a line of the
    /// cache that local memory leaves over.
    pub(super) fn starvation(&self, budget: &Budget, footprint: &Footprint) -> f64 {
        let groups = footprint.resident_groups(budget) as f64;
        let local_bytes = groups * (footprint.local_bytes + 1024) as f64;
        let cache =
            (budget.tuning.unit_local_bytes as f64 - local_bytes).max(0.0) + LEAST_CACHE_BYTES;
        let cache = cache * (self.traffic.load_run_bytes as f64 / CACHE_LINE).min(1.0);
        1.0 + (BYTES_IN_FLIGHT / (groups * self.tile_bytes)).powi(2)
            + (CACHED_IN_FLIGHT / cache).powf(STARVATION_DECAY)
    }

    /// Decides between kernels that tie: small tiles and groups of a fair size are a little faster,
    /// and few points in a work-item compile sooner. Passing the ceiling on registers is worse.
    pub(super) fn preferences(&self, budget: &Budget) -> f64 {
        let compiling = self.longest / if budget.point_bytes > 8 { DOUBLE_WORK } else { 1.0 }
            * (1.0 + self.barriers / 4.0);
        let past_ceiling =
            self.footprint.register_bytes.saturating_sub(budget.tuning.register_ceiling);
        LARGE_TILES * self.tile_bytes / 131_072.0
            + past_ceiling as f64 / 64.0
            + SMALL_GROUPS / self.footprint.items as f64
            + LARGE_GROUPS * (self.footprint.items as f64 / 1024.0).powi(2)
            + COMPILING * compiling
    }

    /// One item leaves most of the device idle, so what counts is the slowest unit's time.
    fn latency(&self, budget: &Budget, footprint: &Footprint) -> f64 {
        let groups = self.groups_per_item.div_ceil(budget.limits.compute_units);
        let waves_in_turn = (groups * footprint.items) as f64 / (4 * budget.tuning.wave) as f64;
        // A lone wave cannot issue an instruction in every cycle.
        let cycles = self.longest * (waves_in_turn + 4.0) + 150.0 * self.barriers;
        let turns = groups.div_ceil(footprint.resident_groups(budget)) as f64;
        let signals = self.groups_per_item as f64;
        spills(budget, footprint)
            * self.traffic.cost.sqrt()
            * (cycles + 3000.0 * turns + 3.0 * signals)
            / 16000.0
    }
}

/// Latencies are in units of a launch's own.
const LAUNCH_LATENCY: f64 = 1.0;

/// The mean cost of two passes in a chain, which wait for each other and not for a launch.
pub(super) fn chain_cost(budget: &Budget, demands: [&Demand; 2]) -> f64 {
    let footprint = demands[0].footprint.or(demands[1].footprint);
    LAUNCH_LATENCY / 3.0
        + demands.iter().map(|demand| demand.latency(budget, &footprint)).sum::<f64>() / 2.0
}

/// Starting a group and awaiting its first load takes the time of this many bytes.
const START_BYTES: f64 = 3650.0;
const LARGE_GROUPS: f64 = 0.0202;
const BYTES_IN_FLIGHT: f64 = 2100.0;
const CACHED_IN_FLIGHT: f64 = 10400.0;
const LEAST_CACHE_BYTES: f64 = 19300.0;
const STARVATION_DECAY: f64 = 2.05;
const LARGE_TILES: f64 = 0.00258;
const SMALL_GROUPS: f64 = 0.25;
const COMPILING: f64 = 0.000_008;

/// With so many waves on a unit, arithmetic runs at half speed.
const HALF_SPEED_WAVES: f64 = 5.57;
const COMPUTE_SCALE: f64 = 0.684;
/// Memory and arithmetic add up as a p-norm, whose p grows with the groups on a unit.
const LEAST_OVERLAP: f64 = 2.65;
const OVERLAP_PER_DOUBLING: f64 = 1.69;

pub(super) fn overlapped(budget: &Budget, footprint: &Footprint, memory: f64, compute: f64) -> f64 {
    let groups = footprint.resident_groups(budget);
    let waves = (groups * footprint.items / budget.tuning.wave) as f64;
    let compute =
        COMPUTE_SCALE * compute * spills(budget, footprint) * (1.0 + HALF_SPEED_WAVES / waves);
    let p = LEAST_OVERLAP + OVERLAP_PER_DOUBLING * (groups.min(8) as f64).log2();
    (memory.powf(p) + compute.powf(p)).powf(p.recip())
}

/// A compiler that is short of registers first reorders, and then spills.
fn spills(budget: &Budget, footprint: &Footprint) -> f64 {
    let most =
        (budget.tuning.unit_register_bytes / footprint.items).min(budget.tuning.item_bytes * 3);
    let excess = (footprint.register_bytes as f64 / most as f64 - 1.0).max(0.0);
    1.0 + SPILLS * excess + HEAVY_SPILLS * excess * excess
}
const HEAVY_SPILLS: f64 = 7.22;
const SPILLS: f64 = 0.687;

/// A relay's traffic in copies of one of its passes: at least, for blocks that fill the cache, and
/// where the data between the passes is scratch, which is written back for nothing.
const RELAY_TRAFFIC: f64 = 1.33;
const FULL_CACHE: f64 = 0.675;
const WRITE_BACK: f64 = 0.147;
/// How much more a relay suffers from short runs and a small cache, which its fences empty.
const RELAY_SENSITIVITY: f64 = 2.7;
/// A ticket and a wait cost each group the time of this many bytes.
const TICKET_BYTES: f64 = 5000.0;

/// The cost of two passes as a relay. `shares` are their parts of its bytes, and `fullness` is the
/// part of the cache that a block takes.
pub(super) fn relay_cost(
    budget: &Budget,
    demands: [&Demand; 2],
    shares: [f64; 2],
    fullness: f64,
    through_scratch: bool,
) -> f64 {
    let footprint = demands[0].footprint.or(demands[1].footprint);
    let mean = |value: &dyn Fn(&Demand) -> f64| {
        shares[0] * value(demands[0]) + shares[1] * value(demands[1])
    };
    let hindrance =
        mean(&|demand| demand.traffic.cost * demand.starvation(budget, &footprint) - 1.0);
    let groups = footprint.resident_groups(budget) as f64;
    let waiting = mean(&|demand| TICKET_BYTES / (groups * demand.tile_bytes));
    let copies = RELAY_TRAFFIC
        + FULL_CACHE * fullness * fullness
        + if through_scratch { WRITE_BACK } else { 0.0 };
    let memory = copies / 2.0 + RELAY_SENSITIVITY * hindrance / 2.0 + waiting;
    overlapped(budget, &footprint, memory, mean(&|demand| demand.compute))
        + mean(&|demand| demand.preferences(budget))
}
