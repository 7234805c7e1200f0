//! What drivers say about their devices.

use std::fmt;

use super::cl::{self, DeviceId, ffi};
use crate::error::{Error, ErrorKind, Result};
use crate::plan::Limits;
use crate::plan::hardware::{Answers, DeviceKind, GPU_DRIVER_ADVICE};

// Questions from later versions of OpenCL, and from vendors' extensions.
const MAX_NUM_SUB_GROUPS: u32 = 0x105C;
const COMPUTE_CAPABILITY_MAJOR_NV: u32 = 0x4000;
const COMPUTE_CAPABILITY_MINOR_NV: u32 = 0x4001;
const BOARD_NAME_AMD: u32 = 0x4038;
const WAVEFRONT_WIDTH_AMD: u32 = 0x4043;
const NUM_EUS_PER_SUB_SLICE_INTEL: u32 = 0x4254;

/// A device as its driver describes it. It displays as one line.
#[derive(Clone, Debug)]
pub struct DeviceInfo {
    pub(super) id: DeviceId,
    index: usize,
    name: String,
    pub(super) answers: Answers,
    pub(super) limits: Limits,
}

impl DeviceInfo {
    /// The position in [`Device::list`](crate::Device::list).
    pub fn index(&self) -> usize {
        self.index
    }

    /// The device's name. Where the driver names the chip, the board's name comes first, as in
    /// `AMD Radeon RX 7900 XTX (gfx1100)`.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The maker's name.
    pub fn vendor(&self) -> &str {
        &self.answers.vendor
    }

    /// The name of the OpenCL implementation.
    pub fn platform(&self) -> &str {
        &self.answers.platform
    }

    /// The driver's version.
    pub fn driver(&self) -> &str {
        &self.answers.driver_version
    }

    /// The OpenCL version, with whatever the driver adds to it.
    pub fn opencl_version(&self) -> &str {
        &self.answers.version
    }

    /// The sort of hardware.
    pub fn kind(&self) -> DeviceKind {
        DeviceKind::of(&self.answers)
    }

    /// Bytes of device memory.
    pub fn global_memory(&self) -> u64 {
        self.limits.global_memory
    }

    /// Bytes in the largest buffer.
    pub fn max_allocation(&self) -> u64 {
        self.limits.max_allocation
    }

    /// Bytes of local memory for one work-group.
    pub fn local_memory(&self) -> usize {
        self.limits.local_memory
    }

    /// Work-items in the largest work-group.
    pub fn max_group_size(&self) -> usize {
        self.limits.max_group_size
    }

    /// The number of compute units that the driver reports. Drivers differ in what they count.
    pub fn compute_units(&self) -> usize {
        self.answers.compute_units.max(1)
    }

    /// Whether the device computes in `f64`.
    pub fn supports_f64(&self) -> bool {
        self.limits.fp64
    }

    /// Why the device cannot be opened, such as a driver that is too old, or `None` if it can.
    pub fn why_unusable(&self) -> Option<&str> {
        self.answers.why_unusable()
    }

    /// All that a program binary depends on, apart from its source and options.
    pub(super) fn identity(&self) -> [&str; 6] {
        let Answers { name, vendor, platform, platform_version, driver_version, version, .. } =
            &self.answers;
        [name, vendor, platform, platform_version, driver_version, version]
    }

    /// Every device that answers; an error if there is none.
    pub(super) fn list() -> Result<Vec<Self>> {
        let mut devices = Vec::new();
        for id in cl::devices()? {
            match Self::query(id, devices.len()) {
                Ok(info) => devices.push(info),
                Err(error) => log::warn!("leaving out a device that does not answer: {error}"),
            }
        }
        if devices.is_empty() {
            let message = format!(
                "no OpenCL driver with a device was found: {GPU_DRIVER_ADVICE}, or \
                 pocl-opencl-icd to run on the CPU. A driver that is installed also goes unseen \
                 if it has too little memory to load, as under a low `ulimit -v`"
            );
            return Err(Error::new(ErrorKind::NoDriver, message));
        }
        Ok(devices)
    }

    pub(super) fn query(id: DeviceId, index: usize) -> Result<Self> {
        Ok(Self::new(id, index, ask(id)?))
    }

    pub(super) fn new(id: DeviceId, index: usize, answers: Answers) -> Self {
        Self { id, index, name: answers.full_name(), limits: Limits::of(&answers), answers }
    }

    pub(super) fn check_usable(&self) -> Result<()> {
        let Some(reason) = self.why_unusable() else { return Ok(()) };
        let message = format!("{} ({}) cannot be used: {reason}", self.name, self.platform());
        Err(Error::new(ErrorKind::Unsupported, message))
    }
}

