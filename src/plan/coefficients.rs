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
    /// For each butterfly, to find its place, and more for each division that is no shift.
    pub(crate) placing: f64,
    pub(crate) dividing: f64,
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
    /// What a load's grows by if each instruction fetches only a sliver of its cache lines.
    pub(crate) split_loads: f64,
    /// A load or a store keeps local memory's port as busy as so many accesses to local memory.
    pub(crate) port: f64,
    /// Memory runs at half speed if a unit's own cache has room for only this long a stretch of loads.
    pub(crate) flight_nanos: f64,

    /// Nanoseconds that a group takes to start and to get its first data.
    pub(crate) group_nanos: f64,
    /// The share of its work that a group cannot overlap with itself.
    pub(crate) serial: f64,

    /// A second trip through the cache takes as long as so many through local memory.
    pub(crate) cached_trip: f64,
    /// Copies that it costs more if a block fills the cache, and if the data between the passes is
    /// scratch, which is written back for nothing or else handed over in a ring.
    pub(crate) full_cache: f64,
    pub(crate) write_back: f64,
    /// The share that tiles of 128 KiB add to its time.
    pub(crate) large_tiles: f64,
    /// Each group of a relay holds up memory as long as so many more bytes in its tile.
    pub(crate) ticket_bytes: f64,

    /// The share of its time that a kernel is expected to lose to its compiler: with 256 bytes of
    /// data in each work-item, and with exchanges in parts.
    pub(crate) crowded_risk: f64,
    pub(crate) in_parts_risk: f64,

    /// On a small item: a lone wave runs as slowly as one among so many more.
    pub(crate) stalled_waves: f64,
    /// Its load and store take as long as so many trips through local memory, and what their
    /// traffic grows by as so many.
    pub(crate) cached_item: f64,
    pub(crate) cached_waste: f64,
    /// The share of its work on the compute units that those do not hide.
    pub(crate) exposed: f64,
    /// Nanoseconds for each element of an operand that a work-item waits for.
    pub(crate) operand_nanos: f64,
    /// For each group's ticket in a relay, and in a chain, where most are drawn during a wait.
    pub(crate) ticket_nanos: f64,
    pub(crate) chain_ticket_nanos: f64,
    /// For one pass to wait for another.
    pub(crate) link_nanos: f64,
}

pub(crate) const FITTED: Coefficients = Coefficients {
    twiddle: 4.96,
    join: 28.9,
    step: 1.48,
    lattice: 106.0,
    in_parts: 3.43,
    gather: 24.7,
    placing: 27.5,
    dividing: 6.0,
    cached_code: 4670.0,
    spills: 1.6,
    short_loads: 0.245,
    short_stores: 0.347,
    misaligned_loads: 0.0997,
    misaligned_stores: 1.51,
    scattered: 1.11,
    split_loads: 0.178,
    port: 1.48,
    flight_nanos: 756.0,
    group_nanos: 1220.0,
    serial: 0.918,
    cached_trip: 2.65,
    full_cache: 0.219,
    write_back: 0.26,
    large_tiles: 0.167,
    ticket_bytes: 1050.0,
    crowded_risk: 0.0276,
    in_parts_risk: 0.0118,
    stalled_waves: 2.45,
    cached_item: 8.7,
    cached_waste: 19.7,
    exposed: 0.38,
    operand_nanos: 40.0,
    ticket_nanos: 4.9,
    chain_ticket_nanos: 1.9,
    link_nanos: 1200.0,
};
