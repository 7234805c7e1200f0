// Adds a batch of images to their histograms.
//
// From the host:
//   HISTOGRAMS     the histograms of each image
//   LOCAL_WORDS    the local memory for counters
//   WINDOWS        so many neighbouring groups read the same pixels, sharing them through the cache, and
//                  each counts those in its own window of the counters

struct Visitor {
    local uint *words;
    uint window;
    const Binning *binning;
    Totals totals;
};

INLINE void visit(Visitor *visitor, const Word *point, uint channel, Weight weight, ulong place, uint turn) {
    const uint counter = channel * COUNTERS + counter_of(point, visitor->binning, visitor->totals.table);
    count_one(visitor->words, visitor->window, &visitor->totals, counter, turn);
}

// `spare` is zeroed on the way, to be the next call's `totals`: starting afresh then takes no launch of its own.
kernel __attribute__((reqd_work_group_size(GROUP, 1, 1)))
void count(INPUTS, global const Word *restrict global_table, Binning binning,
           global ulong *totals, ulong first_image, uint may_carry, global ulong *spare, uint spare_len) {
    const uint item = get_local_id(0), group = get_group_id(0) / WINDOWS, window = get_group_id(0) % WINDOWS;

    local uint words[LOCAL_WORDS];
    for (uint i = item; i < LOCAL_WORDS; i += GROUP) words[i] = 0;
    DECLARE_TABLE(table, global_table)
    for (size_t i = get_global_id(0); i < spare_len; i += get_global_size(0)) spare[i] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);

    const ulong image = first_image + group / scan.groups_per_image;
    // Mesa would keep it in memory if it were initialised whole.
    Visitor visitor;
    visitor.words = words;
    visitor.window = window;
    visitor.binning = &binning;
    visitor.totals.halves = (global uint *)(totals + image * HISTOGRAMS * SLOTS);
    visitor.totals.table = table;
    visitor.totals.may_carry = may_carry;
    VISIT_INPUTS(&visitor, group)
    barrier(CLK_LOCAL_MEM_FENCE);

    hand_in(words, window, &visitor.totals);
}
