//! What a driver says about a device, word for word.

/// The answers to `clGetDeviceInfo` and `clGetPlatformInfo` that the library uses. An `Option` is
/// a question that only some drivers answer.
#[derive(Clone, Debug, Default)]
pub(crate) struct Answers {
    pub platform: String,
    pub platform_version: String,
    pub name: String,
    pub vendor: String,
    pub vendor_id: u32,
    pub driver_version: String,
    /// Such as "OpenCL 3.0 NEO".
    pub version: String,
    pub extensions: String,
    /// Bits of the device's type. A simulator may set both.
    pub is_gpu: bool,
    pub is_cpu: bool,
    pub is_available: bool,
    pub has_compiler: bool,
    pub is_embedded_profile: bool,
    /// Whether `float` rounds to the nearest value, and has infinities and NaN.
    pub has_ieee_floats: bool,
    pub has_unified_memory: bool,
    pub compute_units: usize,
    pub clock_mhz: usize,
    /// Work-items in a one-dimensional group.
    pub max_group_size: usize,
    pub local_memory: usize,
    pub max_allocation: u64,
    pub global_memory: u64,
    /// Bytes in a cache of device memory. Drivers differ in which one they mean.
    pub global_cache: usize,
    pub max_parameter_bytes: usize,
    /// From OpenCL 2.1 on. It is 0 where there are no sub-groups.
    pub max_sub_groups: Option<usize>,
    pub amd_board_name: Option<String>,
    pub amd_wave: Option<usize>,
    pub intel_units_per_subslice: Option<usize>,
    /// Major and minor version.
    pub nvidia_compute_capability: Option<(u32, u32)>,
    /// Not the driver's answer but the C library's: the bytes of stack that a new thread gets.
    pub thread_stack: Option<usize>,
}

impl Answers {
    pub fn has_extension(&self, extension: &str) -> bool {
        self.extensions.split_whitespace().any(|name| name == extension)
    }

    /// The name that an owner knows the device by. AMD's drivers give only the chip's, such as
    /// `gfx1100`, unless they are asked for the board's.
    pub fn full_name(&self) -> String {
        match self.amd_board_name.as_deref() {
            Some(board) if !board.is_empty() && board != self.name => {
                format!("{board} ({})", self.name)
            }
            _ => self.name.clone(),
        }
    }

    /// The major and minor version of OpenCL.
    pub fn opencl_version(&self) -> Option<(u32, u32)> {
        let (major, minor) = self.version.split_whitespace().nth(1)?.split_once('.')?;
        major.parse().ok().zip(minor.parse().ok())
    }
}
