// The exchanges of cosine transforms on a CPU. gpu/cosine.cl explains them.

// The samples wait in the spare slots, two to a slot, in the order of their positions.
INLINE reals *spare_sample(const Tile *tile, int n, const Point *sample) {
    int number = 0;
    EACH(a, TILE_AXES, if (a > 0) number = number * exchanges[n].filled[a] + coordinate(sample, a))
    return (reals *)tile->spare + number;
}

// Runs `body` on the vector `held` of each `sample` of the site.
#define EACH_HALF(tile, site, sample, held, body)                                           \
    EACH_POINT(tile, DEAL(site), point, EACH(which, 2, {                                    \
        Point sample;                                                                       \
        reals *const held = (reals *)(tile->slots + slot_of(&point)) + which;               \
        if (find_sample(&sample, &point, site, which, tile_length(DEAL(site), order_axis(site)))) { body; } \
    }))

#define PAIR_ANEW(tile, n, from, to)                                           \
    EACH_HALF(tile, from, sample, held, *spare_sample(tile, n, &sample) = *held) \
    EACH_HALF(tile, to, sample, held, *held = is_brought(n, to, &sample) ? *spare_sample(tile, n, &sample) : (reals)0)

#define MIRROR_IN_BUTTERFLY(tile, deal, axis, m, join, table)                                           \
    EACH_POINT_UP_TO(tile, deal, axis, m, point, {                                                      \
        const int k = point.in_tile[axis];                                                              \
        const cxs mirror = in_row(tile, &point, axis, k == 0 ? 0 : m - k);                              \
        tile->spare[slot_of(&point)].all = join(in_row(tile, &point, axis, k), mirror, table[k], table[m + k], k); \
    })                                                                                                  \
    swap_with_spare(tile);

#define MIRROR(tile, n, axis, m, join, table) MIRROR_IN_BUTTERFLY(tile, TO(n), axis, m, join, table)
