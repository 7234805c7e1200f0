// The exchanges of cosine transforms. `n` is a row of `exchanges`.
//
// From the host:
//   REGISTERS    the most points that a work-item holds

// The host pads the slots of samples after every 32, which is one for each bank.
#define SAMPLE_PERIOD 32

// Whole periods of the shift stay a constant, so the points of a butterfly share the rest of the sum.
INLINE int sample_slot(int n, const Point *sample) {
    int sum = 0;
    EACH(a, TILE_AXES, sum += sample->in_tile[a] * exchanges[n].pitch[a])
    const int shift = sample->axis == exchanges[n].axis ? sample->shift : 0;
    sum += ((sample->in_tile[exchanges[n].axis] + (shift & (SAMPLE_PERIOD - 1))) >> 5) * exchanges[n].pad;
    return sum + (sample->shift * exchanges[n].pitch[sample->axis] + (shift >> 5) * exchanges[n].pad);
}

INLINE void write_sample(Tile *tile, int n, const Point *sample, real x) { ((local real *)tile->slots)[sample_slot(n, sample)] = x; }

INLINE real read_sample(const Tile *tile, int n, int site, const Point *sample) {
    return is_brought(n, site, sample) ? ((SHARED real *)tile->slots)[sample_slot(n, sample)] : 0;
}

// Takes the samples from the order of one site to that of another, each through a slot of its own.
#define PAIR_ANEW(tile, n, from, to)                                     \
    if (exchanges[n].reuses_slots) barrier(CLK_LOCAL_MEM_FENCE);         \
    EACH_SAMPLE(tile, from, point, x, write_sample(tile, n, &point, x.x)) \
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);                 \
    EACH_SAMPLE(tile, to, point, x, x.x = read_sample(tile, n, to, &point))

// Whether `point` is one of the first m along `axis`. Bluestein's algorithm leaves more.
INLINE bool is_among(int deal, const Point *point, int axis, int m) { return tile_length(deal, axis) == m || coordinate(point, axis) < m; }

// A mirror exchange has no padding, and only the first point of a butterfly can be point 0.
INLINE void fetch_mirror(const Tile *tile, cx *mirrors, int n, const Point *point, int axis, int m) {
    const int pitch = exchanges[n].pitch[axis], ahead = m - point->in_tile[axis];
    const int at = slot_at(n, point, axis, 0, 0) + (point->shift == 0 && ahead == m ? 0 : ahead) * pitch - point->shift * pitch;
    if (is_among(exchanges[n].to, point, axis, m)) mirrors[point->held] = with_part(mirrors[point->held], point->part, read_slot(tile, at));
}

// Applies `join`, a function of common/cosine.cl, if `point` is one of the m that have a mirror image.
#define JOIN_WITH_MIRROR(tile, deal, point, axis, m, join, table, mirrors)                   \
    if (is_among(deal, &point, axis, m)) {                                                   \
        const int k = coordinate(&point, axis);                                              \
        cx *x = register_of(tile, &point);                                                   \
        *x = join(*x, mirrors[point.held], table[k], table[m + k], point.shift > 0 ? 1 : k); \
    }

// The points stay in their deal. Each is joined as its mirror image arrives, which saves registers.
#define MIRROR(tile, n, axis, m, join, table)                                                                \
    {                                                                                                        \
        cx mirrors[REGISTERS];                                                                               \
        TRADE(tile, n, point, do {                                                                           \
            fetch_mirror(tile, mirrors, n, &point, axis, m);                                                 \
            if (point.part == LAST_PART) JOIN_WITH_MIRROR(tile, TO(n), point, axis, m, join, table, mirrors) \
        } while (0))                                                                                         \
    }

// The same where one butterfly holds all m points, so that there is nothing to exchange.
#define MIRROR_IN_BUTTERFLY(tile, deal, axis, m, join, table)                                            \
    {                                                                                                    \
        cx mirrors[REGISTERS];                                                                           \
        EACH(round, ROUNDS(deal), EACH(r, RADIX(deal), mirrors[round * m + r] = tile->registers[round * m + (m - r) % m])) \
        EACH_POINT(tile, deal, point, JOIN_WITH_MIRROR(tile, deal, point, axis, m, join, table, mirrors)) \
    }