impl fmt::Display for DeviceInfo {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (name, kind, platform, driver) =
            (self.name(), self.kind(), self.platform(), self.driver());
        let memory = self.global_memory() as f64 / f64::from(1 << 30);
        write!(f, "{name} ({kind}, {memory:.1} GiB, {platform}, driver {driver})")?;
        self.why_unusable().map_or(Ok(()), |reason| write!(f, " cannot be used: {reason}"))
    }
}

fn ask(id: DeviceId) -> Result<Answers> {
    const IEEE_FLOATS: u64 = ffi::CL_FP_ROUND_TO_NEAREST | ffi::CL_FP_INF_NAN;
    let flag = |question| id.info::<u32>(question).map(|answer| answer != 0);
    let count = |question| id.info::<u32>(question).map(|answer| answer as usize);
    let device_type = id.info::<u64>(ffi::CL_DEVICE_TYPE)?;
    let per_group = id.info::<usize>(ffi::CL_DEVICE_MAX_WORK_GROUP_SIZE)?;
    let per_axis = id.info_list::<usize>(ffi::CL_DEVICE_MAX_WORK_ITEM_SIZES)?;
    let mut answers = Answers {
        platform: id.platform_text(ffi::CL_PLATFORM_NAME)?,
        platform_version: id.platform_text(ffi::CL_PLATFORM_VERSION)?,
        name: id.text(ffi::CL_DEVICE_NAME)?,
        vendor: id.text(ffi::CL_DEVICE_VENDOR)?,
        vendor_id: id.info(ffi::CL_DEVICE_VENDOR_ID)?,
        driver_version: id.text(ffi::CL_DRIVER_VERSION)?,
        version: id.text(ffi::CL_DEVICE_VERSION)?,
        extensions: id.text(ffi::CL_DEVICE_EXTENSIONS)?,
        is_gpu: device_type & ffi::CL_DEVICE_TYPE_GPU != 0,
        is_cpu: device_type & ffi::CL_DEVICE_TYPE_CPU != 0,
        is_available: flag(ffi::CL_DEVICE_AVAILABLE)?,
        has_compiler: flag(ffi::CL_DEVICE_COMPILER_AVAILABLE)?,
        is_embedded_profile: id.text(ffi::CL_DEVICE_PROFILE)? == "EMBEDDED_PROFILE",
        has_ieee_floats: id.info::<u64>(ffi::CL_DEVICE_SINGLE_FP_CONFIG)? & IEEE_FLOATS
            == IEEE_FLOATS,
        has_unified_memory: flag(ffi::CL_DEVICE_HOST_UNIFIED_MEMORY).unwrap_or(false),
        compute_units: count(ffi::CL_DEVICE_MAX_COMPUTE_UNITS)?,
        clock_mhz: count(ffi::CL_DEVICE_MAX_CLOCK_FREQUENCY).unwrap_or(0),
        max_group_size: per_axis.first().map_or(per_group, |&first| first.min(per_group)),
        local_memory: id.info::<u64>(ffi::CL_DEVICE_LOCAL_MEM_SIZE)? as usize,
        max_allocation: id.info(ffi::CL_DEVICE_MAX_MEM_ALLOC_SIZE)?,
        global_memory: id.info(ffi::CL_DEVICE_GLOBAL_MEM_SIZE)?,
        global_cache: id.info::<u64>(ffi::CL_DEVICE_GLOBAL_MEM_CACHE_SIZE).unwrap_or(0) as usize,
        max_parameter_bytes: id.info(ffi::CL_DEVICE_MAX_PARAMETER_SIZE)?,
        thread_stack: super::stacks::of_new_threads(),
        ..Answers::default()
    };
    // A driver is asked only what it claims to know, since some report other questions as misuse.
    if answers.opencl_version() >= Some((2, 1)) {
        answers.max_sub_groups = count(MAX_NUM_SUB_GROUPS).ok();
    }
    if answers.has_extension("cl_amd_device_attribute_query") {
        answers.amd_board_name = id.text(BOARD_NAME_AMD).ok();
        answers.amd_wave = count(WAVEFRONT_WIDTH_AMD).ok();
    }
    if answers.has_extension("cl_intel_device_attribute_query") {
        answers.intel_units_per_subslice = count(NUM_EUS_PER_SUB_SLICE_INTEL).ok();
    }
    if answers.has_extension("cl_nv_device_attribute_query") {
        answers.nvidia_compute_capability = id
            .info(COMPUTE_CAPABILITY_MAJOR_NV)
            .ok()
            .zip(id.info(COMPUTE_CAPABILITY_MINOR_NV).ok());
    }
    Ok(answers)
}
