//! What the cost model knows of each architecture.

use super::Limits;
use super::architecture::Architecture;

/// Figures for one compute unit.
#[derive(Clone, Copy, Debug)]
pub(crate) struct TransformTuning {
    /// Work-items that run in step.
    pub wave: usize,
    /// The data that one work-item should hold at most.
    pub item_bytes: usize,
    /// The same if that saves a pass.
    pub crowded_item_bytes: usize,
    /// With more data than this in a work-item, the compiler gives up on registers altogether.
    pub data_ceiling: usize,
    pub most_group_size: usize,
    pub unit_items: usize,
    pub unit_register_bytes: usize,
    pub unit_local_bytes: usize,
}

const NVIDIA: TransformTuning = TransformTuning {
    wave: 32,
    item_bytes: 256,
    crowded_item_bytes: 320,
    data_ceiling: usize::MAX,
    most_group_size: 1024,
    unit_items: 2048,
    unit_register_bytes: 256 << 10,
    unit_local_bytes: 96 << 10,
};

/// Set from the compiler's reports, not from times. Drivers allow groups of 256, but each work-item
/// has 256 registers, of which 32 points take about half. Each of a unit's four SIMDs has 512 for a
/// work-item: it holds 8 waves at up to 64 registers, and 5 at 94.
const CDNA: TransformTuning = TransformTuning {
    wave: 64,
    item_bytes: 256,
    crowded_item_bytes: 320,
    data_ceiling: 320,
    most_group_size: 256,
    unit_items: 2048,
    unit_register_bytes: 512 << 10,
    unit_local_bytes: 64 << 10,
};

/// A unit is a pair that shares its local memory. Each of its four SIMDs has 1024
/// registers for a work-item: it holds 16 waves at up to 64 registers, and 10 at 95. Its compiler
/// can spill with over 32 points.
const RDNA: TransformTuning = TransformTuning {
    wave: 32,
    crowded_item_bytes: 256,
    data_ceiling: 256,
    unit_local_bytes: 128 << 10,
    ..CDNA
};

/// Set likewise. A work-item has 128 registers at most, and once they spill the compiler moves
/// whole arrays to memory. So large tiles take large groups.
const INTEL: TransformTuning = TransformTuning {
    wave: 16,
    item_bytes: 128,
    crowded_item_bytes: 128,
    data_ceiling: 96,
    most_group_size: 512,
    unit_items: 896,
    unit_register_bytes: 448 << 10,
    unit_local_bytes: 64 << 10,
};

const GENERIC: TransformTuning = TransformTuning {
    wave: 32,
    item_bytes: 128,
    crowded_item_bytes: 128,
    data_ceiling: usize::MAX,
    unit_register_bytes: 256 << 10,
    ..CDNA
};

const CPU: TransformTuning = TransformTuning {
    wave: 8,
    unit_register_bytes: 1 << 20,
    unit_local_bytes: 256 << 10,
    ..GENERIC
};

impl TransformTuning {
    pub fn of(limits: &Limits) -> Self {
        match limits.architecture {
            _ if !limits.is_gpu => CPU,
            Architecture::Nvidia => NVIDIA,
            Architecture::Cdna => CDNA,
            Architecture::Rdna => RDNA,
            Architecture::Intel => INTEL,
            Architecture::Other => GENERIC,
        }
    }
}
