//! Pure planning. Nothing here touches a device.

pub mod histogram;
mod limits;
mod number;

pub use limits::{Limits, Vendor};
pub use number::Number;
