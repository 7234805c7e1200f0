// Real transforms. An even number 2m of real samples is transformed as m complex points; an
// exchange in which each point also reads its mirror image m - k then converts between their
// spectrum, of m points, and the real samples' half spectrum, of m + 1.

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

#define MIRROR(r) mirrors[first_held + r]

#define GATHER_MIRRORED(n, HALF, axis, m)                                                      \
    EACH_GATHERED(n, HALF, {                                                                   \
        const int k = coordinate(&point, axis);                                                \
        HALF(held[r]) = READ_SLOT(slot_cyclic(n, &point, axis, k, m));                         \
        HALF(MIRROR(r)) = READ_SLOT(slot_cyclic(n, &point, axis, m - k, m));                   \
    })

#define MIRRORED_EXCHANGE(n, axis, m, roots, factor, sign)                                     \
    {                                                                                          \
        cx mirrors[REGISTERS];                                                                 \
        TRADE(n, GATHER_MIRRORED, axis, m)                                                     \
        EACH_GATHERED(n, WHOLE, held[r] = factor * join_mirrored(held[r], MIRROR(r), roots[coordinate(&point, axis)], sign)) \
    }

// After the transform of paired samples: makes their half spectrum.
#define UNTANGLE(n, axis, m, roots) MIRRORED_EXCHANGE(n, axis, m, roots, (real)0.5f, 1)

// Before a transform that is to give paired samples: folds a half spectrum into m points.
#define TANGLE(n, axis, m, roots) MIRRORED_EXCHANGE(n, axis, m, roots, (real)1, -1)

// Frequencies 0 and n / 2 of real samples are real. The others are multiplied by `weight`.
INLINE cx with_real_ends(cx x, index_t k, index_t n, real weight) {
    return k == 0 || 2 * k == n ? (cx)(x.x, 0) : x * weight;
}
#define REAL_ENDS(site, map, n, weight) POINTWISE(site, x = with_real_ends(x, locate(map, &point), n, weight))

// Frequency k past n / 2 stands for frequency n - k, which is its conjugate.
#define REFLECT(site, map, n) POINTWISE(site, if (2 * locate(map, &point) > n) x = conjugate(x))
