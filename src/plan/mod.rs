//! Pure planning. Nothing here touches a device.
//!
//! A request goes through [`lower`], [`schedule`], [`kernel`] and [`launch`] in turn, within a
//! [`budget`] that comes from the [`hardware`]. Each stage uses only [`ir`] and those before it.

pub(crate) mod budget;
mod choice;
pub(crate) mod coefficients;
pub(crate) mod hardware;
pub(crate) mod histogram;
pub(crate) mod ir;
pub(crate) mod kernel;
pub(crate) mod launch;
pub(crate) mod lower;
mod record;
pub(crate) mod schedule;
#[cfg(any(test, feature = "mpi"))]
#[cfg_attr(not(feature = "mpi"), expect(dead_code, reason = "its tests need no MPI"))]
pub(crate) mod slabs;
#[cfg(test)]
mod tests;
mod transient;

pub(crate) use choice::{Plan, schedules};
pub use hardware::Limits;
pub(crate) use ir::number::Format;
pub use ir::number::Number;
pub(crate) use record::PLANNER_VERSION;
