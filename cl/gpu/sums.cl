// An exchange in which each point is a weighted sum of its row along `axis`, from point `first` on.
// common/sums.cl explains the other arguments.
//
// From the host:
//   REGISTERS    the most points that a work-item holds

// Point k of the row through `point`, or the part of it that is being exchanged.
INLINE cx term_in_row(const Tile *tile, int n, const Point *point, int axis, int k) {
    return with_part(0, point->part, read_slot(tile, slot_at(n, point, axis, k, 0)));
}

// A sum is linear, so each part adds its share. The registers keep the other part until its turn.
#define SUM(tile, n, site, axis, first, from, terms, step, weight_format, weights, weight_map, weight_stride) \
    {                                                                                                  \
        cx sums[REGISTERS];                                                                            \
        EACH(i, REGISTERS, sums[i] = 0)                                                                \
        TRADE(tile, n, point, do {                                                                     \
            if ((!sites[site].checks_line || point.line_exists) && in_bounds(site, &point))            \
                ADD_TERMS(sums[point.held], point, k, term_in_row(tile, n, &point, axis, first + k),   \
                          from, terms, step, weight_format, weights, weight_map, weight_stride)        \
        } while (0))                                                                                   \
        EACH(i, REGISTERS, tile->registers[i] = sums[i])                                               \
    }
