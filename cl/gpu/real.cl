// Real transforms. An even number 2m of real samples is transformed as m complex points; an
// exchange in which each point also reads its mirror image m - k then converts between their
// spectrum, of m points, and the real samples' half spectrum, of m + 1.
//
// From the host:
//   REGISTERS    the most points that a work-item holds

// The slot of point k of `axis`. Point m of a spectrum of m points is point 0 again.
INLINE int slot_cyclic(int n, const Point *point, int axis, int k, int m) {
    const bool wraps = exchanges[n].filled[axis] > m;
    return slot_at(n, point, axis, wraps && k == m ? 0 : k, 0);
}

// Turns a point and its mirror image into the spectra of the even and the odd samples, and joins
// those with `root`. With `sign` reversed, the same arithmetic parts them.
INLINE cx join_mirrored(cx x, cx mirror, cx root, real sign) {
    const cx even = x + conjugate(mirror), odd = times_minus_i(x - conjugate(mirror));
    return even + sign * mul(odd, root);
}

// The factor comes first, since a sum of two points can overflow where half of it does not.
INLINE void gather_mirrored(Tile *tile, cx *mirrors, int n, const Point *point, int axis, int m, global const cx *roots,
                            real factor, real sign) {
    const int k = coordinate(point, axis);
    cx *x = register_of(tile, point), *mirror = &mirrors[point->held];
    *x = with_part(*x, point->part, read_slot(tile, slot_cyclic(n, point, axis, k, m)));
    *mirror = with_part(*mirror, point->part, read_slot(tile, slot_cyclic(n, point, axis, m - k, m)));
    if (point->part == LAST_PART) *x = join_mirrored(factor * *x, factor * *mirror, roots[k], sign);
}

// Each point is joined as it arrives, so that the mirror images of all are never in registers together.
#define MIRRORED_EXCHANGE(tile, n, axis, m, roots, factor, sign)                                       \
    {                                                                                                  \
        cx mirrors[REGISTERS];                                                                         \
        TRADE(tile, n, point, gather_mirrored(tile, mirrors, n, &point, axis, m, roots, factor, sign)) \
    }

// After the transform of paired samples: makes their half spectrum.
#define UNTANGLE(tile, n, axis, m, roots) MIRRORED_EXCHANGE(tile, n, axis, m, roots, (real)0.5f, 1)

// Before a transform that is to give paired samples: folds a half spectrum into m points.
#define TANGLE(tile, n, axis, m, roots) MIRRORED_EXCHANGE(tile, n, axis, m, roots, (real)1, -1)
