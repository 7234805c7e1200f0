// The Stockham transform on a CPU's tile. Each stage sorts its results into the spare tile.

// As `twiddle`, for all lanes at once.
INLINE void twiddle_all(cxs *xs, int radix, global const cx *table, int span) {
    cx w[MOST_RADIX];
    int row = 0;
    UNROLL for (int r = 1; r < MOST_RADIX; r++)
        if (r < radix) {
            const int low_bit = r & -r;
            w[r] = r == low_bit ? table[span * row++] : mul(w[low_bit], w[r - low_bit]);
            xs[r] = mul_all(xs[r], w[r]);
        }
}

#define STAGE(deal, radix, span, twiddles)                                                   \
    {                                                                                        \
        const int axis = deals[deal].axis, count = deals[deal].count[axis], pitch = slot_pitches[axis]; \
        WALK(deal, axis, count, {                                                            \
            const uint j = point.tile[axis];                                                 \
            const Lanes *from = tile + slot_of(&point);                                      \
            Lanes *to = spare + slot_of(&point) + j / span * span * (radix - 1) * pitch;     \
            cxs xs[radix];                                                                   \
            UNROLL for (int r = 0; r < radix; r++) xs[r] = from[r * count * pitch].all;      \
            twiddles;                                                                        \
            dft##radix(xs);                                                                  \
            UNROLL for (int r = 0; r < radix; r++) to[r * span * pitch].all = xs[r];         \
        })                                                                                   \
        SWAP_TILES                                                                           \
    }

#undef FIRST_STAGE
#define FIRST_STAGE(deal, radix) STAGE(deal, radix, 1, )
#undef NEXT_STAGE
#define NEXT_STAGE(deal, radix, span, table) STAGE(deal, radix, span, twiddle_all(xs, radix, table + j % span, span))

// Looking up a root for each lane is slow. But along a tile axis the exponents grow evenly, so
// each root is that of the start of its stretch times that of its place in the stretch.
#define STRETCH 16

// Not inlined, to keep the compiler's time short.
static __attribute__((noinline)) void long_roots(Lanes *roots, global const cx *table, int bits,
                                                 const index_t *first, const index_t *growth, int k) {
    ROLLED EACH_LANE to_lane(roots, lane, long_root(table, bits, (first ? first[lane] : 0) + k * growth[lane]));
}

INLINE index_t exponent_at(int map_a, int map_b, Point point, int axis, int k) {
    point.tile[axis] = k;
    return locate(map_a, &point) * locate(map_b, &point);
}

#undef JOIN_DIGITS
#define JOIN_DIGITS(deal, map_a, map_b, table, bits)                                         \
    WALK(deal, 1, 1, {                                                                       \
        const int length = tile_length(deal, 1);                                             \
        index_t first[VECTOR_LANES];                                                         \
        index_t growth[VECTOR_LANES];                                                        \
        ROLLED EACH_LANE {                                                                   \
            first[lane] = exponent_at(map_a, map_b, in_lane(point, starts, lane), 1, 0);     \
            growth[lane] = exponent_at(map_a, map_b, in_lane(point, starts, lane), 1, 1) - first[lane]; \
        }                                                                                    \
        Lanes within[STRETCH];                                                               \
        Lanes start;                                                                         \
        ROLLED for (int k = 0; k < length; k++) {                                            \
            if (k < STRETCH) long_roots(within + k, table, bits, 0, growth, k);              \
            if (k % STRETCH == 0) long_roots(&start, table, bits, first, growth, k);         \
            cxs *xs = &tile[slot_of(&point) + k * slot_pitches[1]].all;                      \
            *xs = mul_lanes(*xs, mul_lanes(start.all, within[k % STRETCH].all));             \
        }                                                                                    \
    })
