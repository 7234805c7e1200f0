//! The body of a kernel for a CPU's vector lanes.

use super::listing::Listing;
use super::source::{Text, braces};
use crate::plan::cpu::VectorTile;

const VECTOR_FILE: &str = include_str!("../../cl/cpu/vector.cl");
const STEP_FILES: [&str; 5] = [
    include_str!("../../cl/cpu/tile.cl"),
    include_str!("../../cl/cpu/stockham.cl"),
    include_str!("../../cl/cpu/gathers.cl"),
    include_str!("../../cl/cpu/steps.cl"),
    include_str!("../../cl/cpu/memory.cl"),
];
const KERNEL_FILE: &str = include_str!("../../cl/cpu/pass.cl");

impl Text {
    /// Of the `general` files, the first has the complex arithmetic that vectors build on.
    pub(super) fn append_cpu_body(
        &mut self,
        tile: &VectorTile,
        general: &[&str],
        listing: &Listing,
    ) {
        self.define("VECTOR_LANES", tile.lanes);
        self.define("SLOT_PITCHES", braces(tile.pitches));
        self.define("TILE_SLOTS", tile.slots);
        let files = [&general[..1], &[VECTOR_FILE], &general[1..], &STEP_FILES];
        self.0.extend(files.concat());
        self.append_custom_code(listing);
        self.0.push_str(KERNEL_FILE);
    }
}
