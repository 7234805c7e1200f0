//! Histograms of host samples on several devices. Each counts its chunks, and the host adds up.

use super::arrays::Data;
use super::{Arrays, Countable, Counts, Histogram, Sums, WeightedHistogram};
use crate::engine::histogram::Input;
use crate::engine::parallel::map_in_parallel;
use crate::host::{HostOptions, Team};
use crate::{DeviceCounts, Error, MultiDevice, Result, Scalar};

/// A smaller image is not worth splitting among devices.
const LEAST_ITEM_BYTES: usize = 1 << 20;

impl<T: Countable> MultiDevice<Histogram<T>> {
    /// [`Histogram::count_host`], shared among the devices. The counts are exactly those of one.
    pub fn count_host(&self, samples: &[T]) -> Result<Vec<Counts>> {
        self.count_joint(samples)
    }

    /// As [`count_host`](Self::count_host), with a slice for each axis.
    pub fn count_joint<'a>(&self, samples: impl Into<Arrays<'a, T>>) -> Result<Vec<Counts>> {
        let (crew, team) = (Crew::new(self.team(), self.plans().iter())?, self.team());
        let data = crew.plans[0].data(samples.into())?;
        let mut parts = team.all(self.plans().iter().map(|plan| plan.zeros(data.images())))?;
        crew.for_each_input(&data, &mut parts, |device, input, part| {
            let Histogram { plan, queue, .. } = crew.plans[device];
            plan.counter.add(queue, input, &mut part.totals)
        })?;
        total(team, &parts)
    }

    /// [`Histogram::fit_host`], shared among the devices: one range for all of them.
    pub fn fit_host(&self, samples: &[T]) -> Result<Self> {
        let (crew, team) = (Crew::new(self.team(), self.plans().iter())?, self.team());
        let data = crew.plans[0].data(samples.into())?;
        let mut finders = team.all(map_in_parallel(crew.plans.clone(), Histogram::range_finder))?;
        crew.for_each_input(&data, &mut finders, |device, input, finder| {
            finder.include(&crew.plans[device].queue, input)
        })?;
        let grid = crew.plans[0].grid_over(&finders)?;
        let fitted = map_in_parallel(crew.plans, |plan| plan.with_grid(grid.clone()));
        Ok(self.with_plans(team.all(fitted)?))
    }
}

impl<T: Countable, W: Scalar> MultiDevice<WeightedHistogram<T, W>> {
    /// [`WeightedHistogram::sum`] of slices, shared among the devices. The sums are those of one
    /// device, bit for bit.
    pub fn sum<'a>(
        &self,
        samples: impl Into<Arrays<'a, T>>,
        weights: &'a [W],
    ) -> Result<Vec<Sums>> {
        let (team, plans) = (self.team(), self.plans());
        let crew = Crew::new(team, plans.iter().map(|plan| &plan.histogram))?;
        if let Some(device) = plans.iter().position(|plan| plan.moments != plans[0].moments) {
            return Err(team.odd_one_out(device));
        }
        let data = crew.plans[0].weighted_data(samples.into(), weights.into())?;
        let mut parts = team.all(plans.iter().map(|plan| plan.zeros(data.images())))?;
        crew.for_each_input(&data, &mut parts, |device, input, part| {
            plans[device].add_input(input, part)
        })?;

        let counts =
            total(team, &Vec::from_iter(parts.iter_mut().filter_map(|part| part.counts.take())))?;
        let mut whole = parts.swap_remove(0);
        parts.iter().try_for_each(|part| whole.exact.absorb(&part.exact))?;
        let mut sums = whole.read()?;
        sums.iter_mut().zip(counts).for_each(|(sums, counts)| sums.counts = Some(counts));
        Ok(sums)
    }
}

fn total(team: &Team, parts: &[DeviceCounts]) -> Result<Vec<Counts>> {
    let parts = team.all(parts.iter().map(DeviceCounts::read))?;
    Ok(parts.into_iter().reduce(Counts::sums).unwrap_or_default())
}

/// The plans of a team's devices, which are alike.
struct Crew<'a, T> {
    team: &'a Team,
    plans: Vec<&'a Histogram<T>>,
}

impl<'a, T: Countable> Crew<'a, T> {
    fn new(team: &'a Team, plans: impl Iterator<Item = &'a Histogram<T>>) -> Result<Self> {
        let plans = Vec::from_iter(plans);
        let essence = |plan: &'a Histogram<T>| {
            let task = &plan.plan.task;
            (&task.layout, &task.grid, task.masked)
        };
        match plans.iter().position(|other| essence(other) != essence(plans[0])) {
            Some(device) => Err(team.odd_one_out(device)),
            None => Ok(Self { team, plans }),
        }
    }

    /// Calls `work` on each chunk of `data`, with the number and the part of the device it is on.
    fn for_each_input<S: Send>(
        &self,
        data: &Data<'_>,
        parts: &mut [S],
        work: impl Fn(usize, &Input<'_>, &mut S) -> Result<()> + Sync,
    ) -> Result<()> {
        if !data.is_on_host() {
            return Err(Error::invalid("several devices share only slices, and no buffers"));
        }
        // Images stay whole if there are enough of them to go round.
        let even = (data.host_bytes() / (2 * parts.len())).max(LEAST_ITEM_BYTES);
        let budget = self.plans.iter().map(|plan| plan.host_item_bytes()).fold(even, usize::min);
        for route in data.routes(budget) {
            let work = &work;
            let calls =
                self.plans.iter().zip(&mut *parts).enumerate().map(|(device, (plan, part))| {
                    plan.call(data, route, move |input| work(device, input, part))
                });
            self.team.share(calls.collect(), route.bytes, &mut [], HostOptions::new())?;
        }
        Ok(())
    }
}
