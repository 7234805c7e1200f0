// A work-group's counters in local memory, and the 64-bit totals that they are added to.
//
// From the host:
//   COUNTERS                                the counters of each channel
//   WINDOW, SPARE_PLACES, COPIES, PADDED    if a group keeps a window of them: its layout, as explained below
//   CACHE_BITS                              if it keeps a cache of them: the logarithm of its lines

typedef struct {
    global uint *halves;  // of one image's totals, the low one first
    Table table;
    uint may_carry;
} Totals;

INLINE void add_to_total(const Totals *totals, uint counter, uint amount) {
    const uint slot = counter / COUNTERS * SLOTS + slot_of_counter(counter % COUNTERS, totals->table);
    global uint *low = totals->halves + 2 * slot;
    // An atomic whose result is not wanted need not be waited for.
    if (!totals->may_carry) atomic_add(low, amount);
    else if (atomic_add(low, amount) > UINT_MAX - amount) atomic_inc(low + 1);
}

#ifdef WINDOW

// A work-item alone in its group, as on a CPU, needs no atomics.
INLINE void increment(local uint *word) {
    if (GROUP == 1) ++*word;
    else atomic_inc(word);
}

// The group keeps a window of the counters, usually all of them, in COPIES interleaved copies. With 32, each
// work-item of a warp has a bank to itself. With fewer, padding spreads values that are multiples of 2^k.
INLINE uint first_copy(uint place) { return (PADDED ? place + place / 32 : place) * COPIES; }

INLINE void count_one(local uint *words, uint window, const Totals *totals, uint counter, uint turn) {
    const uint item = get_local_id(0), offset = counter - window * WINDOW;
    // What is outside the window goes to spare places past its end, which is faster than a branch.
    const uint place = WINDOWS == 1 ? counter : min(offset, WINDOW + item % SPARE_PLACES);
    // A lone work-item takes the copies in turn, so that equal samples do not wait for each other's stores.
    local uint *copy = words + (GROUP == 1 ? turn : item) % COPIES;
    increment(copy + first_copy(place));
}

INLINE void hand_in(volatile local uint *words, uint window, const Totals *totals) {
    for (uint place = get_local_id(0); place < WINDOW; place += GROUP) {
        uint sum = 0;
        EACH(c, COPIES, sum += words[first_copy(place) + (place ^ c) % COPIES])
        if (sum) add_to_total(totals, window * WINDOW + place, sum);
    }
}

#else

// Too many counters for local memory, which serves as a cache: a line belongs to the first counter to ask for
// it. Common values come early, so they stay off the global atomics, where they would queue.
#define LINES (1u << CACHE_BITS)

// The line's owner, after offering it to `tag`. Zero marks a free line.
INLINE uint claim(local uint *owner, uint tag) {
    const uint before = atomic_cmpxchg(owner, 0, tag);
    return before ? before : tag;
}

INLINE void count_one(local uint *words, uint window, const Totals *totals, uint counter, uint turn) {
    const uint line = counter * 0x9e3779b1u >> (32 - CACHE_BITS), tag = counter + 1;
    if (claim(words + LINES + line, tag) == tag) atomic_inc(words + line);
    else add_to_total(totals, counter, 1);
}

INLINE void hand_in(volatile local uint *words, uint window, const Totals *totals) {
    for (uint line = get_local_id(0); line < LINES; line += GROUP)
        if (words[line]) add_to_total(totals, words[LINES + line] - 1, words[line]);
}

#endif
