// Adds a batch of images to histograms that are too large for a CPU's local memory, without atomics.
//
// `scan.readers` groups of one work-item, a power of two, each read a whole image. The totals are dealt out
// to them in stripes, and each adds only to its own.
//
// From the host:
//   HISTOGRAMS     the histograms of each image
//   LOCAL_WORDS    the length of the list in which slots wait

// Narrow enough to share out a peak in the data, and wide enough for cores to share few cache lines.
#define STRIPE_SLOTS 512

// Slots wait in a list, so that no branch depends on their owner, and their misses in the cache overlap.
struct Visitor {
    local uint *waiting;
    uint held, reader, readers;
    const Binning *binning;
    Table table;
    global ulong *totals;
};

INLINE void hand_in(Visitor *visitor) {
    for (uint i = 0; i < visitor->held; i++) visitor->totals[visitor->waiting[i]]++;
    visitor->held = 0;
}

INLINE void visit(Visitor *visitor, const Word *point, uint channel, Weight weight, ulong place, uint turn) {
    const uint slot = channel * SLOTS + slot_of(point, visitor->binning, visitor->table);
    visitor->waiting[visitor->held] = slot;
    visitor->held += (slot / STRIPE_SLOTS & (visitor->readers - 1)) == visitor->reader;
    if (visitor->held == LOCAL_WORDS) hand_in(visitor);
}

// The arguments are those of count.cl.
kernel __attribute__((reqd_work_group_size(1, 1, 1)))
void count(INPUTS, global const Word *restrict table, Binning binning,
           global ulong *totals, ulong first_image, uint may_carry, global ulong *spare, uint spare_len) {
    const uint image = get_group_id(0) / scan.readers, reader = get_group_id(0) % scan.readers;
    const uint share = spare_len / get_num_groups(0) + 1;
    for (size_t i = get_group_id(0) * share; i < min((get_group_id(0) + 1) * share, (size_t)spare_len); i++) spare[i] = 0;

    local uint waiting[LOCAL_WORDS];
    global ulong *image_totals = totals + (first_image + image) * HISTOGRAMS * SLOTS;
    Visitor visitor = {waiting, 0, reader, scan.readers, &binning, table, image_totals};
    VISIT_INPUTS(&visitor, image)
    hand_in(&visitor);
}
