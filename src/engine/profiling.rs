//! Measures a device's profile with the kernels of `cl/profile.cl`.

use std::sync::Arc;
use std::time::Instant;

use super::text::{Text, cl_file};
use crate::error::Result;
use crate::plan::Limits;
use crate::plan::hardware::Profile;
use crate::plan::ir::request::Precision;
use crate::runtime::{Allocation, Arg, interrupt};
use crate::{Device, DeviceProfile, Queue};

/// Of each of two buffers. No cache holds as much.
const MOST_BYTES: u64 = 512 << 20;
const LEAST_CACHE_BYTES: usize = 256 << 10;
const GROUP_SIZE: usize = 256;
const TURNS: usize = 32;
/// What a work-item of `copy` reads, and one of `read_again` or of a turn of `exchange`.
const ELEMENT_BYTES: usize = 16;
const ITEM_BYTES: usize = 4 * ELEMENT_BYTES;

/// Long enough for the host's clock, and far too short for a watchdog.
const LEAST_SECONDS: f64 = 0.005;
const TIMINGS: usize = 4;
/// Ids must count in 32 bits.
const MOST_WORK: usize = 1 << 30;

/// Reading at this many times the speed of memory shows a cache.
const CACHE_GAIN: f64 = 1.15;
/// Reading at less than this share of a cache's speed has outgrown it.
const OUTGROWN: f64 = 0.9;

impl Device {
    /// Measures how fast the device is, which takes a few seconds and up to 1 GiB of its memory.
    /// The figures are kept in the disk cache, and devices that are opened later plan with them.
    /// Nothing else should be running on the device.
    pub fn measure_profile(&self) -> Result<DeviceProfile> {
        let measured = Profiler::new(self)?.measure()?;
        log::debug!("before rounding: {measured:?}");
        Ok(self.keep_profile(measured))
    }
}

pub(super) fn source(limits: &Limits, precision: Precision) -> String {
    let mut text = Text::default();
    text.flag("USES_F64", precision == Precision::Double);
    text.define("MOST_GROUP_SIZE", group_size(limits)).define("TURNS", TURNS);
    text.append(&[cl_file!("profile.cl")]).finish()
}

/// Half of the local memory is left to the driver.
fn group_size(limits: &Limits) -> usize {
    (limits.local_memory / 2 / ITEM_BYTES).clamp(1, GROUP_SIZE)
}

struct Profiler {
    /// Its own, so that it does not time the caller's work.
    queue: Queue,
    data: Arc<Allocation>,
    sink: Arc<Allocation>,
}

impl Profiler {
    fn new(device: &Device) -> Result<Self> {
        let limits = device.limits();
        let bytes = MOST_BYTES.min(limits.global_memory / 16).min(limits.max_allocation) as usize;
        let bytes = bytes.max(ITEM_BYTES) / ITEM_BYTES * ITEM_BYTES;
        let (data, sink) = (device.allocate(bytes)?, device.allocate(bytes)?);
        Ok(Self { queue: device.new_queue()?, data, sink })
    }

    fn measure(&self) -> Result<Profile> {
        let (device, bytes) = (self.queue.device(), self.data.bytes());
        let (data, sink) = (Arg::Read(&self.data), Arg::Write(&self.sink));
        let (limits, elements) = (device.limits(), bytes / ELEMENT_BYTES);
        let single = Precision::Single;
        // SAFETY: for each of these kernels, the arguments are its own, and both buffers hold
        // `elements`. Only `scramble` and `copy` index them by id.
        let launcher = |name, precision, args| unsafe { self.launcher(name, precision, args) };

        launcher("scramble", single, vec![Arg::Write(&self.data)])?(elements)?;
        let copy = launcher("copy", single, vec![data, sink])?;
        let copies = self.rate(1, |count| (0..count).try_for_each(|_| copy(elements)))?;
        let nothing = launcher("nothing", single, vec![sink])?;
        let launches = self.rate(16, |count| (0..count).try_for_each(|_| nothing(1)))?;
        let exchanges = self.rate(GROUP_SIZE, launcher("exchange", single, vec![sink])?)?;
        let multiply_adds = |precision: Precision| -> Result<usize> {
            let kernel = launcher("multiply_add", precision, vec![sink, Arg::F32(0.999)])?;
            let each = TURNS * 16 * 32 / precision.real().size();
            Ok((self.rate(GROUP_SIZE, kernel)? * each as f64) as usize)
        };
        let read_rate = |bytes: usize| -> Result<(usize, f64)> {
            let quarter = bytes / ITEM_BYTES;
            let read = launcher("read_again", single, vec![data, sink, Arg::U32(quarter as u32)])?;
            Ok((bytes, self.rate(quarter, read)?))
        };
        let sizes = (LEAST_CACHE_BYTES.ilog2()..=bytes.ilog2()).flat_map(|n| [1 << n, 3 << n >> 1]);
        let reads = sizes.filter(|&size| size <= bytes).map(read_rate);
        let reads = reads.collect::<Result<Vec<_>>>()?;
        log::debug!("bytes, and work-items that read them in a nanosecond: {reads:?}");
        Ok(Profile {
            bandwidth: (copies * 2.0 * bytes as f64) as usize,
            cache_bytes: last_cache(&reads).unwrap_or(limits.profile.cache_bytes),
            launch_nanos: launches.recip() as usize,
            f32_rate: multiply_adds(single)?,
            f64_rate: match limits.fp64 {
                true => multiply_adds(Precision::Double)?,
                false => limits.profile.f64_rate,
            },
            local_bandwidth: (exchanges * (TURNS * 2 * ITEM_BYTES) as f64) as usize,
        })
    }

