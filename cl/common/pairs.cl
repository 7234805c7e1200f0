// Real samples that share registers in another order than as neighbours, as cosine transforms want
// them. A site with an order finds each sample's own position, so that its maps need not know.
//
// From the host:
//   ORDERS    the rows of the table below

// Point j from `start` to before `end` holds the sample at first + step j in one of its parts.
// Positions past the last sample turn back there.
typedef struct {
    int first, step, start, end;
} Run;

typedef struct {
    int axis, samples;
    Run parts[2];
} Order;
constant Order orders[] = ORDERS;

// Puts `sample` at the position of the one in this `part` of the register at `point`, if there is
// one. Along the order's axis `point` is below `reach`, before its shift. With that the tests here
// are mostly between constants.
INLINE bool find_in_order(Point *sample, const Point *point, int order, int part, int reach) {
    const int axis = orders[order].axis, samples = orders[order].samples, step = orders[order].parts[part].step;
    const int start = orders[order].parts[part].start, end = orders[order].parts[part].end;
    const int j = point->in_tile[axis], shift = point->shift, first = orders[order].parts[part].first + step * shift;
    const bool turns = step > 0 && (first >= samples || (first + step * (reach - 1) >= samples && first + step * j >= samples));
    sample->axis = axis;
    sample->in_tile[axis] = turns ? -step * j : step * j;
    sample->shift = turns ? 2 * samples - 1 - first : first;
    sample->part = 0;
    return (shift >= start || j + shift >= start) && (shift + reach <= end || (shift < end && j + shift < end));
}

INLINE bool find_sample(Point *sample, const Point *point, int site, int part, int reach) {
    EACH(a, TILE_AXES, sample->in_tile[a] = point->in_tile[a])
    EACH(a, LOOP_AXES, sample->in_loop[a] = point->in_loop[a])
    sample->axis = point->axis;
    sample->shift = point->shift;
    sample->part = part;
    return sites[site].order < 0 || find_in_order(sample, point, sites[site].order, part, reach);
}

INLINE int order_axis(int site) { return sites[site].order < 0 ? 0 : orders[sites[site].order].axis; }

// Whether exchange n, which pairs the samples anew, has one for this position of `site`.
INLINE bool is_brought(int n, int site, const Point *sample) {
    bool is_there = true;
    EACH(a, TILE_AXES, {
        const int samples = a == order_axis(site) ? orders[sites[site].order].samples : tile_length(exchanges[n].to, a);
        if (a > 0 && samples > exchanges[n].filled[a]) is_there &= coordinate(sample, a) < exchanges[n].filled[a];
    })
    return is_there;
}
