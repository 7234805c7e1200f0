// Which points a work-item holds, and where they lie in memory.
//
// A pass cuts its data into lines, each a block of up to three axes that are transformed together.
// A work-group takes a tile of neighbouring lines, its lanes, and deals the tile's points out to
// the registers of its work-items. The tables here are constants from the host, so once the loops
// are unrolled the compiler reduces a position to one sum per butterfly and a constant per point.

#if WIDE_INDICES
typedef long index_t;
typedef ulong line_t;
#else
typedef int index_t;
typedef uint line_t;
#endif

// The lines of this work-group start at `first`. Those from `end` on do not exist.
typedef struct {
    line_t first, end;
} Lines;

// One way to share out a tile. In each round a work-item takes one butterfly: `radix` points along
// tile axis `axis`, count[axis] apart. Tile axis 0 counts the lanes.
typedef struct {
    int radix, axis, rounds, butterflies;
    int count[TILE_AXES], pitch[TILE_AXES];                // butterfly number to tile coordinates
    line_t loop_count[LOOP_AXES], loop_pitch[LOOP_AXES];   // line number to loop coordinates
} Deal;
constant Deal deals[] = DEALS;

typedef struct {
    int tile[TILE_AXES];
    line_t loop[LOOP_AXES];
    int axis, shift;   // the distance from the butterfly's first point, apart so as to stay constant
    int part;          // which of the two real samples in a register is meant
    bool line_exists;
} Point;

INLINE int butterfly_number(int turn) { return (int)get_local_id(0) + turn * GROUP_SIZE; }

INLINE bool is_dealt(int deal, int turn) {
    return (turn + 1) * GROUP_SIZE <= deals[deal].butterflies || butterfly_number(turn) < deals[deal].butterflies;
}

INLINE Point first_point(int deal, int turn, Lines lines) {
    Point point = {.axis = deals[deal].axis};
    UNROLL for (int a = 0; a < TILE_AXES; a++)
        point.tile[a] = (uint)butterfly_number(turn) / deals[deal].pitch[a] % deals[deal].count[a];
    const line_t line = lines.first + point.tile[0];
    point.loop[0] = line / deals[deal].loop_pitch[0];
    UNROLL for (int a = 1; a < LOOP_AXES; a++)
        point.loop[a] = line / deals[deal].loop_pitch[a] % deals[deal].loop_count[a];
    point.line_exists = line < lines.end;
    return point;
}

INLINE int coordinate(const Point *point, int axis) {
    return point->tile[axis] + (axis == point->axis ? point->shift : 0);
}

// Runs `body` with `point` at the start of each butterfly and `held` at its registers.
#define EACH_BUTTERFLY(deal, body)                                \
    UNROLL for (int turn = 0; turn < deals[deal].rounds; turn++)  \
        if (is_dealt(deal, turn)) {                               \
            Point point = first_point(deal, turn, lines);         \
            const int first_held = turn * deals[deal].radix;      \
            cx *held = registers + first_held;                    \
            body;                                                 \
        }

// Within a butterfly, runs `body` with `point` at the place of each held[r].
#define EACH_POINT(deal, body)                                    \
    UNROLL for (int r = 0; r < deals[deal].radix; r++) {          \
        point.shift = r * deals[deal].count[deals[deal].axis];    \
        body;                                                     \
    }

// A linear function of a point's coordinates.
typedef struct {
    index_t origin, part, tile[TILE_AXES], loop[LOOP_AXES];
} Form;
constant Form forms[] = FORMS;

INLINE index_t evaluate(int form, const Point *point) {
    index_t sum = 0;
    UNROLL for (int a = 0; a < LOOP_AXES; a++) sum += forms[form].loop[a] * (index_t)point->loop[a];
    UNROLL for (int a = 1; a < TILE_AXES; a++) sum += forms[form].tile[a] * point->tile[a];
    return sum + (forms[form].origin + forms[form].tile[point->axis] * point->shift + forms[form].part * point->part);
}

// An index into a buffer, or a position along an axis. It is a form followed by `bends` pairs of
// forms: where the first of a pair is not negative, the second is added. That shifts a spectrum
// or mirrors it. Used as a bound, a map must lie in [0, limit).
typedef struct {
    int form, bends;
    index_t limit;
} Map;
constant Map maps[] = MAPS;

INLINE index_t locate(int map, const Point *point) {
    const int form = maps[map].form;
    index_t index = evaluate(form, point);
    UNROLL for (int b = 0; b < MOST_BENDS; b++)
        if (b < maps[map].bends && evaluate(form + 2 * b + 1, point) >= 0) index += evaluate(form + 2 * b + 2, point);
    return index;
}
