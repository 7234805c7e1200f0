// The steps that treat each sample on its own, in the same way on every device. They stand on three
// macros that gpu/tile.cl and cpu/tile.cl each define, in which `body` may change the sample `x`:
//   POINTWISE(tile, site, point, x, body)      for the samples within the site's bounds, each at `point`
//   BY_POSITION(tile, site, point, x, body)    for those beyond them too, if `body` touches no memory
//   EVERYWHERE(tile, site, x, body)            for all samples, wherever they lie
//
// The host calls these in its pass_N, with a site, a format of samples.cl, a buffer and a map.

#define REAL_PART(tile, site) EVERYWHERE(tile, site, x, x.y = 0)
#define MAGNITUDE(tile, site) EVERYWHERE(tile, site, x, x = (cx)(magnitude(x), 0))
#define POWER(tile, site) EVERYWHERE(tile, site, x, x = (cx)(power(x), 0))
#define PHASE(tile, site) EVERYWHERE(tile, site, x, x = (cx)(atan2(x.y, x.x), 0))
#define OFFSET(tile, site, first, second) EVERYWHERE(tile, site, x, x += (cx)(first, second))

// A NaN stays one in all of these.
INLINE real at_least(real x, real least) { return x < least ? least : x; }
INLINE real within(real x, real least, real most) { return x > most ? most : at_least(x, least); }
#define DECIBELS(tile, site, floor) EVERYWHERE(tile, site, x, x = (cx)(at_least(20 * log10(magnitude(x)), floor), 0))
#define CLAMP(tile, site, least, most) EVERYWHERE(tile, site, x, x = (cx)(within(x.x, least, most), 0))
#define THRESHOLD(tile, site, level) EVERYWHERE(tile, site, x, if (is_smaller(x, level)) x = 0)
#define UNIT_PHASE(tile, site) EVERYWHERE(tile, site, x, x = unit_phase(x))

// Frequency k past n / 2 stands for frequency n - k, which is its conjugate.
#define REFLECT(tile, site, map, n) POINTWISE(tile, site, point, x, if (2 * locate(map, &point) > n) x = conjugate(x))

// The ends and the signs of cosine transforms, by the index that `map` gives.
#define WEIGH(tile, site, map, at, weight) BY_POSITION(tile, site, point, x, if (locate(map, &point) == at) x *= weight)
#define ALTERNATE(tile, site, map) BY_POSITION(tile, site, point, x, if (locate(map, &point) & 1) x *= -1)

// These combine each sample with an element of another buffer.
#define SCALE_BY(tile, site, format, buffer, map) POINTWISE(tile, site, point, x, x *= READ(format, buffer, map, point).x)
#define SHRINK_BY(tile, site, format, buffer, map) POINTWISE(tile, site, point, x, x /= READ(format, buffer, map, point).x)
#define DIVIDE(tile, site, format, buffer, map) POINTWISE(tile, site, point, x, x = divide(x, READ(format, buffer, map, point)))
#define ADD(tile, site, format, buffer, map, factor) POINTWISE(tile, site, point, x, x += factor * READ(format, buffer, map, point))
#define LOAD_IMAGINARY(tile, site, format, buffer, map) POINTWISE(tile, site, point, x, x.y = READ(format, buffer, map, point).x)
#define STORE_IMAGINARY(tile, site, format, buffer, map) POINTWISE(tile, site, point, x, WRITE(format, buffer, map, point, x.yx))

// A table's value at position x, on the line between two entries. A whole position gives its entry
// exactly, even beside an infinite one.
#define LOOK_UP(tile, site, format, buffer, map, last)                                               \
    POINTWISE(tile, site, point, x, {                                                                \
        const real position = within(x.x, 0, last);                                                  \
        const real share = position - floor(position);                                               \
        const index_t entry = locate(map, &point) + (isnan(position) ? 0 : (int)position);           \
        x = READ_##format(buffer, entry);                                                            \
        if (share != 0) x = (1 - share) * x + share * READ_##format(buffer, entry + (share > 0));    \
    })

// The caller's own code, as a `call` that gives the new `x`. It can read `index`, which is filled
// from so many `maps`: the number of the item, and then the position along each axis.
#define CUSTOM(tile, site, first_map, maps, x, index, call)     \
    POINTWISE(tile, site, point, x, {                           \
        long index[maps];                                       \
        EACH(a, maps, index[a] = locate(first_map + a, &point)) \
        x = call;                                               \
    })
