//! Devices, queues, memory and programs. Only [`cl`] calls OpenCL.

mod allocation;
mod awaiting;
mod buffer;
mod builder;
pub(crate) mod cl;
mod claim;
mod context;
mod device;
mod disk_cache;
pub(crate) mod fill;
#[cfg(feature = "bindings")]
mod foreign;
mod info;
pub(crate) mod interrupt;
mod kernel;
mod lent;
mod memory_cache;
mod pinned;
mod profile;
mod queue;
mod stacks;
#[cfg(test)]
pub(crate) mod tests;
mod timeline;
mod upload;
mod view;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use crate::plan::hardware::DeviceKind;
pub use buffer::Buffer;
pub use builder::DeviceBuilder;
pub use device::Device;
pub use info::DeviceInfo;
pub use pinned::PinnedBuffer;
pub use profile::DeviceProfile;
pub use queue::Queue;
pub use timeline::Event;
pub use upload::Upload;
pub use view::{View, ViewMut};

pub(crate) use allocation::{Access, Allocation};
pub(crate) use claim::Claim;
pub(crate) use kernel::{Arg, Build, Kernel, Origin};
pub(crate) use lent::Lent;
pub(crate) use stacks::COMPILER_STACK;

/// Locks `mutex` even if a thread panicked under it: what our locks guard is valid at every step.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
