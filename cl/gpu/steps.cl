// Loads, stores and the other steps on single samples that a CPU does in another way.
// The host calls them as it does those of common/steps.cl.

#define LOAD(tile, site, format, buffer, map) POINTWISE(tile, site, point, x, x = READ(format, buffer, map, point))
#define STORE(tile, site, format, buffer, map) POINTWISE(tile, site, point, x, WRITE(format, buffer, map, point, x))

// Two neighbouring real samples move as one, unless the caller's view starts between two pairs.
// Asking here, and not on the host, lets one kernel serve every offset.
INLINE bool starts_at_pair(global const real *buffer) { return (size_t)buffer % sizeof(cx) == 0; }

#define READ_PAIR_REAL(at) *(at)
#define WRITE_PAIR_REAL(at, z) *(at) = z
#define LOAD_PAIR(tile, site, format, buffer, map, point) \
    if (in_bounds(site, &point)) *register_of(tile, &point) = READ_PAIR_##format((global const cx *)(buffer + locate(map, &point)))
#define STORE_PAIR(tile, site, format, buffer, map, point) \
    if (in_bounds(site, &point)) WRITE_PAIR_##format((global cx *)(buffer + locate(map, &point)), *register_of(tile, &point))

#define LOAD_PAIRS(tile, site, format, buffer, map)                                                      \
    if (starts_at_pair(buffer)) { EACH_REGISTER(tile, site, point, LOAD_PAIR(tile, site, format, buffer, map, point)) } \
    else { LOAD(tile, site, format, buffer, map) }
#define STORE_PAIRS(tile, site, format, buffer, map)                                                     \
    if (starts_at_pair(buffer)) { EACH_REGISTER(tile, site, point, STORE_PAIR(tile, site, format, buffer, map, point)) } \
    else { STORE(tile, site, format, buffer, map) }

// For a pass's load, which finds the registers clear already.
#define CLEAR(tile, site)
#define CONJUGATE(tile, site) EVERYWHERE(tile, site, x, x = conjugate(x))
#define GAIN(tile, site, first, second) EVERYWHERE(tile, site, x, x *= (cx)(first, second))
#define MULTIPLY(tile, site, format, buffer, map) POINTWISE(tile, site, point, x, x = mul(x, READ(format, buffer, map, point)))
#define REAL_ENDS(tile, site, map, n, weight) \
    POINTWISE(tile, site, point, x, x = with_real_ends(x, locate(map, &point), n, weight))
#define CLEAR_OUTSIDE(tile, site) BY_POSITION(tile, site, point, x, if (!in_bounds(site, &point)) x = 0)
