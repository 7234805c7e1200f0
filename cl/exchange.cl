// Moving a tile from one deal to another through local memory.

// With SPLIT_EXCHANGE the real parts go first and the imaginary parts after them, in half the room.
#if SPLIT_EXCHANGE
typedef real slot;
#else
typedef cx slot;
#endif
#define WHOLE(z) (z)
#define REAL_HALF(z) (z).x
#define IMAGINARY_HALF(z) (z).y

// PoCL 7 moves plain local loads across barriers.
#if VOLATILE_LOCAL_READS
#define SHARED volatile local
#else
#define SHARED local
#endif
#define READ_SLOT(i) ((SHARED slot *)slots)[i]

// The host chooses `pitch`, and `pad` slots after each `period` points of `axis`, against bank conflicts.
typedef struct {
    int from, to;   // deals
    int span;       // the distance between the results of one butterfly of `from`
    int filled[TILE_AXES];   // the points of `to` beyond these lengths are zero
    int pitch[TILE_AXES], axis, period, pad;
    int reuses_slots;
} Exchange;
constant Exchange exchanges[] = EXCHANGES;

INLINE int slots_along(int n, int axis, int k) {
    const int padding = axis == exchanges[n].axis ? (uint)k / exchanges[n].period * exchanges[n].pad : 0;
    return k * exchanges[n].pitch[axis] + padding;
}

// The slot of `point`, had it been at first + shift along `axis`. No period ends between the two.
INLINE int slot_at(int n, const Point *point, int axis, int first, int shift) {
    int sum = slots_along(n, axis, first);
    UNROLL for (int a = 0; a < TILE_AXES; a++)
        if (a != axis) sum += slots_along(n, a, coordinate(point, a));
    return sum + slots_along(n, axis, shift);
}

// Stockham's sorting: where result r of a butterfly belongs.
INLINE int slot_written(int n, const Point *point, int r) {
    const uint j = point->tile[point->axis], span = exchanges[n].span;
    return slot_at(n, point, point->axis, j / span * span * deals[exchanges[n].from].radix + j % span, r * span);
}

INLINE int slot_read(int n, const Point *point) {
    return slot_at(n, point, point->axis, point->tile[point->axis], point->shift);
}

INLINE int tile_length(int deal, int axis) {
    return deals[deal].count[axis] * (axis == deals[deal].axis ? deals[deal].radix : 1);
}

INLINE bool is_filled(int n, const Point *point) {
    bool filled = true;
    UNROLL for (int a = 1; a < TILE_AXES; a++)
        if (tile_length(exchanges[n].to, a) > exchanges[n].filled[a]) filled &= coordinate(point, a) < exchanges[n].filled[a];
    return filled;
}

// The global fence orders a group's loads before its stores to the same elements.
#define SCATTER(n, HALF)                                                                          \
    EACH_BUTTERFLY(exchanges[n].from, EACH_POINT(exchanges[n].from, slots[slot_written(n, &point, r)] = HALF(held[r]))) \
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);

#define EACH_GATHERED(n, HALF, body) \
    EACH_BUTTERFLY(exchanges[n].to, EACH_POINT(exchanges[n].to, if (is_filled(n, &point)) { body; } else HALF(held[r]) = 0))

// Writes the tile and has GATHER read it back. `a` and `b` are GATHER's own arguments.
#if SPLIT_EXCHANGE
#define TRADE(n, GATHER, a, b)                                          \
    if (exchanges[n].reuses_slots) barrier(CLK_LOCAL_MEM_FENCE);        \
    SCATTER(n, REAL_HALF) GATHER(n, REAL_HALF, a, b)                    \
    barrier(CLK_LOCAL_MEM_FENCE);                                       \
    SCATTER(n, IMAGINARY_HALF) GATHER(n, IMAGINARY_HALF, a, b)
#else
#define TRADE(n, GATHER, a, b)                                          \
    if (exchanges[n].reuses_slots) barrier(CLK_LOCAL_MEM_FENCE);        \
    SCATTER(n, WHOLE) GATHER(n, WHOLE, a, b)
#endif

#define GATHER_IN_ORDER(n, HALF, a, b) EACH_GATHERED(n, HALF, HALF(held[r]) = READ_SLOT(slot_read(n, &point)))
#define EXCHANGE(n) TRADE(n, GATHER_IN_ORDER, 0, 0)
