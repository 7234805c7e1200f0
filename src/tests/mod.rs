//! What the builders ask for, followed through the planner. Only `sums` needs a device.

mod blocks;
mod builders;
mod cases;
#[path = "../../tests/support/dct.rs"]
pub(crate) mod dct;
#[cfg(unix)]
mod fitting;
mod interpreter;
mod layers;
pub(crate) mod lines;
pub(crate) mod maps;
mod snapshots;
mod sums;

pub(crate) use cases::{Requests, drawn_cosines};

use crate::DctKind;
use crate::plan::Limits;
use crate::plan::hardware::known;

/// A device for each way of planning.
pub(crate) fn devices() -> [(&'static str, Limits); 5] {
    let h100 = Limits::of(&known::h100());
    [
        ("nvidia", Limits { local_memory: 227 << 10, ..h100.clone() }),
        ("amd", Limits::of(&known::rocm_mi210())),
        ("intel", Limits { fp64: true, ..Limits::of(&known::neo_iris_xe()) }),
        ("cpu", Limits::of(&known::pocl_cpu())),
        // Here short axes take the routes of long ones.
        ("tiny", Limits { max_group_size: 4, local_memory: 1 << 10, portable: true, ..h100 }),
    ]
}
