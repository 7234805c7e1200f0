//! Choosing a device, and the options that it is opened with.

use std::ffi::OsString;
use std::path::PathBuf;
use std::slice;

use super::context::Context;
use super::device::{Device, Settings};
use super::disk_cache::DiskCache;
use super::info::DeviceInfo;
use super::profile::DeviceProfile;
use crate::error::{Error, ErrorKind, Result};
use crate::plan::Limits;
use crate::plan::hardware::{DeviceKind, GPU_DRIVER_ADVICE};

/// Options for opening a [`Device`]. What is set here wins over the environment.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct DeviceBuilder {
    choice: Option<Choice>,
    cache: CachePlace,
    ignore_environment: bool,
    max_group_size: Option<usize>,
    max_local_memory: Option<usize>,
    max_allocation: Option<u64>,
    portable: Option<bool>,
}

#[derive(Clone, Debug)]
pub(super) enum Choice {
    Index(usize),
    Name(String),
    IndexOrName(String),
}

#[derive(Clone, Debug, Default)]
enum CachePlace {
    #[default]
    Usual,
    Folder(PathBuf),
    Nowhere,
}

impl DeviceBuilder {
    /// Chooses the device by its index in [`Device::list`], or by part of its name, vendor or
    /// platform, ignoring case. The default is `CLSPECTRA_DEVICE`, or else the best device.
    pub fn select(self, index_or_name: impl Into<String>) -> Self {
        self.choose(Choice::IndexOrName(index_or_name.into()))
    }

    /// Keeps compiled programs in `folder`. The default is `CLSPECTRA_CACHE`, or else `clspectra`
    /// in the user's cache folder.
    pub fn cache_folder(self, folder: impl Into<PathBuf>) -> Self {
        Self { cache: CachePlace::Folder(folder.into()), ..self }
    }

    /// Switches off the disk cache, so that the library reads and writes no files.
    pub fn no_disk_cache(self) -> Self {
        Self { cache: CachePlace::Nowhere, ..self }
    }

    /// Ignores `CLSPECTRA_DEVICE`, `CLSPECTRA_CACHE` and `CLSPECTRA_PORTABLE`.
    pub fn ignore_environment(self) -> Self {
        Self { ignore_environment: true, ..self }
    }

    /// Lowers the number of work-items that plans put in a group.
    pub fn max_group_size(self, work_items: usize) -> Self {
        Self { max_group_size: Some(work_items), ..self }
    }

    /// Lowers the local memory that plans give a group.
    pub fn max_local_memory(self, bytes: usize) -> Self {
        Self { max_local_memory: Some(bytes), ..self }
    }

    /// Lowers the size of the largest buffer.
    pub fn max_allocation(self, bytes: u64) -> Self {
        Self { max_allocation: Some(bytes), ..self }
    }

    /// Keeps to what works on every device: no vendor's capabilities, and host data is copied
    /// even where the device could use it in place. The default is `CLSPECTRA_PORTABLE`, or else off.
    pub fn portable(self, portable: bool) -> Self {
        Self { portable: Some(portable), ..self }
    }

    /// The profile that `device` would plan with if it were opened with these options.
    pub fn profile_of(&self, device: &DeviceInfo) -> DeviceProfile {
        DeviceProfile::find(&self.disk_cache(device), &self.lowered_limits(device))
    }

    /// Opens the device.
    pub fn open(self) -> Result<Device> {
        self.open_in_turn(0)
    }

    /// Opens the device that comes `turn` places after the chosen one, among those like it.
    pub(crate) fn open_in_turn(self, turn: usize) -> Result<Device> {
        let devices = DeviceInfo::list()?;
        let from_environment = || {
            let text = self.variable("CLSPECTRA_DEVICE")?.to_string_lossy().into_owned();
            Some((Choice::IndexOrName(text), " (from CLSPECTRA_DEVICE)"))
        };
        let (choice, source) = (self.choice.clone().map(|choice| (choice, "")))
            .or_else(from_environment)
            .unwrap_or((Choice::Name(String::new()), ""));
        let info = choice.find(&devices).ok_or_else(|| choice.not_found(source, &devices))?;
        let alike: Vec<_> = choice.alike(info, &devices).collect();
        let settings = self.settings(Context::open(alike[turn % alike.len()])?)?;
        Device::with_new_queue(settings)
    }

    pub(super) fn choose(self, choice: Choice) -> Self {
        Self { choice: Some(choice), ..self }
    }

    pub(super) fn settings(&self, context: std::sync::Arc<Context>) -> Result<Settings> {
        if self.max_group_size == Some(0) || self.max_allocation == Some(0) {
            return Err(Error::invalid("max_group_size and max_allocation must be at least 1"));
        }
        let (mut limits, disk) =
            (self.lowered_limits(&context.info), self.disk_cache(&context.info));
        limits.profile = DeviceProfile::find(&disk, &limits).figures;
        Ok(Settings { context, limits, disk })
    }

    fn lowered_limits(&self, device: &DeviceInfo) -> Limits {
        let mut limits = device.limits.clone();
        lower(&mut limits.max_group_size, self.max_group_size);
        lower(&mut limits.local_memory, self.max_local_memory);
        lower(&mut limits.max_allocation, self.max_allocation);
        limits.local_memory_cap = self.max_local_memory;
        let is_asked_for = self.variable("CLSPECTRA_PORTABLE").is_some_and(|it| !switches_off(&it));
        limits.portable = self.portable.unwrap_or(is_asked_for);
        limits
    }

    fn disk_cache(&self, device: &DeviceInfo) -> DiskCache {
        DiskCache::new(self.resolve_cache_folder(), &device.identity())
    }

