//! What some devices can do beyond OpenCL 1.2 and their reported limits. Each capability has a
//! portable path beside it, and `portable` limits switch them all off.

use super::Limits;
use super::driver::Driver;
use super::limits::AMPLE_STACK;

impl Limits {
    fn nvidia_version(&self) -> Option<(u32, u32)> {
        match self.driver {
            Driver::Nvidia(version) if !self.portable => version,
            _ => None,
        }
    }

    /// What the chip can give one group, though the driver reports 48 KiB.
    pub(crate) fn chip_local_memory(&self) -> Option<usize> {
        let Driver::Nvidia(Some(version)) = self.driver else { return None };
        let kibibytes = match version {
            (7, 0 | 2) => 96,
            (7, _) => 64,
            (8, 0 | 7) => 163,
            (8 | 12, _) => 99,
            (9 | 10, _) => 227,
            _ => return None,
        };
        Some(kibibytes << 10)
    }

    /// NVIDIA's driver builds and runs static arrays as large as the chip allows. This is that
    /// size, which a trial launch must prove before it is used.
    pub(crate) fn extended_local_memory(&self) -> Option<usize> {
        let bytes = self.chip_local_memory()?.min(self.local_memory_cap.unwrap_or(usize::MAX));
        (bytes > self.local_memory && !self.portable).then_some(bytes)
    }

    /// NVIDIA's driver says that every kernel is limited to 256 work-items, but its compiler fits
    /// the registers to any group size that the kernel requires.
    pub(crate) fn honours_required_group_size(&self) -> bool {
        self.nvidia_version().is_some()
    }

    /// Whether the groups of one launch can wait for each other, as in relays and chains. That needs
    /// a fence across the device and groups that keep running once started, so this lists only the
    /// chips on which it has been tested.
    pub(crate) fn orders_groups(&self) -> bool {
        self.nvidia_version() == Some((9, 0)) && self.compute_units >= 100
    }

    /// Where loads and stores can tell the cache not to keep their data, its size. That has been
    /// timed on one architecture.
    pub(crate) fn cache_with_hints(&self) -> Option<usize> {
        (self.nvidia_version()? == (9, 0)).then_some(self.profile.cache_bytes)
    }

    /// The build options that limit a pass's kernel to so many registers. That has been timed on one
    /// architecture.
    pub(crate) fn options_for_at_most(&self, registers: usize) -> Option<String> {
        (self.nvidia_version()? == (9, 0))
            .then(|| format!("-cl-nv-maxrregcount={registers} -DLIMITED_REGISTERS"))
    }

    /// Whether memory is fastest with only the loads in flight that fit the least cache of a unit. That
    /// has been timed on one architecture, where an H200's faster memory needs more.
    pub(crate) fn gains_by_fewer_loads(&self) -> bool {
        self.nvidia_version() == Some((9, 0)) && self.profile.bandwidth < 25 * self.compute_units
    }

    /// Where passes run with a line in each of a CPU's vector lanes, the private memory that a
    /// work-item may have. OpenCL reports no such limit, so only known runtimes have one.
    pub(crate) fn vector_lanes_memory(&self) -> Option<usize> {
        self.stack.filter(|_| !self.portable).map(|bytes| bytes.min(AMPLE_STACK) / 16 * 5)
    }

    /// PoCL reports the least size of a kernel's arguments that OpenCL allows, but has no limit on a CPU.
    pub(super) fn takes_any_parameters(&self) -> bool {
        self.driver == Driver::Pocl && !self.is_gpu && !self.portable
    }
}
