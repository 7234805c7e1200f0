//! Finds the coefficients with which the model predicts a survey's times, and picks its fastest plans.

use std::collections::BTreeMap;

use super::{Sample, rows, surveyed_passes};
use crate::engine::parallel::map_in_parallel;
use crate::plan::budget::Budget;
use crate::plan::coefficients::{Coefficients, FITTED};
use crate::plan::hardware::known;
use crate::plan::launch::{cost_of_pair, size_of_pass};
use crate::plan::{Limits, Plan};

/// Errors count by their square up to about this share, and in proportion beyond it.
const USUAL_ERROR: f64 = 0.1;
/// What it counts beside those errors that the chosen plans are slower than the fastest.
const CHOICE: f64 = 0.3;
/// Of launches whose costs lie within about this share, any may be chosen.
const NEAR_TIE: f64 = 0.01;
/// Holds a coefficient near its last value where the samples say little about it.
const INERTIA: f64 = 2e-5;

/// A sample as the planner sees it. Its time is in the unit of the model's costs.
struct Timed {
    /// It has that one launch.
    plan: Plan,
    time: f64,
}

/// The samples of one row on one device, by schedule.
type Row = Vec<Vec<Timed>>;

fn limits_of(sample: &Sample) -> Limits {
    let known = [known::h100(), known::h200()].into_iter().find(|it| it.name == sample.device);
    let limits = Limits::of(&known.expect("list this device here, with its answers in known.rs"));
    if rows::is_portable(&sample.row) {
        return Limits { portable: true, max_group_size: rows::PORTABLE_GROUP_SIZE, ..limits };
    }
    Limits { local_memory: limits.extended_local_memory().unwrap_or(limits.local_memory), ..limits }
}

/// Of a launch that was timed twice the later time counts. One that the planner can no longer make
/// is left out.
fn read(survey: &str) -> Vec<Row> {
    let mut rows = BTreeMap::<_, BTreeMap<_, BTreeMap<_, _>>>::new();
    for sample in survey.lines().filter_map(Sample::parse) {
        let (request, limits) = (rows::request(&sample.row), limits_of(&sample));
        let Sample { device, row, first_pass, time, record } = sample;
        if let Some(plan) = Plan::part_from_record(&request, &limits, &record, first_pass) {
            let (profile, item_bytes) = (&limits.profile, plan.schedule.passes[0].load.bytes());
            let unit = match plan.budget.is_latency_bound {
                true => profile.launch_nanos as f64 / item_bytes,
                false => 2.0 / profile.bandwidth as f64,
            };
            let time = time / 1e3 / unit;
            let schedule = (plan.schedule.splits.clone(), plan.schedule.cuts());
            let launches = rows.entry((device, row)).or_default().entry(schedule).or_default();
            launches.insert((first_pass, record), Timed { plan, time });
        }
    }
    let flatten = |row: BTreeMap<_, BTreeMap<_, _>>| {
        row.into_values().map(|launches| launches.into_values().collect()).collect()
    };
    rows.into_values().map(flatten).collect()
}

impl Timed {
    fn predicted(&self, coefficients: Coefficients) -> f64 {
        let Plan { budget, schedule, launches } = &self.plan;
        let (budget, launch) = (Budget { coefficients, ..budget.clone() }, &launches[0]);
        let passes = &schedule.passes[launch.passes()];
        let demand = |p: usize| launch.geometries[p].demand(&passes[p], &budget);
        let cost = if let [first, second] = passes {
            let lanes = [0, 1].map(|p| launch.geometries[p].lanes);
            cost_of_pair(
                &budget,
                [first, second],
                [&demand(0), &demand(1)],
                lanes,
                launch.blocks.as_ref(),
            )
        } else {
            demand(0).alone(&budget)
        };
        cost * passes.iter().map(|pass| size_of_pass(&budget, schedule, pass)).sum::<f64>()
    }
}

/// The least of some costs, and the mean of the times that go with those near it.
fn choose(options: &[(f64, f64)]) -> Option<(f64, f64)> {
    let least = options.iter().map(|(cost, _)| *cost).min_by(f64::total_cmp)?;
    let odds = |cost: f64| ((least / cost - 1.0) / NEAR_TIE).exp();
    let all: f64 = options.iter().map(|&(cost, _)| odds(cost)).sum();
    Some((least, options.iter().map(|&(cost, time)| odds(cost) * time).sum::<f64>() / all))
}

