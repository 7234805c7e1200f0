//! A device's profile, and where a measured one is kept.

use std::fmt;

use super::Device;
use super::disk_cache::DiskCache;
use crate::plan::Limits;
use crate::plan::hardware::Profile;

/// How fast plans take a device to be: its bandwidth, cache, launches and arithmetic. It displays
/// as one line.
///
/// The figures are estimated from what the driver reports, until [`Device::measure_profile`] has run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DeviceProfile {
    pub(super) figures: Profile,
    is_measured: bool,
    has_f64: bool,
}

impl DeviceProfile {
    /// Whether the figures were measured, and not estimated.
    pub fn is_measured(&self) -> bool {
        self.is_measured
    }

    /// The one that `disk` has for these limits, or else their own.
    pub(super) fn find(disk: &DiskCache, limits: &Limits) -> Self {
        let record = disk.load(&["record", &record_name(limits)]);
        let kept = record.and_then(|record| Profile::from_record(str::from_utf8(&record).ok()?));
        let figures = kept.unwrap_or(limits.profile);
        Self { figures, is_measured: kept.is_some(), has_f64: limits.fp64 }
    }
}

/// What is measured within lowered limits, or on a part of a device, does not hold for the whole.
fn record_name(limits: &Limits) -> String {
    let Limits { compute_units, max_group_size, local_memory, max_allocation, fp64, .. } = limits;
    format!("profile {compute_units} {max_group_size} {local_memory} {max_allocation} {fp64}")
}

impl Device {
    /// Rounds a measured profile, and keeps it for the devices that are opened later.
    pub(crate) fn keep_profile(&self, measured: Profile) -> DeviceProfile {
        let figures = measured.rounded(&self.info().limits.profile);
        self.store_record(&record_name(self.limits()), figures.record().as_bytes());
        DeviceProfile { figures, is_measured: true, has_f64: self.limits().fp64 }
    }
}

impl fmt::Display for DeviceProfile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Profile { bandwidth, f32_rate, f64_rate, local_bandwidth, .. } = self.figures;
        let origin = if self.is_measured { "measured" } else { "estimated" };
        let cache = self.figures.cache_bytes as f64 / f64::from(1 << 20);
        let launch = self.figures.launch_nanos as f64 / 1e3;
        write!(f, "{origin}: memory {bandwidth} GB/s, cache {cache:.1} MiB, ")?;
        write!(f, "local memory {local_bandwidth} GB/s, launch {launch:.1} µs, ")?;
        write!(f, "f32 {} GFLOP/s", 2 * f32_rate)?;
        if self.has_f64 { write!(f, ", f64 {} GFLOP/s", 2 * f64_rate) } else { Ok(()) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn later_devices_plan_with_a_measured_profile_unless_its_record_is_damaged() {
        let folder = tempfile::tempdir().unwrap();
        let whole = Device::builder().cache_folder(folder.path());
        let builder = whole.clone().max_allocation(1 << 20);
        let device = builder.clone().open().unwrap();
        let estimated = builder.profile_of(device.info());
        assert!(!estimated.is_measured() && estimated.figures == device.limits().profile);

        let measured = device.measure_profile().unwrap();
        assert!(measured.is_measured() && measured.to_string().starts_with("measured: "));
        assert_eq!(builder.profile_of(device.info()), measured);
        assert!(!whole.profile_of(device.info()).is_measured());

        let planned_with = || builder.clone().open().unwrap().limits().profile;
        let bandwidth = 4 * estimated.figures.bandwidth;
        let faster = device.keep_profile(Profile { bandwidth, ..estimated.figures }).figures;
        assert_eq!((planned_with(), faster.bandwidth), (faster, bandwidth));

        let cut_short = &faster.record().into_bytes()[..40];
        device.store_record(&record_name(device.limits()), cut_short);
        assert_eq!(planned_with(), estimated.figures);
    }
}
