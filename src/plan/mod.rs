//! Pure planning. Nothing here touches a device.

mod limits;
mod number;

pub use limits::{Limits, Vendor};
pub use number::Number;