/// The time of the plan that is put together from a row's cheapest launches.
fn chosen_time(row: &Row, costs: &[Vec<f64>]) -> Option<f64> {
    let plans = row.iter().zip(costs).filter_map(|(launches, costs)| {
        // For each pass, the cost and the time from there to the end.
        let surveyed = surveyed_passes(&launches[0].plan.schedule);
        let mut onward = [vec![None; surveyed.end], vec![Some((0.0, 0.0))]].concat();
        for first in surveyed.clone().rev() {
            let options = launches.iter().zip(costs).filter_map(|(it, cost)| {
                let passes = it.plan.launches[0].passes();
                let rest: (f64, f64) = onward[passes.end].filter(|_| passes.start == first)?;
                Some((cost + rest.0, it.time + rest.1))
            });
            onward[first] = choose(&Vec::from_iter(options));
        }
        onward[surveyed.start]
    });
    Some(choose(&Vec::from_iter(plans))?.1)
}

fn mean(values: impl Iterator<Item = f64>) -> f64 {
    let (count, sum) = values.fold((0.0, 0.0), |(count, sum), value| (count + 1.0, sum + value));
    sum / count
}

/// The logarithms of each prediction over its time, and of each row's chosen time over its best.
fn misses(rows: &[Row], coefficients: Coefficients) -> [Vec<f64>; 2] {
    let [mut errors, mut losses] = [Vec::new(), Vec::new()];
    for row in rows {
        let of_each = |value: &dyn Fn(&Timed) -> f64| {
            Vec::from_iter(row.iter().map(|launches| Vec::from_iter(launches.iter().map(value))))
        };
        let (costs, times) = (of_each(&|it| it.predicted(coefficients)), of_each(&|it| it.time));
        let pairs = costs.iter().flatten().zip(times.iter().flatten());
        errors.extend(pairs.map(|(cost, time)| (cost / time).ln()));
        let chosen = chosen_time(row, &costs).zip(chosen_time(row, &times));
        losses.extend(chosen.map(|(chosen, best)| (chosen / best).ln()));
    }
    [errors, losses]
}

fn loss(rows: &[Row], mut coefficients: Coefficients) -> f64 {
    let ([errors, losses], mut last) = (misses(rows, coefficients), FITTED);
    let moves =
        each(&mut coefficients).into_iter().zip(each(&mut last)).map(|(a, b)| (*a / *b).ln());
    mean(errors.iter().map(|error| USUAL_ERROR * (error.hypot(USUAL_ERROR) - USUAL_ERROR)))
        + CHOICE * mean(losses.into_iter())
        + INERTIA * moves.map(|it| it * it).sum::<f64>()
}

fn each(coefficients: &mut Coefficients) -> Vec<&mut f64> {
    macro_rules! fields {
        ($($field:ident)*) => {{
            let Coefficients { $($field),* } = coefficients;
            vec![$($field),*]
        }};
    }
    fields!(
        twiddle join step lattice in_parts gather placing dividing cached_code spills
        short_loads short_stores misaligned_loads misaligned_stores scattered split_loads port
        flight_nanos group_nanos serial cached_trip full_cache write_back large_tiles ticket_bytes
        crowded_risk in_parts_risk stalled_waves cached_item cached_waste exposed
        operand_nanos ticket_nanos chain_ticket_nanos link_nanos
    )
}

fn report(name: &str, rows: &[Row], coefficients: Coefficients) {
    let [errors, losses] = misses(rows, coefficients);
    println!(
        "{name}: {} times are off by {:.1}%, and {} chosen plans take {:.1}% longer than the fastest",
        errors.len(),
        100.0 * mean(errors.iter().map(|error| error.abs())),
        losses.len(),
        100.0 * mean(losses.iter().copied()),
    );
}

/// Tries each coefficient a little larger and a little smaller, and keeps the moves that help.
#[test]
#[ignore = "scripts/fit-model runs it, with SURVEY set"]
fn fit_coefficients() {
    let rows = read(&std::fs::read_to_string(std::env::var_os("SURVEY").unwrap()).unwrap());
    assert!(!rows.is_empty(), "the survey has no samples");
    let (mut coefficients, mut least) = (FITTED, loss(&rows, FITTED));
    let moved = |mut coefficients: Coefficients, (number, factor): (usize, f64)| {
        *each(&mut coefficients)[number] *= factor;
        coefficients
    };
    for factor in [1.4, 1.4, 1.2, 1.2, 1.2, 1.08, 1.08, 1.08, 1.03, 1.03_f64] {
        let numbers = 0..each(&mut coefficients).len();
        let moves = numbers.flat_map(|number| [(number, factor), (number, factor.recip())]);
        let mut tried =
            map_in_parallel(moves.collect(), |it| (loss(&rows, moved(coefficients, it)), it));
        tried.retain(|(loss, _)| *loss < least);
        tried.sort_by(|a, b| a.0.total_cmp(&b.0));
        for (_, step) in tried {
            let now = loss(&rows, moved(coefficients, step));
            if now < least {
                (coefficients, least) = (moved(coefficients, step), now);
            }
        }
    }
    each(&mut coefficients).into_iter().for_each(|it| *it = format!("{it:.2e}").parse().unwrap());
    report("before", &rows, FITTED);
    report("after", &rows, coefficients);
    println!("{coefficients:#?}");
}
