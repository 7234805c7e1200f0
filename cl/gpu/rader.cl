// Rader's algorithm. Taken in the order of a generator's powers, the points 1 to p - 1 of a prime
// transform are a cyclic convolution of length p - 1. Point 0 waits in the tile's `firsts` meanwhile.
//
// The host passes the table `order`, whose entry k starts with the generator's power k.

INLINE SHARED cx *first_of_row(const Tile *tile, int deal, int axis, const Point *point) {
    return &tile->firsts[row_number(deal, axis, point)];
}

INLINE void gather_power(Tile *tile, int n, const Point *point, int axis, global const cx *order) {
    const int k = coordinate(point, axis), power = order[k].x;
    const int written = tile_length(exchanges[n].from, axis);
    const bool is_padding = written <= exchanges[n].filled[axis] && power >= written;
    receive(tile, point, is_padding ? (slot)0 : read_slot(tile, slot_at(n, point, axis, power, 0)));
    if (k == 0) {
        SHARED cx *first = first_of_row(tile, exchanges[n].to, axis, point);
        *first = with_part(*first, point->part, read_slot(tile, slot_at(n, point, axis, 0, 0)));
    }
}

// Multiplies by the roots' spectrum. Frequency 0 is the sum that point 0 of the result lacks, and
// is also the place from which point 0 of the input reaches all other results.
INLINE void convolve_with_roots(Tile *tile, int deal, const Point *point, int axis, global const cx *spectrum) {
    const int k = coordinate(point, axis);
    cx *x = register_of(tile, point);
    const cx sum = *x;
    *x = mul(sum, spectrum[k]);
    if (k == 0) {
        *x += *first_of_row(tile, deal, axis, point);
        *first_of_row(tile, deal, axis, point) += sum;
    }
}

// The way back reorders as it writes. So both reorderings fall to deals in which neighbouring
// work-items hold the same point of neighbouring lines, which avoids bank conflicts.
INLINE void scatter_to_power(Tile *tile, int n, const Point *point, global const cx *order) {
    const int power = order[coordinate(point, point->axis)].x;
    tile->slots[slot_at(n, point, point->axis, power - 1, 0)] = part_of(*register_of(tile, point), point->part);
}

INLINE void gather_with_first(Tile *tile, int n, const Point *point, int axis) {
    const int k = coordinate(point, axis);
    if (k == 0) receive(tile, point, part_of(*first_of_row(tile, exchanges[n].from, axis, point), point->part));
    else receive(tile, point, read_slot(tile, slot_at(n, point, axis, k - 1, 0)));
}

#define TO_POWERS(tile, n, axis, order) TRADE(tile, n, point, gather_power(tile, n, &point, axis, order))
#define CONVOLVE_WITH_ROOTS(tile, deal, axis, spectrum) \
    EACH_POINT(tile, deal, point, convolve_with_roots(tile, deal, &point, axis, spectrum))
#define FROM_POWERS(tile, n, axis, order) \
    WRITE_AND_READ(tile, n, point, scatter_to_power(tile, n, &point, order), gather_with_first(tile, n, &point, axis))
