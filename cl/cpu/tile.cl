// A CPU's tile: one work-item holds a line in each vector lane, in an array that stays in its
// cache, and walks through it in plain loops. It runs the same list of steps as a GPU's work-group,
// so the files here give the steps' macros a second meaning. A deal only says how far the tile reaches.

constant int slot_pitches[] = SLOT_PITCHES;

INLINE int slot_of(const Point *point) {
    int sum = 0;
    UNROLL for (int a = 1; a < TILE_AXES; a++) sum += point->tile[a] * slot_pitches[a];
    return sum;
}

INLINE Point line_start(line_t line) {
    Point point = {.line_exists = true};
    UNROLL for (int a = 0; a < LOOP_AXES; a++) {
        point.loop[a] = line / deals[0].loop_pitch[a];
        line %= deals[0].loop_pitch[a];
    }
    return point;
}

// A walk visits the points of a deal, but only the first `count` of them along `axis`.
INLINE int walk_length(int deal, int axis, int count) {
    int points = 1;
    UNROLL for (int a = 1; a < TILE_AXES; a++) points *= a == axis ? count : tile_length(deal, a);
    return points;
}

INLINE Point walk_to(Point point, int deal, int axis, int count, uint step) {
    UNROLL for (int a = 1; a < TILE_AXES; a++) {
        const uint length = a == axis ? count : tile_length(deal, a);
        point.tile[a] = a == TILE_AXES - 1 ? step : step % length;
        step /= length;
    }
    return point;
}

#define ROLLED _Pragma("nounroll")

// Runs `body` with `point` at each place of a walk, in the first lane.
#define WALK(deal, axis, count, body)                                             \
    ROLLED for (int step = 0; step < walk_length(deal, axis, count); step++) {    \
        Point point = walk_to(starts[0], deal, axis, count, step);                \
        body;                                                                     \
    }

// Runs `body`, which may change the vector `xs`, on the whole tile.
#define EACH_VECTOR(deal, body)              \
    WALK(deal, 0, 0, {                       \
        cxs xs = tile[slot_of(&point)].all;  \
        body;                                \
        tile[slot_of(&point)].all = xs;      \
    })

// The same place in another lane.
INLINE Point in_lane(Point point, const Point *starts, int lane) {
    UNROLL for (int a = 0; a < LOOP_AXES; a++) point.loop[a] = starts[lane].loop[a];
    return point;
}

INLINE bool is_same_in_all_lanes(int map) {
    bool is_same = maps[map].bends == 0;
    UNROLL for (int a = 0; a < LOOP_AXES; a++) is_same &= forms[maps[map].form].loop[a] == 0;
    return is_same;
}

INLINE bool bounds_all_lanes_alike(int site) {
    bool is_same = true;
    UNROLL for (int b = 0; b < MOST_BOUNDS; b++)
        if (b < sites[site].bounds) is_same &= is_same_in_all_lanes(sites[site].first_bound + b);
    return is_same;
}

// A step that moves points writes them to the spare tile, and the two change places.
#define SWAP_TILES           \
    {                        \
        Lanes *old = tile;   \
        tile = spare;        \
        spare = old;         \
    }
