//! Measured planning: runs candidate plans on the device, and keeps the fastest that is right.

use std::time::Instant;

use super::executable::Executable;
use super::probe::proven_limits;
use super::{Bindings, Span};
use crate::error::Result;
use crate::plan::launches::{Launch, cheapest, launch_options};
use crate::plan::request::Request;
use crate::plan::schedule::Schedule;
use crate::plan::tuning::Budget;
use crate::plan::{Plan, schedules};
use crate::{Buffer, Device, Scalar};

const SCHEDULES_TRIED: usize = 4;
const GEOMETRIES_TRIED: usize = 7;
/// A candidate must be this much faster to count, so that noise picks no winner.
const WORTHWHILE: f64 = 0.99;

/// The batch that candidates are run on.
pub(crate) struct Trial<'a> {
    pub(crate) items: usize,
    /// Of the input and the output, in real numbers.
    pub(crate) lens: [usize; 2],
    /// Chosen so that repeating a transform in place does not overflow.
    pub(crate) scalars: &'a [f64],
    /// The relative L2 distance allowed between two plans' results.
    pub(crate) tolerance: f64,
    pub(crate) scratch_limit: Option<usize>,
}

struct Race<'a, T> {
    device: &'a Device,
    request: &'a Request,
    trial: &'a Trial<'a>,
    input: Buffer<T>,
    output: Buffer<T>,
    expected: Vec<T>,
    best: (f64, Plan),
}

/// The fastest plan found, starting from `modelled`, whose results all others must match.
///
/// # Safety
/// The request has no operands, its numbers are `T`, and the trial's lengths hold its items.
pub(crate) unsafe fn fastest_plan<T: Scalar>(
    device: &Device,
    request: &Request,
    modelled: &Executable,
    trial: &Trial<'_>,
) -> Result<Plan> {
    let mut state = 1_u32;
    let noise = std::iter::repeat_with(|| {
        state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        T::from_f32(state as i32 as f32 / i32::MAX as f32).unwrap_or_default()
    });
    let lens = if request.in_place { [trial.lens[0].max(trial.lens[1]); 2] } else { trial.lens };
    // The device refuses what is too large before the host is asked for as much.
    let (mut input, output) = (device.zeros(lens[0])?, device.zeros(lens[1])?);
    input.write(&noise.take(lens[0]).collect::<Vec<T>>())?;
    let best = (f64::INFINITY, modelled.plan.clone());
    let mut race = Race { device, request, trial, input, output, expected: Vec::new(), best };
    race.expected = race.result(modelled)?;
    race.best.0 = race.seconds(modelled)?;

    let budget = Budget::new(request, &proven_limits(device));
    for schedule in schedules(request, &budget).take(SCHEDULES_TRIED) {
        let mut options = launch_options(request, &schedule, &budget);
        race.enter(&budget, &schedule, cheapest(&options).map(|(_, launches)| launches))?;
        options.iter_mut().for_each(|options| options.retain(|(_, launch)| launch.relay.is_none()));
        race.enter(&budget, &schedule, cheapest(&options).map(|(_, launches)| launches))?;
    }
    let Plan { schedule, launches, .. } = race.best.1.clone();
    let options = launch_options(request, &schedule, &budget);
    for (number, launch) in launches.iter().enumerate() {
        let others = options[launch.first_pass].iter().map(|(_, other)| other);
        for other in varied(others.filter(|other| other.passes() == launch.passes())) {
            let mut launches = race.best.1.launches.clone();
            launches[number] = other.clone();
            race.enter(&budget, &schedule, Some(launches))?;
        }
    }
    Ok(race.best.1)
}

/// The first few launches that differ in radices, lanes or group size.
fn varied<'a>(launches: impl Iterator<Item = &'a Launch>) -> impl Iterator<Item = &'a Launch> {
    let mut seen = std::collections::HashSet::new();
    let kind = |launch: &Launch| -> Vec<_> {
        launch.geometries.iter().map(|g| (g.dealing.most_radix, g.lanes, g.group_size)).collect()
    };
    launches.filter(move |launch| seen.insert(kind(launch))).take(GEOMETRIES_TRIED)
}

impl<T: Scalar> Race<'_, T> {
    fn enter(
        &mut self,
        budget: &Budget,
        schedule: &Schedule,
        launches: Option<Vec<Launch>>,
    ) -> Result<()> {
        let Some(launches) = launches else { return Ok(()) };
        let plan = Plan { budget: budget.clone(), schedule: schedule.clone(), launches };
        let record = plan.record();
        if record == self.best.1.record() || plan.items_within(self.trial.scratch_limit, 1).is_err()
        {
            return Ok(());
        }
        let Some(candidate) = Executable::if_it_fits(self.device, self.request, plan, &mut false)
        else {
            return Ok(());
        };
        let seconds = self.seconds(&candidate)?;
        log::debug!("{seconds:.3e} s for {record:?}");
        if seconds < WORTHWHILE * self.best.0 {
            if self.is_right(&candidate)? {
                self.best = (seconds, candidate.plan);
            } else {
                log::warn!("a candidate plan gave other results, and is not used: {record:?}");
            }
        }
        Ok(())
    }

    fn is_right(&mut self, candidate: &Executable) -> Result<bool> {
        let (result, square) =
            (self.result(candidate)?, |x: T| x.to_f64().map_or(f64::NAN, |x| x * x));
        let difference: f64 = result.iter().zip(&self.expected).map(|(&a, &b)| square(a - b)).sum();
        Ok(difference
            <= self.trial.tolerance.powi(2) * self.expected.iter().map(|&x| square(x)).sum::<f64>())
    }

    fn result(&mut self, executable: &Executable) -> Result<Vec<T>> {
        if self.request.in_place {
            self.output.copy_from(&self.input)
        } else {
            self.output.fill(T::zero())
        }?;
        self.run(executable, 1)?;
        self.output.to_vec()
    }

    /// The best of a few timings that are each long enough for the host's clock.
    fn seconds(&self, executable: &Executable) -> Result<f64> {
        self.run(executable, 1)?;
        let calls = (0.004 / self.run(executable, 1)?).clamp(1.0, 200.0) as usize;
        (0..3).try_fold(f64::INFINITY, |best, _| Ok(best.min(self.run(executable, calls)?)))
    }

    /// The seconds that each call took.
    fn run(&self, executable: &Executable, calls: usize) -> Result<f64> {
        let (input, output) = (
            if self.request.in_place { &self.output } else { &self.input }.view(..)?,
            self.output.view(..)?,
        );
        let bindings = Bindings {
            scalars: self.trial.scalars,
            ..Bindings::new(Span::from(&input), Span::from(&output), self.trial.items)
        };
        let start = Instant::now();
        for _ in 0..calls {
            // SAFETY: the promise made to `fastest_plan`, and the buffers are this race's own.
            unsafe { executable.run(self.device.queue(), &bindings) }?;
        }
        self.device.finish()?;
        Ok(start.elapsed().as_secs_f64() / calls as f64)
    }
}
