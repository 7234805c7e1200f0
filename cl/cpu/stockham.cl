// The Stockham transform on a CPU's tile. Each stage sorts its results into the spare slots.
//
// From the host:
//   VECTOR_LANES    the lines in a vector

// `span` is the product of the earlier stages' radices. `twiddles` may change the points `xs` of butterfly j.
#define STAGE(tile, deal, span, xs, j, twiddles)                                                   \
    {                                                                                              \
        const int axis = deals[deal].axis, count = deals[deal].count[axis], pitch = slot_pitches[axis]; \
        EACH_POINT_UP_TO(tile, deal, axis, count, point, {                                         \
            const uint j = point.in_tile[axis];                                                       \
            const Lanes *from = tile->slots + slot_of(&point);                                     \
            Lanes *to = tile->spare + slot_of(&point) + j / span * span * (RADIX(deal) - 1) * pitch; \
            cxs xs[RADIX(deal)];                                                                   \
            EACH(r, RADIX(deal), xs[r] = from[r * count * pitch].all)                              \
            twiddles;                                                                              \
            NUMBERED(dft, RADIX(deal))(xs);                                                        \
            EACH(r, RADIX(deal), to[r * span * pitch].all = xs[r])                                 \
        })                                                                                         \
        swap_with_spare(tile);                                                                     \
    }

#define FIRST_STAGE(tile, deal) STAGE(tile, deal, 1, xs, j, )
#define NEXT_STAGE(tile, deal, span, table) STAGE(tile, deal, span, xs, j, twiddle(xs, RADIX(deal), table + j % span, span))

// Not inlined, to keep the compiler's time short.
static __attribute__((noinline)) void long_roots(Lanes *roots, global const cx *table, int bits,
                                                 const index_t *first, const index_t *growth, int k) {
    ROLLED for (int lane = 0; lane < VECTOR_LANES; lane++)
        to_lane(roots, lane, long_root(table, bits, (first ? first[lane] : 0) + k * growth[lane]));
}

INLINE index_t exponent_at(int map_a, int map_b, Point point, int axis, int k) {
    point.in_tile[axis] = k;
    return locate(map_a, &point) * locate(map_b, &point);
}

// The four-step twiddle, for the row along `axis` that starts at `point`. Looking up a root for
// each lane is slow. But the exponents grow evenly, so each root is that of the start of its stretch
// times that of its place in the stretch.
INLINE void join_digits(Tile *tile, int deal, int axis, Point point, int map_a, int map_b, global const cx *table, int bits) {
    enum { STRETCH = 16 };
    index_t first[VECTOR_LANES], growth[VECTOR_LANES];
    ROLLED for (int lane = 0; lane < VECTOR_LANES; lane++) {
        first[lane] = exponent_at(map_a, map_b, in_lane(point, tile, lane), axis, 0);
        growth[lane] = exponent_at(map_a, map_b, in_lane(point, tile, lane), axis, 1) - first[lane];
    }
    Lanes within[STRETCH], start;
    ROLLED for (int k = 0; k < tile_length(deal, axis); k++) {
        if (k < STRETCH) long_roots(within + k, table, bits, 0, growth, k);
        if (k % STRETCH == 0) long_roots(&start, table, bits, first, growth, k);
        cxs *xs = &tile->slots[slot_of(&point) + k * slot_pitches[axis]].all;
        *xs = mul_lanes(*xs, mul_lanes(start.all, within[k % STRETCH].all));
    }
}

#define JOIN_DIGITS(tile, deal, map_a, map_b, table, bits, stage, span) \
    EACH_POINT_UP_TO(tile, deal, 1, 1, point, join_digits(tile, deal, 1, point, map_a, map_b, table, bits))
