// Rader's algorithm. Taken in the order of a generator's powers, the points 1 to p - 1 of a prime
// transform are a cyclic convolution of length p - 1. Point 0 waits in `firsts` meanwhile.
//
// Entry k of the table `order` holds the generator's power k, and the logarithm of k.

#if FIRSTS
#define DECLARE_FIRSTS SHARED cx firsts[FIRSTS];
#else
#define DECLARE_FIRSTS
#endif

// The number, within the tile of `deal`, of the line along `axis` through `point`.
INLINE int line_number(int deal, int axis, const Point *point) {
    int number = 0;
    UNROLL for (int a = 0; a < TILE_AXES; a++)
        if (a != axis) number = number * tile_length(deal, a) + coordinate(point, a);
    return number;
}

#define FIRST(deal, axis) firsts[line_number(deal, axis, &point)]

#define GATHER_POWERS(n, HALF, axis, order)                                                  \
    EACH_GATHERED(n, HALF, {                                                                 \
        const int k = coordinate(&point, axis);                                              \
        const int power = order[k].x;                                                        \
        const int written = tile_length(exchanges[n].from, axis);                            \
        const bool is_padding = written <= exchanges[n].filled[axis] && power >= written;    \
        HALF(held[r]) = is_padding ? (slot)0 : READ_SLOT(slot_at(n, &point, axis, power, 0)); \
        if (k == 0) HALF(FIRST(exchanges[n].to, axis)) = READ_SLOT(slot_at(n, &point, axis, 0, 0)); \
    })
#define TO_POWERS(n, axis, order) TRADE(n, GATHER_POWERS, axis, order)

// Multiplies by the roots' spectrum. Frequency 0 is the sum that point 0 of the result lacks, and
// is also the place from which point 0 of the input reaches all other results.
#define CONVOLVE_WITH_ROOTS(deal, axis, spectrum)       \
    EACH_BUTTERFLY(deal, EACH_POINT(deal, {             \
        const int k = coordinate(&point, axis);         \
        const cx sum = held[r];                         \
        held[r] = mul(sum, spectrum[k]);                \
        if (k == 0) {                                   \
            held[r] += FIRST(deal, axis);               \
            FIRST(deal, axis) += sum;                   \
        }                                               \
    }))

#define GATHER_LOGARITHMS(n, HALF, axis, order)                                              \
    EACH_GATHERED(n, HALF, {                                                                 \
        const int k = coordinate(&point, axis);                                              \
        if (k == 0) HALF(held[r]) = HALF(FIRST(exchanges[n].from, axis));                    \
        else HALF(held[r]) = READ_SLOT(slot_at(n, &point, axis, (int)order[k].y, 0));        \
    })
#define FROM_POWERS(n, axis, order) TRADE(n, GATHER_LOGARITHMS, axis, order)
