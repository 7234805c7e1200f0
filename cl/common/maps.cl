// From a point's coordinates to an index in a buffer, or to a position along an axis. The tables are
// constants, so the compiler reduces an index to one sum for each butterfly and a constant for each point.
//
// From the host:
//   FORMS, MAPS, SITES         the rows of the tables below
//   MOST_BENDS, MOST_BOUNDS    the most that any map, or any site, has
//   DEAL_s, PARTS_s            of site s: its deal, and how many samples each register holds there

// A linear function of a point's coordinates.
typedef struct {
    index_t origin, part, tile[TILE_AXES], loop[LOOP_AXES];
} Form;
constant Form forms[] = FORMS;

INLINE index_t evaluate(int form, const Point *point) {
    index_t sum = 0;
    EACH(a, LOOP_AXES, sum += forms[form].loop[a] * (index_t)point->in_loop[a])
    EACH(a, TILE_AXES, if (a > 0) sum += forms[form].tile[a] * point->in_tile[a])
    return sum + (forms[form].origin + forms[form].tile[point->axis] * point->shift + forms[form].part * point->part);
}

// A form followed by `bends` pairs of forms: where the first of a pair is not negative, the second
// is added. That shifts a spectrum or mirrors it. Used as a bound, a map must lie in [0, limit).
typedef struct {
    int form, bends;
    index_t limit;
} Map;
constant Map maps[] = MAPS;

INLINE index_t locate(int map, const Point *point) {
    const int form = maps[map].form;
    index_t index = evaluate(form, point);
    EACH(b, MOST_BENDS, if (b < maps[map].bends && evaluate(form + 2 * b + 1, point) >= 0) {
        index += evaluate(form + 2 * b + 2, point);
    })
    return index;
}

// Where a step applies: to the points of a deal that lie within `bounds` maps from `first_bound`.
// A register holds one complex sample there, or two real ones.
typedef struct {
    int checks_line, first_bound, bounds;
    int order;   // of those two, as a row of pairs.cl's table; or -1 for neighbours
} Site;
constant Site sites[] = SITES;
#define DEAL(site) NUMBERED(DEAL_, site)
#define PARTS(site) NUMBERED(PARTS_, site)

INLINE bool in_bounds(int site, const Point *point) {
    bool inside = true;
    EACH(b, MOST_BOUNDS, if (b < sites[site].bounds) {
        const int map = sites[site].first_bound + b;
        inside &= (line_t)locate(map, point) < (line_t)maps[map].limit;
    })
    return inside;
}
