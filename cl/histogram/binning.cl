// From a point to its slot in the result. A histogram's slots are: below the range, the bins, above the range,
// NaN. The bins of several axes lie row by row.
//
// From the host:
//   SLOTS                        the slots of one histogram
//   TABLE_LEN, LOCAL_TABLE       the entries in the tables of all axes, and whether they are copied to local memory
//   COUNTS_CELLS                 whether a group counts cells, and looks up their slots only at its end
// and for each axis:
//   BINS(axis), METHOD(axis), TABLE_START(axis)
//   CELL_SHIFT(axis), CELLS_CLAMPED(axis)    the bits that a cell ignores, and whether the outer cells count as one

enum { BY_CELL, BY_CELL_IN_ORDER, BY_NEAREST_EDGE, BY_SEARCH };

#if LOCAL_TABLE
typedef local const Word *Table;
// A barrier must follow.
#define DECLARE_TABLE(table, source) \
    local Word table[TABLE_LEN];     \
    for (uint i = get_local_id(0); i < TABLE_LEN; i += GROUP) table[i] = source[i];
#else
typedef global const Word *Table;
#define DECLARE_TABLE(table, source) Table table = source;
#endif

typedef struct {
    uint first, last;  // of the cells, or of the thresholds
    uint origin;       // the first cell's slot; for an estimate, an integer's key or a float's bits
    float scale, bias;
    float doubt;  // a threshold further than this from a sample's estimate is on the side that it seems to be
} Axis;

typedef struct {
    Axis axes[AXES];
} Binning;

// Integers are told apart by their leading bits. No cell straddles an edge, and the table holds each cell's slot.
INLINE uint cell_of(Word bits, uint axis, const Axis *its) {
    const uint cell = key_of(bits) >> CELL_SHIFT(axis);
    return CELLS_CLAMPED(axis) ? clamp(cell, its->first, its->last) - its->first : cell;
}

// A float near the sample, made without fp64.
INLINE float roughly(Word bits) {
#if SAMPLE_BITS == 64
    const long magnitude = (long)((bits & ~SIGN_BIT) >> 29) - ((1023l - 127) << 23);
    return as_float((uint)clamp(magnitude, 0l, 0x7f7fffffl) | (uint)((bits & SIGN_BIT) >> 32));
#else
    return as_float(bits);
#endif
}

// About where the sample lies, with threshold i at i. The host does the same sums to find `doubt`.
INLINE float estimate(Word bits, const Axis *its) {
    const float offset = IS_FLOAT ? roughly(bits) - as_float(its->origin)
                                  : (float)(max((uint)key_of(bits), its->origin) - its->origin);
    return fmin(fmax(offset * its->scale + its->bias, 0.0f), (float)its->last);
}

// For these two, the table holds thresholds, the first key at or past each edge. They give how many a sample has reached.
INLINE uint by_nearest_edge(Word bits, const Axis *its, Table table) {
    // Adding 2^23 rounds to a whole number and leaves it in the low bits, faster than a conversion.
    const float position = estimate(bits, its), shifted = position + 0x1p23f, past = position - (shifted - 0x1p23f);
    const uint nearest = as_uint(shifted) - as_uint(0x1p23f);
    bool reached = past > 0.0f;
    // A look at local memory costs less than avoiding it.
    if (LOCAL_TABLE || fabs(past) <= its->doubt) reached = key_of(bits) >= table[nearest];
    return nearest + reached;
}

INLINE uint by_search(Word bits, const Axis *its, Table table) {
    const float position = estimate(bits, its);
    uint low = fmax(position - its->doubt, 0.0f);
    uint high = min((uint)(position + its->doubt), its->last) + 1;
    while (low < high) {
        const uint middle = (low + high) / 2;
        const bool reached = key_of(bits) >= table[middle];
        low = reached ? middle + 1 : low;
        high = reached ? high : middle;
    }
    return low;
}

// The slot of a sample that is not NaN, if the histogram had only this axis.
INLINE uint slot_along(Word bits, uint axis, const Axis *its, Table table) {
    if (METHOD(axis) == BY_CELL) return table[cell_of(bits, axis, its)];
    if (METHOD(axis) == BY_CELL_IN_ORDER) return its->origin + cell_of(bits, axis, its);
    if (METHOD(axis) == BY_NEAREST_EDGE) return by_nearest_edge(bits, its, table);
    return by_search(bits, its, table);
}

INLINE uint slot_of(const Word *point, const Binning *binning, Table table) {
    uint bin = 0;
    bool has_nan = false, is_below = false, is_above = false;
    EACH(a, AXES, {
        const uint slot = slot_along(point[a], a, &binning->axes[a], table + TABLE_START(a));
        bin = bin * BINS(a) + slot - 1;
        has_nan |= is_nan(point[a]);
        is_below |= AXES > 1 && slot == 0;
        is_above |= AXES > 1 && slot > BINS(a);
    })
    return has_nan ? SLOTS - 1 : is_below ? 0 : is_above ? SLOTS - 2 : bin + 1;
}

INLINE uint counter_of(const Word *point, const Binning *binning, Table table) {
    return COUNTS_CELLS ? cell_of(point[0], 0, &binning->axes[0]) : slot_of(point, binning, table);
}

INLINE uint slot_of_counter(uint counter, Table table) { return COUNTS_CELLS ? table[counter] : counter; }
