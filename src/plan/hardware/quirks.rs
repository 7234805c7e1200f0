//! Drivers' faults and habits. Unlike capabilities, they hold for `portable` limits too.

use super::Limits;
use super::driver::Driver;

/// AMD's drivers refuse a launch whose work-items do not count in 32 bits.
pub(crate) const MOST_LAUNCH_ITEMS: usize = u32::MAX as usize;

impl Limits {
    /// How far into a buffer the driver's own fill is trusted. NVIDIA's faults past 4 GiB, so none is
    /// beyond 31 bits, and Apple's has been reported to write wrong values.
    pub(crate) fn driver_fill_reach(&self) -> usize {
        if self.driver == Driver::Apple { 0 } else { (1 << 31) - 1 }
    }

    /// The driver works on a copy of lent memory unless its address and size are multiples of this.
    pub(crate) fn lending_granule(&self) -> usize {
        if self.is_neo() { 64 } else { 1 }
    }

    /// Whether memory that the driver pinned can be lent to it, like any other.
    pub(crate) fn borrows_pinned_memory(&self) -> bool {
        !self.is_neo()
    }

    /// PoCL takes a buffer's memory at its first use, and ends the process if there is none. It
    /// takes memory that the host can map at once, and on a CPU the two are the same.
    pub(crate) fn allocates_too_late(&self) -> bool {
        self.driver == Driver::Pocl && !self.is_gpu
    }

    /// The host memory that should be free when the driver is asked for a program's binary. PoCL
    /// takes 256 MiB for each, and crashes without them. Other threads may be asking too.
    pub(crate) fn room_for_binary(&self) -> usize {
        if self.driver == Driver::Pocl { 1 << 30 } else { 0 }
    }

    /// The stack that a thread needs to wait in the driver. Intel's runtime for CPUs runs kernels on it.
    pub(crate) fn stack_to_wait(&self) -> Option<usize> {
        self.stack.filter(|_| self.driver == Driver::Intel).map(|ample| ample / 4 * 3)
    }

    fn is_neo(&self) -> bool {
        self.driver == Driver::Intel && self.is_gpu
    }

    /// PoCL 7 moves plain loads from local memory across barriers, and an unknown driver may be
    /// built on it.
    pub(crate) fn needs_volatile_local_reads(&self) -> bool {
        !self.is_gpu || matches!(self.driver, Driver::Pocl | Driver::Other)
    }

    /// PoCL 3 on a CPU runs a loop for all work-items together if they agree on its turns, even in a
    /// branch that only some of them take. An unknown driver may be built on it.
    pub(crate) fn joins_uniform_loops(&self) -> bool {
        !self.is_gpu && matches!(self.driver, Driver::Pocl | Driver::Other)
    }

    /// Whether a loop that asks to be unrolled always is. Some of Mesa's drivers unroll none, and
    /// Intel's compiler of 2022 keeps one with a long body. Its array of registers then lies in memory.
    pub(crate) fn unrolls_loops(&self) -> bool {
        self.optimises_source && !self.is_neo()
    }

    /// Mesa's CPU driver silently ends a work-item's loops after 65535 turns in all.
    pub(crate) fn cuts_loops_short(&self) -> bool {
        !self.is_gpu && self.driver.is_rusticl()
    }

    /// Where loops are cut short, a quarter of their turns: a sum has two loops, and can run once for
    /// each part.
    pub(crate) fn most_terms_in_work_item(&self) -> Option<usize> {
        self.cuts_loops_short().then_some(65535 / 4)
    }

    /// Zink moves a vector in local memory one number at a time, so whole points collide in the banks.
    pub(crate) fn needs_exchanges_in_parts(&self) -> bool {
        self.driver == Driver::Zink
    }

    /// Under zink, queues that work at once now and then crash, or leave wrong data.
    pub(crate) fn queues_race(&self) -> bool {
        self.driver == Driver::Zink
    }

    /// Whether enqueued work may wait for a flush. NVIDIA's driver starts it at once.
    pub(crate) fn needs_flush(&self) -> bool {
        !matches!(self.driver, Driver::Nvidia(_))
    }

    /// Whether a wave's increments of one local word become one. NVIDIA's compiler sees to that
    /// from Ampere on; elsewhere they queue.
    pub(crate) fn merges_increments(&self) -> bool {
        matches!(self.driver, Driver::Nvidia(Some(version)) if version >= (8, 0))
    }

    /// The build option with which the compiler logs registers and spills, and makes the same binary.
    pub(crate) fn verbose_build_option(&self) -> Option<&'static str> {
        matches!(self.driver, Driver::Nvidia(_)).then_some("-cl-nv-verbose")
    }
}
