// The steps that treat each sample on its own. All of them work lane by lane, as they stand; those
// that every transform has get a form in vectors too.

#undef EACH_REGISTER
#define EACH_REGISTER(site, body)                                                 \
    WALK(sites[site].deal, 0, 0, ROLLED for (int lane = 0; lane < live_lanes; lane++) { \
        const int r = 0;                                                          \
        cx held[] = {from_lane(tile + slot_of(&point), lane)};                    \
        point = in_lane(point, starts, lane);                                     \
        body;                                                                     \
        to_lane(tile + slot_of(&point), lane, held[r]);                           \
    })

#undef EVERYWHERE
#define EVERYWHERE EACH_SAMPLE

#define IS_PAIRED(site) (sites[site].parts == 2)

#undef CONJUGATE
#define CONJUGATE(site) if (!IS_PAIRED(site)) { EACH_VECTOR(sites[site].deal, xs = conjugate_all(xs)) }

// Most gains are 1, which is worth a test where each step is a trip through the tile.
#undef GAIN
#define GAIN(site, n)                                                             \
    {                                                                             \
        const cx gain = (cx)(scalars[n], scalars[n + !IS_PAIRED(site)]);          \
        if (gain.x != 1 || gain.y != 1) { EACH_VECTOR(sites[site].deal, xs *= in_every_lane(gain)) } \
    }

// Runs `vectors` where `map` and the site's bounds treat all lanes alike, and `samples` elsewhere.
#define BY_VECTORS_IF(is_same, site, vectors, samples)                            \
    if (is_same && !IS_PAIRED(site) && bounds_all_lanes_alike(site)) { EACH_VECTOR(sites[site].deal, vectors) } \
    else { samples }

#undef CLEAR_OUTSIDE
#define CLEAR_OUTSIDE(site)                                                       \
    BY_VECTORS_IF(true, site, if (!in_bounds(site, &point)) xs = 0, EACH_SAMPLE(site, if (!in_bounds(site, &point)) x = 0))

#undef MULTIPLY
#define MULTIPLY(site, format, buffer, map)                                       \
    BY_VECTORS_IF(is_same_in_all_lanes(map), site, if (in_bounds(site, &point)) xs = mul_all(xs, READ(format, buffer, map)), \
                  POINTWISE(site, x = mul(x, READ(format, buffer, map))))

INLINE cxs all_with_real_ends(cxs xs, index_t k, index_t n, real weight) {
    return k == 0 || 2 * k == n ? (cxs)(xs.lo, (reals)0) : xs * weight;
}

#undef REAL_ENDS
#define REAL_ENDS(site, map, n, weight)                                           \
    BY_VECTORS_IF(is_same_in_all_lanes(map), site, xs = all_with_real_ends(xs, locate(map, &point), n, weight), \
                  POINTWISE(site, x = with_real_ends(x, locate(map, &point), n, weight)))
