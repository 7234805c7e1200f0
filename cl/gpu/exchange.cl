// Moving a tile from one deal to the next through local memory. `n` is a row of `exchanges`.
//
// From the host:
//   EXCHANGES_IN_PARTS    whether a slot holds one part of a point, or all of it

#define LAST_PART (EXCHANGES_IN_PARTS ? 1 : 0)

#if EXCHANGES_IN_PARTS
INLINE slot part_of(cx z, int part) { return part == 0 ? z.x : z.y; }
INLINE cx with_part(cx z, int part, slot value) { return part == 0 ? (cx)(value, z.y) : (cx)(z.x, value); }
#else
INLINE slot part_of(cx z, int part) { return z; }
INLINE cx with_part(cx z, int part, slot value) { return value; }
#endif

INLINE int slots_along(int n, int axis, int k) {
    const int padding = axis == exchanges[n].axis ? (uint)k / exchanges[n].period * exchanges[n].pad : 0;
    return k * exchanges[n].pitch[axis] + padding;
}

// The slot of `point`, had it been at first + shift along `axis`. No period ends between the two.
INLINE int slot_at(int n, const Point *point, int axis, int first, int shift) {
    int sum = slots_along(n, axis, first);
    EACH(a, TILE_AXES, if (a != axis) sum += slots_along(n, a, coordinate(point, a)))
    return sum + slots_along(n, axis, shift);
}

INLINE slot read_slot(const Tile *tile, int i) { return ((SHARED slot *)tile->slots)[i]; }

// Gives the register of `point` the part that is being exchanged.
INLINE void receive(Tile *tile, const Point *point, slot value) {
    tile->registers[point->held] = with_part(tile->registers[point->held], point->part, value);
}

// Stockham's sorting: result r of butterfly j goes `span` after result r - 1.
INLINE int scattered_slot(int n, const Point *point) {
    const uint j = point->in_tile[point->axis], span = exchanges[n].span, radix = deals[exchanges[n].from].radix;
    return slot_at(n, point, point->axis, j / span * span * radix + modulo(j, span), point->held % radix * span);
}

INLINE void scatter(Tile *tile, int n, const Point *point) {
    tile->slots[scattered_slot(n, point)] = part_of(tile->registers[point->held], point->part);
}

// The global fence orders a group's loads before its stores to the same elements.
#define TRADE_PART(tile, n, which, point, write, read)                                \
    if (which > 0 || exchanges[n].reuses_slots) barrier(CLK_LOCAL_MEM_FENCE);         \
    EACH_POINT(tile, FROM(n), point, point.part = which; write)                       \
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);                              \
    EACH_POINT(tile, TO(n), point, {                                                  \
        point.part = which;                                                           \
        if (is_filled(n, &point)) read; else receive(tile, &point, 0);                \
    })

// Runs `write` to put each `point` of the tile in local memory, and `read` to get each of the next deal back.
#if EXCHANGES_IN_PARTS
#define WRITE_AND_READ(tile, n, point, write, read) TRADE_PART(tile, n, 0, point, write, read) TRADE_PART(tile, n, 1, point, write, read)
#else
#define WRITE_AND_READ(tile, n, point, write, read) TRADE_PART(tile, n, 0, point, write, read)
#endif
#define TRADE(tile, n, point, gather) WRITE_AND_READ(tile, n, point, scatter(tile, n, &point), gather)

INLINE void gather_in_order(Tile *tile, int n, const Point *point) {
    receive(tile, point, read_slot(tile, slot_at(n, point, point->axis, point->in_tile[point->axis], point->shift)));
}

#define EXCHANGE(tile, n) TRADE(tile, n, point, gather_in_order(tile, n, &point))
