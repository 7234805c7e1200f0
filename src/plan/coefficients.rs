//! The numbers in the cost model that are fitted to measured times.
//!
//! They describe our kernels, and hold on every device. What differs between devices is in
//! [`super::hardware`]. `scripts/fit-model` finds them, and docs/tuning.md has its method.

#[derive(Clone, Copy, Debug)]
pub(crate) struct Coefficients {
    /// Instructions for each point: to multiply it by a twiddle within a digit, and between two.
    pub(crate) twiddle: f64,
    pub(crate) join: f64,
    /// To load it, to store it, or for a pointwise step.
    pub(crate) step: f64,
    /// To find its place in a lattice.
    pub(crate) lattice: f64,
    /// Beyond a plain exchange: to go in parts, and to gather, as from a mirror image.
    pub(crate) in_parts: f64,
    pub(crate) gather: f64,
    /// For each butterfly, to find its place.
    pub(crate) placing: f64,
    /// With so many instructions, fetching a kernel's code costs a group as much as another wave.
    pub(crate) cached_code: f64,
    /// What a share of registers too many adds to the arithmetic.
    pub(crate) spills: f64,

    /// What a side's traffic grows by if its runs are one sector long: for any load and store, for
    /// those that start inside a sector, and where each instruction does.
    pub(crate) short_loads: f64,
    pub(crate) short_stores: f64,
    pub(crate) misaligned_loads: f64,
    pub(crate) misaligned_stores: f64,
    pub(crate) scattered: f64,
    /// A load or a store keeps local memory's port as busy as so many accesses to local memory.
    pub(crate) port: f64,
    /// Memory runs at half speed with so few bytes of a unit's own cache for the loads in flight.
    pub(crate) bytes_in_flight: f64,

    /// Nanoseconds that a group takes to start and to get its first data.
    pub(crate) group_nanos: f64,
    /// The share of its work that a group cannot overlap with itself.
    pub(crate) serial: f64,

    /// A second trip through the cache takes as long as so many through local memory.
    pub(crate) cached_trip: f64,
    /// Copies that it costs more if a block fills the cache, and if the data between the passes is
    /// scratch, which is written back for nothing.
    pub(crate) full_cache: f64,
    pub(crate) write_back: f64,
    /// The share that tiles of 128 KiB add to its time.
    pub(crate) large_tiles: f64,

    /// The share of its time that a kernel is expected to lose to its compiler: with 256 bytes of
    /// data in each work-item, and with exchanges in parts.
    pub(crate) crowded_risk: f64,
    pub(crate) in_parts_risk: f64,

    /// On a small item: a lone wave runs as slowly as one among so many more.
    pub(crate) stalled_waves: f64,
    /// Its load and store take as long as so many trips through local memory.
    pub(crate) cached_item: f64,
    /// Nanoseconds for a barrier, for each group's ticket, and for one pass to wait for another.
    pub(crate) barrier_nanos: f64,
    pub(crate) ticket_nanos: f64,
    pub(crate) link_nanos: f64,
}

pub(crate) const FITTED: Coefficients = Coefficients {
    twiddle: 5.68,
    join: 25.2,
    step: 5.73,
    lattice: 97.7,
    in_parts: 3.27,
    gather: 24.0,
    placing: 11.9,
    cached_code: 4400.0,
    spills: 1.63,
    short_loads: 0.118,
    short_stores: 0.566,
    misaligned_loads: 0.221,
    misaligned_stores: 0.971,
    scattered: 0.261,
    port: 1.31,
    bytes_in_flight: 14700.0,
    group_nanos: 1320.0,
    serial: 0.85,
    cached_trip: 3.82,
    full_cache: 0.59,
    write_back: 0.217,
    large_tiles: 0.18,
    crowded_risk: 0.0169,
    in_parts_risk: 0.0192,
    stalled_waves: 3.0,
    cached_item: 1.94,
    barrier_nanos: 160.0,
    ticket_nanos: 8.08,
    link_nanos: 560.0,
};
