//! A plan's choices as text, for keeping the result of a measurement. docs/tuning.md has the format.

use super::budget::Budget;
use super::ir::request::Request;
use super::kernel::deals::Dealing;
use super::kernel::geometry::Geometry;
use super::launch::Launch;
use super::launch::blocks::Blocks;
use super::schedule::Schedule;
use super::schedule::splits::is_valid_split;
use super::{Limits, Plan};

/// Part of the name that a measurement is stored under. Raise it when the planner or the kernels
/// change so much that earlier winners may no longer be the fastest.
pub(crate) const PLANNER_VERSION: u32 = 2;

const HEADER: &str = "clspectra tuning 1";

impl Plan {
    pub(crate) fn record(&self) -> String {
        let line = |word: &str, numbers: Vec<usize>| {
            numbers.iter().fold(word.to_owned(), |line, n| format!("{line} {n}"))
        };
        let axes = self.schedule.splits.iter().map(|digits| line("axis", digits.clone()));
        let launches = self
            .launches
            .iter()
            .map(|launch| line("launch", launch.geometries.iter().flat_map(numbers).collect()));
        [HEADER.to_owned()]
            .into_iter()
            .chain(axes)
            .chain([line("cuts", self.schedule.cuts())])
            .chain(launches)
            .map(|line| line + "\n")
            .collect()
    }

    /// The plan that `record` describes, if it computes `request` within `limits`.
    pub(crate) fn from_record(request: &Request, limits: &Limits, record: &str) -> Option<Self> {
        let plan = Self::part_from_record(request, limits, record, 0)?;
        (plan.launches.last()?.passes().end == plan.schedule.passes.len()).then_some(plan)
    }

    /// Likewise, if the record's launches start at `first_pass` and may stop short of the last.
    pub(crate) fn part_from_record(
        request: &Request,
        limits: &Limits,
        record: &str,
        mut first_pass: usize,
    ) -> Option<Self> {
        let lines = record.strip_prefix(HEADER)?.strip_prefix('\n')?.lines();
        let rows = |word: &'static str| {
            let rows = lines.clone().filter_map(move |line| line.strip_prefix(word));
            rows.map(|row| row.split_whitespace().map(|number| number.parse().ok()).collect())
                .collect::<Option<Vec<Vec<usize>>>>()
        };
        let (budget, splits) = (Budget::new(request, limits), rows("axis")?);
        let is_valid = |(axis, digits): (usize, &Vec<usize>)| is_valid_split(request, axis, digits);
        if splits.len() != request.shape.len() || !splits.iter().enumerate().all(is_valid) {
            return None;
        }
        // It may have been cut for many items though there are few, or for other tiles.
        let for_many = Budget::new(&Request { has_few_items: false, ..request.clone() }, limits);
        let cuts = rows("cuts")?;
        let schedule = ([budget.clone(), for_many.clone()].into_iter())
            .chain(for_many.with_smaller_tiles())
            .chain([for_many.with_crowded_tiles()])
            .filter_map(|budget| Schedule::new(request, splits.clone(), &budget))
            .find(|schedule| cuts.iter().all(|cuts| *cuts == schedule.cuts()))?;
        let mut launches = Vec::new();
        for row in rows("launch")? {
            let geometries: Vec<Geometry> = row.chunks(7).map(geometry).collect::<Option<_>>()?;
            let passes = schedule.passes.get(first_pass..first_pass + geometries.len())?;
            let blocks = match (passes, &geometries[..]) {
                ([_], _) => None,
                ([first, second], [a, b])
                    if (a.group_size, a.in_parts) == (b.group_size, b.in_parts) =>
                {
                    let blocks = Blocks::of(request, [first, second], &budget);
                    (blocks.is_some() || schedule.chains_from(first_pass, &budget))
                        .then_some(blocks)?
                }
                _ => return None,
            };
            if !passes.iter().zip(&geometries).all(|(pass, geometry)| geometry.fits(pass, &budget))
            {
                return None;
            }
            launches.push(Launch { first_pass, geometries, blocks });
            first_pass += passes.len();
        }
        Some(Self { budget, schedule, launches })
    }
}

fn numbers(geometry: &Geometry) -> [usize; 7] {
    let Geometry { dealing, lanes, group_size, in_parts } = *geometry;
    let [staged_load, staged_store] = dealing.staged.map(usize::from);
    let (ascending, in_parts) = (dealing.ascending.into(), in_parts.into());
    [dealing.most_radix, ascending, staged_load, staged_store, lanes, group_size, in_parts]
}

fn geometry(numbers: &[usize]) -> Option<Geometry> {
    let &[most_radix, ascending, staged_load, staged_store, lanes, group_size, in_parts] = numbers
    else {
        return None;
    };
    let dealing = Dealing {
        most_radix,
        ascending: ascending == 1,
        staged: [staged_load == 1, staged_store == 1],
    };
    Some(Geometry { dealing, lanes, group_size, in_parts: in_parts == 1 })
}
