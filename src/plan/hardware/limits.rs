//! What planning knows of a device.

use super::architecture::{Architecture, compute_units};
use super::driver::Driver;
use super::{Answers, DeviceKind, Profile};
use crate::error::{Error, ErrorKind, Result};
use crate::plan::Number;

/// A compute unit gets through so much in a few milliseconds, and in a tenth of a second if
/// arithmetic or atomics hold it up. The strictest watchdog, Intel's on Linux, allows 640 ms.
const LAUNCH_BYTES_PER_UNIT: usize = 32 << 20;
/// A GPU of this size gets through all of its memory in time.
const LARGE_GPU_UNITS: usize = 64;
/// No launch of a transform takes more, on any device.
const MOST_LAUNCH_POINTS: usize = 1 << 27;

/// Every kernel fits a stack of this size. On a smaller one, groups and tiles shrink in proportion.
pub(super) const AMPLE_STACK: usize = 2 << 20;
/// A CPU keeps the registers of a whole group on one stack, in a copy for each exchange.
const STACK_PER_WORK_ITEM: usize = 16 << 10;

/// A device's limits: as its driver's answers mean them, or as the caller lowered them.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Limits {
    /// The types of these two stay within this module, whose methods say what follows from them.
    pub driver: Driver,
    pub architecture: Architecture,
    pub is_gpu: bool,
    /// Work-items in a one-dimensional group.
    pub max_group_size: usize,
    /// Bytes of local memory for one group.
    pub local_memory: usize,
    /// What the caller allows of it, which also holds where a capability finds more.
    pub local_memory_cap: Option<usize>,
    /// Bytes in one buffer.
    pub max_allocation: u64,
    /// Bytes of device memory.
    pub global_memory: u64,
    /// Bytes in all the arguments of a kernel.
    pub max_parameter_bytes: usize,
    /// The parts of the device that each run groups from one pool of local memory.
    pub compute_units: usize,
    /// The most data that one launch should work on, if a display's watchdog could end a longer one.
    pub launch_bytes: Option<usize>,
    pub fp64: bool,
    pub shares_host_memory: bool,
    /// Whether vendor capabilities are switched off.
    pub portable: bool,
    /// On a CPU whose runtime is known, the bytes of the stack on which a group runs.
    pub stack: Option<usize>,
    /// Whether the compiler inlines and unrolls while it still knows the source's types. Mesa's does not.
    pub optimises_source: bool,
    pub profile: Profile,
}

impl Limits {
    pub(crate) fn of(answers: &Answers) -> Self {
        let (driver, kind) = (Driver::of(answers), DeviceKind::of(answers));
        let stack = match driver {
            _ if kind != DeviceKind::Cpu => None,
            Driver::Pocl => answers.thread_stack,
            // It sizes its threads' stacks itself.
            Driver::Intel => Some(AMPLE_STACK),
            _ => None,
        };
        let group_size_on_stack = stack
            .filter(|&bytes| bytes < AMPLE_STACK)
            .map(|bytes| (bytes / STACK_PER_WORK_ITEM).max(1));
        let compute_units = compute_units(answers);
        Self {
            driver,
            architecture: Architecture::of(answers),
            // A simulator that is of every type gets the kernels of GPUs.
            is_gpu: kind.is_gpu() || (kind == DeviceKind::Other && answers.is_gpu),
            max_group_size: answers.max_group_size.min(group_size_on_stack.unwrap_or(usize::MAX)),
            local_memory: answers.local_memory,
            local_memory_cap: None,
            max_allocation: answers.max_allocation,
            global_memory: answers.global_memory,
            max_parameter_bytes: answers.max_parameter_bytes,
            compute_units,
            launch_bytes: (kind.is_gpu() && compute_units < LARGE_GPU_UNITS)
                .then(|| compute_units * LAUNCH_BYTES_PER_UNIT),
            fp64: answers.has_extension("cl_khr_fp64"),
            shares_host_memory: answers.shares_host_memory(),
            portable: false,
            stack,
            optimises_source: !driver.compiles_through_nir(),
            profile: Profile::estimated(answers),
        }
    }

    /// About the most points of this size that one launch of a transform should take.
    pub(crate) fn launch_points(&self, point_bytes: usize) -> usize {
        self.launch_elements(point_bytes).min(MOST_LAUNCH_POINTS)
    }

    /// The most elements of this size that one launch should work on: at least one.
    pub(crate) fn launch_elements(&self, element_bytes: usize) -> usize {
        self.launch_bytes.map_or(usize::MAX, |bytes| (bytes / element_bytes).max(1))
    }

    /// Fails if a kernel cannot have so many bytes of arguments.
    pub(crate) fn check_parameter_bytes(&self, bytes: usize) -> Result<()> {
        let most = self.max_parameter_bytes;
        if bytes <= most || self.takes_any_parameters() {
            return Ok(());
        }
        let message = format!(
            "a kernel needs {bytes} bytes of arguments, but this device allows {most}: each buffer \
             of a pipeline takes 16, so use fewer buffers and scalars, or split the pipeline in two"
        );
        Err(Error::new(ErrorKind::Unsupported, message))
    }

    /// Fails if kernels on this device cannot compute with `number`.
    pub fn check_supports(&self, number: Number) -> Result<()> {
        if number != Number::F64 || self.fp64 {
            return Ok(());
        }
        let message = if self.driver.is_rusticl() {
            "this driver shows no double precision (f64): set RUSTICL_FEATURES=fp64, without which \
             Mesa hides it, or use f32"
        } else {
            "this device has no double precision (f64): use f32, or choose another device"
        };
        Err(Error::new(ErrorKind::Unsupported, message))
    }
}
