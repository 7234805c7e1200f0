// The Stockham transform: stages of butterflies in registers, with exchanges through local memory
// between them. Each exchange also sorts, so the result comes out in natural order.
//
// From the host:
//   MOST_RADIX    the largest radix in the kernel

#define FIRST_STAGE(tile, deal) \
    EACH_BUTTERFLY(tile, deal, round, point, NUMBERED(dft, RADIX(deal))(register_of(tile, &point)))

// `span` is the product of the earlier stages' radices.
#define NEXT_STAGE(tile, deal, span, table)                                                          \
    EACH_BUTTERFLY(tile, deal, round, point, {                                                       \
        twiddle(register_of(tile, &point), RADIX(deal), table + modulo(point.in_tile[point.axis], span), span); \
        NUMBERED(dft, RADIX(deal))(register_of(tile, &point));                                       \
    })

// The four-step twiddle between two digits of a long axis, for the butterfly at `point`. The exponent
// is the product of two maps, of which only `varying` varies within a butterfly, so it grows evenly.
// Unless `span` is 0, `stage` has the roots for that growth, laid out as for twiddle().
INLINE void join_digits(Tile *tile, int deal, Point *point, int fixed, int varying, global const cx *table, int bits,
                        global const cx *stage, int span) {
    const index_t factor = locate(fixed, point), first = factor * locate(varying, point);
    point->shift = deals[deal].count[point->axis];
    const index_t growth = factor * locate(varying, point) - first;

    cx *x = register_of(tile, point), w[MOST_RADIX], steps[MOST_RADIX];
    w[0] = long_root(table, bits, first);
    x[0] = mul(x[0], w[0]);
    int row = 0;
    EACH(r, MOST_RADIX, if (r > 0 && r < deals[deal].radix) {
        const int low_bit = r & -r;
        if (r == low_bit) steps[r] = span > 0 ? stage[span * row++ + factor] : long_root(table, bits, r * growth);
        w[r] = mul(steps[low_bit], w[r - low_bit]);
        x[r] = mul(x[r], w[r]);
    })
}

#define JOIN_DIGITS(tile, deal, fixed, varying, table, bits, stage, span) \
    EACH_BUTTERFLY(tile, deal, round, point, join_digits(tile, deal, &point, fixed, varying, table, bits, stage, span))
