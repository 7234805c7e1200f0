//! From a device's limits to a histogram kernel that fits them.

use std::sync::Arc;

use super::source::Source;
use crate::engine::fitting::{limits_after_failure, lowered_limits};
use crate::plan::histogram::{Binning, Counters, Layout, Pixel, Schedule, Store, Summing};
use crate::plan::{Limits, Number};
use crate::runtime::{Build, Device, Kernel};
use crate::{Error, ErrorKind, Result};

/// The extremes kernel keeps two keys for each work-item and axis in local memory.
const MAX_EXTREMES_GROUP: usize = 256;
/// Below this, planning again makes no kernel smaller.
const LEAST_LOCAL_MEMORY: usize = 256;

/// A kernel that is yet to be compiled.
pub(super) struct Design {
    name: &'static str,
    pub source: String,
    pub schedule: Schedule,
    /// Where it keeps its counters, if it counts.
    pub store: Option<Store>,
    pub local_bytes: usize,
}

impl Design {
    pub fn count(limits: &Limits, layout: &Layout, binning: &Binning, masked: bool) -> Self {
        let (pixel, image_pixels) = (&layout.pixel, layout.image_pixels());
        let counters = Counters::new(limits, pixel, binning, image_pixels);
        let words = counters.store.words() + counters.table_words;
        let schedule = Schedule::new(limits, pixel, image_pixels, words);
        let source = Source::new(limits, pixel, &schedule, masked).count(binning, &counters);
        Self {
            name: "count",
            source,
            schedule,
            store: Some(counters.store),
            local_bytes: 4 * words,
        }
    }

    pub fn sum(
        limits: &Limits,
        layout: &Layout,
        binning: &Binning,
        masked: bool,
        summing: Summing,
    ) -> Self {
        let pixel = &Pixel { weight: Some(summing.weight), ..layout.pixel.clone() };
        let counters = Counters::of_sums(limits, pixel, binning, summing, layout.image_pixels());
        let words = counters.store.words() + counters.table_words;
        let schedule = Schedule::new(limits, pixel, layout.image_pixels(), words);
        let source = Source::new(limits, pixel, &schedule, masked).sum(binning, &counters, summing);
        Self { name: "sum", source, schedule, store: Some(counters.store), local_bytes: 4 * words }
    }

    pub fn equalize(
        limits: &Limits,
        layout: &Layout,
        binning: &Binning,
        masked: bool,
        level: Number,
    ) -> Self {
        let mut schedule = Schedule::new(limits, &layout.pixel, layout.image_pixels(), 0);
        // Pixel by pixel, neighbouring work-items write neighbouring levels.
        schedule.loads = 0;
        let source = Source::new(limits, &layout.pixel, &schedule, masked).equalize(binning, level);
        Self { name: "equalize", source, schedule, store: None, local_bytes: 0 }
    }

    pub fn extremes(limits: &Limits, layout: &Layout, masked: bool) -> Self {
        let item_bytes = 16 * layout.pixel.axes;
        let most = MAX_EXTREMES_GROUP.min(limits.local_memory / (2 * item_bytes));
        let limits = Limits { max_group_size: limits.max_group_size.min(most), ..limits.clone() };
        let schedule =
            Schedule::new(&limits, &layout.pixel, layout.image_pixels(), item_bytes / 4 * most);
        let source = Source::new(&limits, &layout.pixel, &schedule, masked).extremes();
        Self {
            name: "extremes",
            source,
            schedule,
            store: None,
            local_bytes: item_bytes * schedule.group,
        }
    }
}

/// Compiles a design, and designs again with less for as long as the kernel exceeds its own limit
/// on groups, takes more local memory than `room`, or is large and fails to build.
pub(super) fn fit(
    device: &Device,
    limits: &Limits,
    room: usize,
    design: impl Fn(&Limits) -> Design,
) -> Result<(Arc<Kernel>, Build, Design)> {
    let mut limits = limits.clone();
    loop {
        let design = design(&limits);
        let (kernel, build) = match device.kernel(&design.source, design.name) {
            Ok(built) => built,
            Err(error) => {
                limits = limits_after_failure(device, error, design.local_bytes, &limits)?;
                continue;
            }
        };
        match lowered_limits(&kernel, design.schedule.group, room, &limits) {
            None => return Ok((kernel, build, design)),
            Some(lower)
                if kernel.local_memory() > room && lower.local_memory < LEAST_LOCAL_MEMORY =>
            {
                let message = format!(
                    "the smallest histogram takes {} bytes of local memory, but the device has {room}",
                    kernel.local_memory()
                );
                return Err(Error::new(ErrorKind::Unsupported, message));
            }
            Some(lower) => limits = lower,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::plan::histogram::{Edges, Grid};

    fn by_value(sample: Number, bins: usize) -> Binning {
        let grid = Grid::new(vec![Edges::even(bins, 0.0, bins as f64).unwrap()]).unwrap();
        Binning::new(sample, &grid).unwrap().counting()
    }

    #[test]
    fn a_kernel_that_takes_too_much_local_memory_is_designed_again() {
        let (device, sample) = (Device::best().unwrap(), Number::U8);
        let layout = Layout::new(Pixel::new(sample, 1), None).unwrap();
        let binning = by_value(sample, 256);
        let design = |limits: &Limits| Design::count(limits, &layout, &binning, false);
        let within =
            |local_memory| Limits { local_memory, is_gpu: true, ..device.limits().clone() };
        let fitted =
            |limit, room| fit(&device, &within(limit), room, design).map(|fitted| fitted.0);

        let room = fitted(16 << 10, usize::MAX).unwrap().local_memory() - 1;
        assert!((1024..=room).contains(&fitted(16 << 10, room).unwrap().local_memory()));
        assert_eq!(fitted(LEAST_LOCAL_MEMORY, 0).unwrap_err().kind(), ErrorKind::Unsupported);
    }

    #[test]
    fn a_failed_build_of_a_large_kernel_is_designed_again() {
        let (device, sample) = (Device::best().unwrap(), Number::U32);
        let limits = Limits { is_gpu: true, ..device.limits().clone() };
        let layout = Layout::new(Pixel::new(sample, 1), None).unwrap();
        let (reported, bins) = (limits.local_memory, limits.local_memory / 5);
        let binning = by_value(sample, bins);
        let fitted = |accepted: usize| {
            let design = |limits: &Limits| {
                let design = Design::count(limits, &layout, &binning, false);
                let refusal = if design.local_bytes > accepted { "#error too large\n" } else { "" };
                Design { source: format!("{refusal}{}", design.source), ..design }
            };
            fit(&device, &limits, usize::MAX, design).map(|(.., design)| design.local_bytes)
        };
        assert!(Design::count(&limits, &layout, &binning, false).local_bytes > reported / 4 * 3);
        assert!(fitted(reported / 2).unwrap() <= reported / 2);
        assert_eq!(fitted(0).unwrap_err().kind(), ErrorKind::BuildFailed);
    }
}
