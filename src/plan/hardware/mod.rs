//! The one place that knows a vendor or a driver.
//!
//! A driver's [`Answers`] about a device are plain data, and the same answer means different things
//! from different drivers. This module turns them into [`Limits`], from which the rest of the
//! library learns what the device can do and what suits it, but not who made it.

mod answers;
mod architecture;
mod capabilities;
mod choice;
mod driver;
mod histogram_tuning;
#[cfg(test)]
pub(crate) mod known;
mod limits;
mod profile;
mod quirks;
#[cfg(test)]
mod tests;
mod transform_tuning;

pub(crate) use answers::Answers;
pub use choice::DeviceKind;
pub(crate) use choice::GPU_DRIVER_ADVICE;
pub(crate) use histogram_tuning::{BANKS, HistogramTuning};
pub use limits::Limits;
pub use profile::Profile;
pub(crate) use quirks::MOST_LAUNCH_ITEMS;
pub(crate) use transform_tuning::TransformTuning;
