//! Transforms on a device, against RustFFT in f64.

mod case;
mod cosines;
#[path = "../support/dct.rs"]
mod dct;
mod errors;
#[path = "../support/grid.rs"]
mod grid;
mod known_faults;
mod lengths;
mod limits;
mod random;
mod reference;
mod resources;
#[path = "../support/share.rs"]
mod share;
mod sweep;
mod vector_lanes;

use clspectra::{DctKind, Device, DeviceBuilder};

/// Without the disk cache, for which PoCL compiles every kernel a second time.
fn options() -> DeviceBuilder {
    Device::builder().no_disk_cache()
}
