// The steps on single samples that every transform has, and that therefore have a form in vectors.
// The host calls them as it does those of common/steps.cl.

INLINE bool is_same_in_all_lanes(int map) {
    bool is_same = maps[map].bends == 0;
    EACH(a, LOOP_AXES, is_same &= forms[maps[map].form].loop[a] == 0)
    return is_same;
}

INLINE bool bounds_all_lanes_alike(int site) {
    bool is_same = true;
    EACH(b, MOST_BOUNDS, if (b < sites[site].bounds) is_same &= is_same_in_all_lanes(sites[site].first_bound + b))
    return is_same;
}

// For a pass's load.
#define CLEAR(tile, site) EACH_VECTOR(tile, DEAL(site), point, xs, xs = 0) tile->is_loaded = true;
#define CONJUGATE(tile, site) if (PARTS(site) == 1) { EACH_VECTOR(tile, DEAL(site), point, xs, xs = conjugate_all(xs)) }

// Most gains are 1, which is worth a test where each step is a trip through the tile.
#define GAIN(tile, site, first, second)                                                                    \
    {                                                                                                      \
        const cx gain = (cx)(first, PARTS(site) == 1 ? second : first);                                    \
        if (gain.x != 1 || gain.y != 1) { EACH_VECTOR(tile, DEAL(site), point, xs, xs *= in_every_lane(gain)) } \
    }

// Runs `on_vectors` on each `xs` if the step `is_same` in all lanes and so are its bounds, and else `on_samples`.
#define BY_VECTORS_IF(tile, site, is_same, point, xs, on_vectors, on_samples)                                     \
    if (is_same && PARTS(site) == 1 && bounds_all_lanes_alike(site)) { EACH_VECTOR(tile, DEAL(site), point, xs, on_vectors) } \
    else { on_samples }

#define CLEAR_OUTSIDE(tile, site)                                                    \
    BY_VECTORS_IF(tile, site, true, point, xs, if (!in_bounds(site, &point)) xs = 0, \
                  EACH_SAMPLE(tile, site, point, x, if (!in_bounds(site, &point)) x = 0))

#define MULTIPLY(tile, site, format, buffer, map)                                                  \
    BY_VECTORS_IF(tile, site, is_same_in_all_lanes(map), point, xs,                                \
                  if (in_bounds(site, &point)) xs = mul_all(xs, READ(format, buffer, map, point)), \
                  POINTWISE(tile, site, point, x, x = mul(x, READ(format, buffer, map, point))))

INLINE cxs all_with_real_ends(cxs xs, index_t k, index_t n, real weight) {
    return is_real_end(k, n) ? (cxs)(xs.lo, (reals)0) : xs * weight;
}

#define REAL_ENDS(tile, site, map, n, weight)                                                                      \
    BY_VECTORS_IF(tile, site, is_same_in_all_lanes(map), point, xs, xs = all_with_real_ends(xs, locate(map, &point), n, weight), \
                  POINTWISE(tile, site, point, x, x = with_real_ends(x, locate(map, &point), n, weight)))
