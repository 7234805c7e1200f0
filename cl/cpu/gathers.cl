// What is left of exchanges on a CPU: padding, and the steps in which each point is made from others
// of its row. gpu/real.cl and gpu/rader.cl explain those. `n` is a row of `exchanges`.

#define EXCHANGE(tile, n) EACH_POINT(tile, TO(n), point, if (!is_filled(n, &point)) tile->slots[slot_of(&point)].all = 0)

// Point k of the row along `axis` through `point`.
INLINE cxs in_row(const Tile *tile, const Point *point, int axis, int k) {
    const Lanes *row = tile->slots + slot_of(point) - point->in_tile[axis] * slot_pitches[axis];
    return row[k * slot_pitches[axis]].all;
}

// Gives each `point` of the next deal the value of `gather`.
#define GATHER(tile, n, point, gather)                                                                     \
    EACH_POINT(tile, TO(n), point, tile->spare[slot_of(&point)].all = is_filled(n, &point) ? gather : (cxs)0) \
    swap_with_spare(tile);

INLINE cxs join_mirrored(const Tile *tile, int n, const Point *point, int axis, int m, global const cx *roots, real factor, real sign) {
    const int k = point->in_tile[axis];
    const bool wraps = exchanges[n].filled[axis] > m;
    const cxs xs = factor * in_row(tile, point, axis, k == m ? 0 : k);
    const cxs mirrors = factor * in_row(tile, point, axis, wraps && k == 0 ? 0 : m - k);
    const cxs even = xs + conjugate_all(mirrors), odd = all_times_minus_i(xs - conjugate_all(mirrors));
    return even + mul_all(odd, sign * roots[k]);
}

#define UNTANGLE(tile, n, axis, m, roots) GATHER(tile, n, point, join_mirrored(tile, n, &point, axis, m, roots, 0.5f, 1))
#define TANGLE(tile, n, axis, m, roots) GATHER(tile, n, point, join_mirrored(tile, n, &point, axis, m, roots, 1, -1))

INLINE cxs *first_of_row(const Tile *tile, int deal, int axis, const Point *point) {
    return &tile->firsts[row_number(deal, axis, point)].all;
}

INLINE cxs gather_power(Tile *tile, int n, const Point *point, int axis, global const cx *order) {
    const int k = point->in_tile[axis], power = order[k].x;
    if (k == 0) *first_of_row(tile, exchanges[n].to, axis, point) = in_row(tile, point, axis, 0);
    return power < tile_length(exchanges[n].from, axis) ? in_row(tile, point, axis, power) : (cxs)0;
}

INLINE cxs convolve_with_roots(Tile *tile, int deal, const Point *point, int axis, global const cx *spectrum, cxs sum) {
    cxs xs = mul_all(sum, spectrum[point->in_tile[axis]]);
    if (point->in_tile[axis] == 0) {
        xs += *first_of_row(tile, deal, axis, point);
        *first_of_row(tile, deal, axis, point) += sum;
    }
    return xs;
}

INLINE cxs gather_logarithm(const Tile *tile, int n, const Point *point, int axis, global const cx *order) {
    const int k = point->in_tile[axis];
    return k == 0 ? *first_of_row(tile, exchanges[n].from, axis, point) : in_row(tile, point, axis, (int)order[k].y);
}

#define TO_POWERS(tile, n, axis, order) GATHER(tile, n, point, gather_power(tile, n, &point, axis, order))
#define CONVOLVE_WITH_ROOTS(tile, deal, axis, spectrum) \
    EACH_VECTOR(tile, deal, point, xs, xs = convolve_with_roots(tile, deal, &point, axis, spectrum, xs))
#define FROM_POWERS(tile, n, axis, order) GATHER(tile, n, point, gather_logarithm(tile, n, &point, axis, order))
