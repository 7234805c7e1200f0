// A weighted sum of each row along `axis`, from point `first` on. Each lane has weights of its own.
// Both kinds of term, REAL and COMPLEX, lie alike here.
// common/sums.cl explains the other arguments.

#define SUM(tile, n, site, kind, axis, first, from, terms, step, at_once, weight_format, weights, weight_map, weight_stride) \
    EACH_POINT(tile, TO(n), point, {                                                                     \
        const Lanes *row = tile->slots + slot_of(&point) - point.in_tile[axis] * slot_pitches[axis];     \
        Lanes *result = tile->spare + slot_of(&point);                                                   \
        result->all = 0;                                                                                 \
        ROLLED for (int lane = 0; lane < tile->live_lanes; lane++) {                                     \
            cx sum = 0;                                                                                  \
            point = in_lane(point, tile, lane);                                                          \
            if (is_filled(n, &point) && in_bounds(site, &point))                                         \
                ADD_TERMS(sum, point, k, from_lane(row + (first + k) * slot_pitches[axis], lane),        \
                          from, terms, step, at_once, weight_format, weights, weight_map, weight_stride) \
            to_lane(result, lane, sum);                                                                  \
        }                                                                                                \
    })                                                                                                   \
    swap_with_spare(tile);
