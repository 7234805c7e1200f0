// An exchange in which each point is a weighted sum of its row along `axis`, from point `first` on.
// Their `kind` is REAL or COMPLEX, and common/sums.cl explains the other arguments.
//
// From the host:
//   REGISTERS    the most points that a work-item holds

// Point k of the row through `point`, or the part of it that is being exchanged.
INLINE cx term_COMPLEX(const Tile *tile, int n, const Point *point, int axis, int k) {
    return with_part(0, point->part, read_slot(tile, slot_at(n, point, axis, k, 0)));
}

INLINE cx term_REAL(const Tile *tile, int n, const Point *point, int axis, int k) {
    return (cx)(((SHARED real *)tile->slots)[slot_at(n, point, axis, k, 0)], 0);
}

INLINE void scatter_real(Tile *tile, int n, const Point *point) {
    ((local real *)tile->slots)[scattered_slot(n, point)] = tile->registers[point->held].x;
}

// Real terms go without their zeros, which would take registers and half of the banks.
#define TRADE_REAL(tile, n, point, gather) TRADE_PART(tile, n, 0, point, scatter_real(tile, n, &point), gather)
#define TRADE_COMPLEX TRADE

// A sum is linear, so each part adds its share. The registers keep the other part until its turn.
#define SUM(tile, n, site, kind, axis, first, from, terms, step, at_once, weight_format, weights, weight_map, weight_stride) \
    {                                                                                                  \
        cx sums[REGISTERS];                                                                            \
        EACH(i, REGISTERS, sums[i] = 0)                                                                \
        TRADE_##kind(tile, n, point, do {                                                              \
            if ((!sites[site].checks_line || point.line_exists) && in_bounds(site, &point))            \
                ADD_TERMS(sums[point.held], point, k, term_##kind(tile, n, &point, axis, first + k),   \
                          from, terms, step, at_once, weight_format, weights, weight_map, weight_stride) \
        } while (0))                                                                                   \
        EACH(i, REGISTERS, tile->registers[i] = sums[i])                                               \
    }
