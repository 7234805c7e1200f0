// A CPU's tile: one work-item holds a line in each vector lane, in an array that stays in its
// cache, and goes through it in plain loops. The files of this folder define the same steps as
// those of gpu/. A deal only says how far the tile reaches.
//
// From the host:
//   VECTOR_LANES    the lines in a vector
//   HAS_ORDERS      whether any site has its samples in an order of common/pairs.cl
//   SLOT_PITCHES    the slots from one point to the next along each tile axis

typedef struct {
    Lanes *slots;
    Lanes *spare;          // a step that moves points writes them here, and the two change places
    Lanes *firsts;         // for Rader's algorithm
    const Point *starts;   // of the line in each lane
    int live_lanes;        // the others read the last line again, and write nothing
    bool is_loaded;
} Tile;

constant int slot_pitches[] = SLOT_PITCHES;

INLINE int slot_of(const Point *point) {
    int sum = 0;
    EACH(a, TILE_AXES, if (a > 0) sum += point->in_tile[a] * slot_pitches[a])
    return sum;
}

INLINE void swap_with_spare(Tile *tile) {
    Lanes *old = tile->slots;
    tile->slots = tile->spare;
    tile->spare = old;
}

INLINE Point line_start(line_t line) {
    Point point = {.line_exists = true};
    EACH(a, LOOP_AXES, {
        point.in_loop[a] = line / deals[0].loop_pitch[a];
        line %= deals[0].loop_pitch[a];
    })
    return point;
}

// The same place in another lane.
INLINE Point in_lane(Point point, const Tile *tile, int lane) {
    EACH(a, LOOP_AXES, point.in_loop[a] = tile->starts[lane].in_loop[a])
    return point;
}

// How many points a deal has, if only the first `count` along `axis` are taken.
INLINE int points_up_to(int deal, int axis, int count) {
    int points = 1;
    EACH(a, TILE_AXES, if (a > 0) points *= a == axis ? count : tile_length(deal, a))
    return points;
}

// The one of those that has this number.
INLINE Point point_up_to(Point point, int deal, int axis, int count, uint number) {
    EACH(a, TILE_AXES, if (a > 0) {
        const uint length = a == axis ? count : tile_length(deal, a);
        point.in_tile[a] = a == TILE_AXES - 1 ? number : number % length;
        number /= length;
    })
    return point;
}

// Runs `body` with `point` at each of them, in the first lane.
#define EACH_POINT_UP_TO(tile, deal, axis, count, point, body)                        \
    ROLLED for (int number = 0; number < points_up_to(deal, axis, count); number++) { \
        Point point = point_up_to(tile->starts[0], deal, axis, count, number);        \
        body;                                                                         \
    }

#define EACH_POINT(tile, deal, point, body) EACH_POINT_UP_TO(tile, deal, 0, 0, point, body)

// Runs `body`, which may change the vector `xs`, at each `point`.
#define EACH_VECTOR(tile, deal, point, xs, body)   \
    EACH_POINT(tile, deal, point, {                \
        cxs xs = tile->slots[slot_of(&point)].all; \
        body;                                      \
        tile->slots[slot_of(&point)].all = xs;     \
    })

// Runs `body` with `point` at the sample in this `part` of the slot at `holder`.
#if HAS_ORDERS
#define AT_SAMPLE(site, holder, part, point, body) \
    Point point;                                   \
    if (find_sample(&point, &holder, site, part, tile_length(DEAL(site), order_axis(site)))) { body; }
#else
#define AT_SAMPLE(site, holder, which, point, body) Point point = holder; point.part = which; body
#endif

// Runs `body` on each sample `x`, lane by lane, within the site's bounds or not.
#define EACH_SAMPLE(tile, site, point, x, body)                                                     \
    EACH_POINT(tile, DEAL(site), holder, ROLLED for (int lane = 0; lane < tile->live_lanes; lane++) { \
        cx held = from_lane(tile->slots + slot_of(&holder), lane);                                  \
        holder = in_lane(holder, tile, lane);                                                       \
        EACH_PART(held, PARTS(site), which, x, AT_SAMPLE(site, holder, which, point, body))         \
        to_lane(tile->slots + slot_of(&holder), lane, held);                                        \
    })

#define POINTWISE(tile, site, point, x, body) EACH_SAMPLE(tile, site, point, x, if (in_bounds(site, &point)) { body; })
#define BY_POSITION EACH_SAMPLE
#define EVERYWHERE(tile, site, x, body) EACH_SAMPLE(tile, site, point, x, body)

// As POINTWISE, with `once` run beforehand for the `line` that the samples lie in.
#define POINTWISE_BY_LINE(tile, site, line, once, point, x, body)                        \
    ROLLED for (int lane = 0; lane < tile->live_lanes; lane++) {                         \
        const Point *line = tile->starts + lane;                                         \
        once;                                                                            \
        ROLLED for (int number = 0; number < points_up_to(DEAL(site), 0, 0); number++) { \
            const Point holder = point_up_to(*line, DEAL(site), 0, 0, number);           \
            cx held = from_lane(tile->slots + slot_of(&holder), lane);                   \
            EACH_PART(held, PARTS(site), which, x, AT_SAMPLE(site, holder, which, point, if (in_bounds(site, &point)) { body; })) \
            to_lane(tile->slots + slot_of(&holder), lane, held);                         \
        }                                                                                \
    }
