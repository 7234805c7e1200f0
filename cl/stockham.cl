// The Stockham transform: stages of butterflies in registers, with exchanges through local memory
// between them. Each exchange also sorts, so the result comes out in natural order.

// Multiplies point r by w^r. The table holds w, w^2, w^4, ... for each of the `span` values of w;
// the other powers are products, which are cheaper than loads and nearly as exact.
INLINE void twiddle(cx *x, int radix, global const cx *table, int span) {
    cx w[MOST_RADIX];
    int row = 0;
    UNROLL for (int r = 1; r < MOST_RADIX; r++)
        if (r < radix) {
            const int low_bit = r & -r;
            w[r] = r == low_bit ? table[span * row++] : mul(w[low_bit], w[r - low_bit]);
            x[r] = mul(x[r], w[r]);
        }
}

#define FIRST_STAGE(deal, radix) EACH_BUTTERFLY(deal, dft##radix(held))

// `span` is the product of the earlier stages' radices.
#define NEXT_STAGE(deal, radix, span, table) \
    EACH_BUTTERFLY(deal, twiddle(held, radix, table + (uint)point.tile[point.axis] % span, span); dft##radix(held))

// A root of a long transform, from two short tables. The first 2^bits entries are the fine roots
// less one, so that their rounding errors are small too; the coarse roots follow.
INLINE cx long_root(global const cx *table, int bits, index_t exponent) {
    const cx coarse = table[(1 << bits) + (exponent >> bits)];
    return coarse + mul(coarse, table[exponent & ((1 << bits) - 1)]);
}

INLINE index_t product_at(int map_a, int map_b, Point point, int shift) {
    point.shift = shift;
    return locate(map_a, &point) * locate(map_b, &point);
}

// Multiplies point r by the root whose exponent is first + r (second - first).
INLINE void twiddle_long(cx *x, int radix, global const cx *table, int bits, index_t first, index_t second) {
    cx w[MOST_RADIX], steps[MOST_RADIX];
    w[0] = long_root(table, bits, first);
    x[0] = mul(x[0], w[0]);
    UNROLL for (int r = 1; r < MOST_RADIX; r++)
        if (r < radix) {
            const int low_bit = r & -r;
            if (r == low_bit) steps[r] = long_root(table, bits, r * (second - first));
            w[r] = mul(steps[low_bit], w[r - low_bit]);
            x[r] = mul(x[r], w[r]);
        }
}

// The four-step twiddle between two digits of a long axis: the exponent is the product of two
// maps, only one of which varies within a butterfly.
#define JOIN_DIGITS(deal, map_a, map_b, table, bits)                                              \
    EACH_BUTTERFLY(deal, twiddle_long(held, deals[deal].radix, table, bits, product_at(map_a, map_b, point, 0), \
                                      product_at(map_a, map_b, point, deals[deal].count[point.axis])))
