//! How everything is timed.

use std::cell::Cell;
use std::time::{Duration, Instant};

use clspectra::{Device, DeviceInfo, Result};
use serde::{Deserialize, Serialize};

use crate::bench::Bench;
use crate::check::is_gpu;

/// The calls in one timing, unless a row has a reason to differ.
pub const CALLS: usize = 10;
const TIMINGS: usize = 5;

/// A GPU that has been idle for so long may have lowered its clocks, and needs this much work to
/// raise them again.
const LONG_IDLE: Duration = Duration::from_secs(1);
const WAKING: Duration = Duration::from_secs(1);

thread_local! {
    static LAST_TIMED: Cell<Option<Instant>> = const { Cell::new(None) };
}

/// The seconds that one call takes.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Timing {
    pub median: f64,
    pub min: f64,
    pub max: f64,
}

impl Timing {
    /// Summarises one sample or more.
    pub fn of(mut seconds: Vec<f64>) -> Self {
        seconds.sort_by(f64::total_cmp);
        Self {
            median: seconds[seconds.len() / 2],
            min: seconds[0],
            max: seconds[seconds.len() - 1],
        }
    }
}

/// NVIDIA's own driver keeps the clocks up, and waking would take the card to its power limit.
fn dozes(device: &DeviceInfo) -> bool {
    is_gpu(device) && !device.platform().starts_with("NVIDIA")
}

/// After one call to warm up, times `calls` calls and the wait for the device, five times over.
/// `reset` runs before each timing, off the clock.
pub fn time<Data>(
    device: &Device,
    calls: usize,
    data: &mut Data,
    mut reset: impl FnMut(&mut Data) -> Result<()>,
    mut call: impl FnMut(&mut Data) -> Result<()>,
) -> Result<Timing> {
    let mut seconds_per_call = |calls: usize| {
        reset(data)?;
        device.finish()?;
        let start = Instant::now();
        (0..calls).try_for_each(|_| call(data))?;
        device.finish()?;
        Ok(start.elapsed().as_secs_f64() / calls as f64)
    };
    seconds_per_call(1)?;
    if dozes(device.info()) && LAST_TIMED.get().is_none_or(|last| last.elapsed() > LONG_IDLE) {
        let start = Instant::now();
        while start.elapsed() < WAKING {
            seconds_per_call(calls)?;
        }
    }
    let seconds = (0..TIMINGS).map(|_| seconds_per_call(calls)).collect::<Result<_>>()?;
    LAST_TIMED.set(Some(Instant::now()));
    Ok(Timing::of(seconds))
}

impl Bench {
    /// [`time`] on the bench's device.
    pub fn time(&self, calls: usize, mut call: impl FnMut() -> Result<()>) -> Result<Timing> {
        self.time_with_reset(calls, &mut (), |()| Ok(()), |()| call())
    }

    /// The same for calls that use up their input, which `reset` restores.
    pub fn time_with_reset<Data>(
        &self,
        calls: usize,
        data: &mut Data,
        reset: impl FnMut(&mut Data) -> Result<()>,
        call: impl FnMut(&mut Data) -> Result<()>,
    ) -> Result<Timing> {
        time(&self.device, calls, data, reset, call)
    }
}