    fn resolve_cache_folder(&self) -> Option<PathBuf> {
        let folder = match (&self.cache, self.variable("CLSPECTRA_CACHE")) {
            (CachePlace::Nowhere, _) => return None,
            (CachePlace::Folder(folder), _) => folder.clone(),
            (CachePlace::Usual, Some(value)) if switches_off(&value) => return None,
            (CachePlace::Usual, Some(folder)) => folder.into(),
            (CachePlace::Usual, None) => dirs::cache_dir()?.join("clspectra"),
        };
        std::path::absolute(folder).ok()
    }

    fn variable(&self, name: &str) -> Option<OsString> {
        if self.ignore_environment {
            return None;
        }
        std::env::var_os(name).filter(|value| !value.is_empty())
    }
}

fn switches_off(value: &OsString) -> bool {
    ["off", "0", "none", "false"].iter().any(|word| value.eq_ignore_ascii_case(word))
}

fn lower<T: Ord + Copy>(limit: &mut T, to: Option<T>) {
    *limit = to.map_or(*limit, |to| to.min(*limit));
}

impl Choice {
    fn find<'a>(&self, devices: &'a [DeviceInfo]) -> Option<&'a DeviceInfo> {
        match self.resolved(devices) {
            Self::Index(index) => devices.get(index),
            Self::Name(part) | Self::IndexOrName(part) => best_named(devices, &part),
        }
    }

    fn resolved(&self, devices: &[DeviceInfo]) -> Self {
        let Self::IndexOrName(text) = self else { return self.clone() };
        // Longer numbers are model names, such as 4090.
        let index = text.trim().parse().ok().filter(|&index| index < devices.len().max(100));
        index.map_or_else(|| Self::Name(text.trim().to_owned()), Self::Index)
    }

    /// `found`, and then the others of its platform and kind that this choice allows.
    fn alike<'a>(
        &self,
        found: &'a DeviceInfo,
        devices: &'a [DeviceInfo],
    ) -> impl Iterator<Item = &'a DeviceInfo> + use<'a> {
        let choice = self.resolved(devices);
        let is_alike = move |other: &&DeviceInfo| {
            other.index() != found.index()
                && other.why_unusable().is_none()
                && (other.platform(), other.kind()) == (found.platform(), found.kind())
                && matches!(&choice, Self::Name(part) if best_named(slice::from_ref(other), part).is_some())
        };
        std::iter::once(found).chain(devices.iter().filter(is_alike))
    }

    fn not_found(&self, source: &str, devices: &[DeviceInfo]) -> Error {
        let wanted = match self {
            Self::Index(index) => format!("has index {index}"),
            Self::Name(text) | Self::IndexOrName(text) => format!("matches \"{text}\""),
        };
        let list: String = devices.iter().map(|d| format!("\n  {}: {d}", d.index())).collect();
        let mut message = format!("no device {wanted}{source}; choose one by index or name:{list}");
        if devices.iter().all(|device| device.kind() == DeviceKind::Cpu) {
            message += &format!("\nNo GPU is listed: {GPU_DRIVER_ADVICE}");
        }
        Error::new(ErrorKind::NoSuchDevice, message)
    }
}

/// The best device whose name contains `part`, or failing that its vendor or platform. One that
/// cannot be used comes last.
fn best_named<'a>(devices: &'a [DeviceInfo], part: &str) -> Option<&'a DeviceInfo> {
    let part = part.to_lowercase();
    let matches = |text: &str| text.to_lowercase().contains(&part);
    let is_named = |d: &&DeviceInfo| [d.name(), d.vendor(), d.platform()].into_iter().any(matches);
    let named = Vec::from_iter(devices.iter().filter(is_named));
    let listed = Vec::from_iter(named.iter().map(|d| &d.answers));
    named
        .into_iter()
        .min_by_key(|d| (d.why_unusable().is_some(), !matches(d.name()), d.answers.rank(&listed)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::plan::hardware::{Answers, known};

    fn listed<const N: usize>(answers: [Answers; N]) -> Vec<DeviceInfo> {
        let id = DeviceInfo::list().unwrap()[0].id;
        (0..).zip(answers).map(|(index, answers)| DeviceInfo::new(id, index, answers)).collect()
    }

    #[test]
    fn a_radeon_is_found_by_its_board_and_by_its_chip() {
        let devices = listed([known::pocl_cpu(), known::clover_rx_580(), known::rocm_rx_6800()]);
        for part in ["", "radeon", "RX 6800", "gfx1030"] {
            assert_eq!(best_named(&devices, part).unwrap().index(), 2, "{part}");
        }
    }

    #[test]
    fn a_device_that_cannot_serve_is_passed_over_and_refused_with_the_reason() {
        let devices = listed([known::clover_rx_580(), known::pocl_cpu()]);
        assert_eq!(best_named(&devices, "").unwrap().index(), 1);
        let asked_for = best_named(&devices, "radeon").unwrap();
        let error = Context::open(asked_for).err().unwrap();
        assert_eq!(error.kind(), ErrorKind::Unsupported);
        for text in [error.to_string(), asked_for.to_string()] {
            assert!(text.contains("OpenCL 1.1") && text.contains("RUSTICL_ENABLE"), "{text}");
        }
    }

    #[test]
    fn a_list_without_a_gpu_comes_with_advice_on_drivers() {
        let refusal = |devices| Choice::Name("radeon".into()).not_found("", devices).to_string();
        let (cpu, gpu) = (listed([known::pocl_cpu()]), listed([known::h100()]));
        assert!(refusal(&cpu).contains("RUSTICL_ENABLE") && !refusal(&gpu).contains("install"));
    }
}