    /// Compiles a kernel, and gives what enqueues so many of its work-items.
    ///
    /// # Safety
    /// As for [`Queue::launch_over`], with any number that the result is given.
    unsafe fn launcher<'a>(
        &'a self,
        name: &str,
        precision: Precision,
        args: Vec<Arg<'a>>,
    ) -> Result<impl Fn(usize) -> Result<()> + use<'a>> {
        let device = self.queue.device();
        let (kernel, _) = device.kernel(&source(device.limits(), precision), name)?;
        let sizes = (group_size(device.limits()), ITEM_BYTES);
        // SAFETY: the caller's promise.
        Ok(move |items| unsafe { self.queue.launch_over(&kernel, 0..items, sizes, &args) })
    }

    /// The most work that is done in a nanosecond. The amount that is timed grows from `work`,
    /// so a slow device is never given much.
    fn rate(&self, mut work: usize, enqueue: impl Fn(usize) -> Result<()>) -> Result<f64> {
        let seconds = |work: usize| -> Result<f64> {
            interrupt::check()?;
            let start = Instant::now();
            enqueue(work).and_then(|()| self.queue.finish())?;
            Ok(start.elapsed().as_secs_f64())
        };
        // The first launch may compile, and fills the cache.
        seconds(work)?;
        // One timing that was held up must not pass for enough work.
        while work < MOST_WORK && (seconds(work)? < LEAST_SECONDS || seconds(work)? < LEAST_SECONDS)
        {
            work *= 2;
        }
        let least = (0..TIMINGS)
            .try_fold(f64::INFINITY, |least, _| seconds(work).map(|time| time.min(least)))?;
        Ok(work as f64 / least / 1e9)
    }
}

/// The most bytes that are read again at the full speed of the last cache, from the speeds at
/// rising sizes. `None` if no cache shows.
fn last_cache(reads: &[(usize, f64)]) -> Option<usize> {
    let largest = |is_wanted: &dyn Fn(usize, f64) -> bool| {
        reads.iter().copied().rfind(|&(bytes, speed)| is_wanted(bytes, speed))
    };
    let (_, uncached) = reads.last()?;
    let (helped, _) = largest(&|_, speed| speed > CACHE_GAIN * uncached)?;
    // A quarter of what the cache helps with fits it well, and is too much for the level before.
    let (_, cached) = largest(&|bytes, _| bytes <= helped / 4).unwrap_or(reads[0]);
    largest(&|bytes, speed| bytes <= helped && speed >= OUTGROWN * cached).map(|(bytes, _)| bytes)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_cache_is_the_last_level_and_ends_where_reading_slows() {
        let cache = |speed: fn(usize) -> f64| {
            let sizes = [1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 96, 128, 192, 256, 384, 512];
            last_cache(&sizes.map(|size| (size, speed(size))))
        };
        let two_halves = |size| match size {
            ..=24 => 5.5,
            25..=48 => 3.9,
            _ => 3.1,
        };
        let two_levels = |size| match size {
            ..=4 => 4.0,
            5..=96 => 1.8,
            97..=128 => 1.2,
            _ => 0.5,
        };
        assert_eq!([two_halves, two_levels, |_| 1.0].map(cache), [Some(24), Some(96), None]);
    }
}
