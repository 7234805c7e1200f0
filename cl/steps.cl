// Loads, stores and the other steps that treat each sample on its own.

// Where a step applies: to the points of `deal` that lie within `bounds` maps from `first_bound`.
// With two `parts`, each register holds two real samples.
typedef struct {
    int deal, parts;
    int checks_line, first_bound, bounds;
} Site;
constant Site sites[] = SITES;

INLINE bool in_bounds(int site, const Point *point) {
    bool inside = true;
    UNROLL for (int b = 0; b < MOST_BOUNDS; b++)
        if (b < sites[site].bounds) {
            const int map = sites[site].first_bound + b;
            inside &= (line_t)locate(map, point) < (line_t)maps[map].limit;
        }
    return inside;
}

INLINE cx sample_of(cx held, int part, int parts) {
    return parts == 1 ? held : (cx)(part == 0 ? held.x : held.y, 0);
}

INLINE cx with_sample(cx held, int part, int parts, cx x) {
    if (parts == 1) return x;
    return part == 0 ? (cx)(x.x, held.y) : (cx)(held.x, x.x);
}

#define EACH_REGISTER(site, body) \
    EACH_BUTTERFLY(sites[site].deal, if (!sites[site].checks_line || point.line_exists) EACH_POINT(sites[site].deal, body))

// Runs `body`, which may change `x`, on each sample.
#define EACH_SAMPLE(site, body)                                                         \
    EACH_REGISTER(site, UNROLL for (int part = 0; part < sites[site].parts; part++) {   \
        point.part = part;                                                              \
        cx x = sample_of(held[r], part, sites[site].parts);                             \
        body;                                                                           \
        held[r] = with_sample(held[r], part, sites[site].parts, x);                     \
    })

#define POINTWISE(site, body) EACH_SAMPLE(site, if (in_bounds(site, &point)) { body; })

// A step that asks no sample where it lies is much less work for the compiler.
#define EVERYWHERE(site, body)                                                                    \
    UNROLL for (int i = 0; i < deals[sites[site].deal].rounds * deals[sites[site].deal].radix; i++) \
        UNROLL for (int part = 0; part < sites[site].parts; part++) {                             \
            cx x = sample_of(registers[i], part, sites[site].parts);                              \
            body;                                                                                 \
            registers[i] = with_sample(registers[i], part, sites[site].parts, x);                 \
        }

// The formats of buffers. Halves need no fp16 extension when read and written this way.
#define READ_REAL(buffer, i) (cx)((real)buffer[i], 0)
#define READ_HALF(buffer, i) (cx)((real)vload_half(i, buffer), 0)
#if DOUBLE_PRECISION
#define READ_COMPLEX(buffer, i) convert_double2(buffer[i])
#define READ_COMPLEX_HALF(buffer, i) convert_double2(vload_half2(i, buffer))
#else
#define READ_COMPLEX(buffer, i) convert_float2(buffer[i])
#define READ_COMPLEX_HALF(buffer, i) vload_half2(i, buffer)
#endif
#define READ_CONVERTED READ_COMPLEX
#define WRITE_REAL(buffer, i, z) buffer[i] = (z).x
#define WRITE_HALF(buffer, i, z) vstore_half((z).x, i, buffer)
#define WRITE_COMPLEX(buffer, i, z) buffer[i] = z
#define WRITE_CONVERTED WRITE_COMPLEX
#define WRITE_COMPLEX_HALF(buffer, i, z) vstore_half2(z, i, buffer)
#define READ(format, buffer, map) READ_##format(buffer, locate(map, &point))
#define WRITE(format, buffer, map, z) WRITE_##format(buffer, locate(map, &point), z)

#define LOAD(site, format, buffer, map) POINTWISE(site, x = READ(format, buffer, map))
#define STORE(site, format, buffer, map) POINTWISE(site, WRITE(format, buffer, map, x))

// Two neighbouring real samples move as one, unless the caller's view starts between two pairs.
#define IS_PAIR_ALIGNED(buffer) ((size_t)buffer % sizeof(cx) == 0)
#define PAIR(buffer, map) *(global cx *)(buffer + locate(map, &point))
#define LOAD_PAIRS(site, format, buffer, map)                                                     \
    if (IS_PAIR_ALIGNED(buffer)) { EACH_REGISTER(site, if (in_bounds(site, &point)) held[r] = PAIR(buffer, map)) } \
    else { LOAD(site, format, buffer, map) }
#define STORE_PAIRS(site, format, buffer, map)                                                    \
    if (IS_PAIR_ALIGNED(buffer)) { EACH_REGISTER(site, if (in_bounds(site, &point)) PAIR(buffer, map) = held[r]) } \
    else { STORE(site, format, buffer, map) }

#define CLEAR_OUTSIDE(site) EACH_SAMPLE(site, if (!in_bounds(site, &point)) x = 0)
#define CONJUGATE(site) EVERYWHERE(site, x = conjugate(x))
#define REAL_PART(site) EVERYWHERE(site, x.y = 0)
#define MAGNITUDE(site) EVERYWHERE(site, x = (cx)(magnitude(x), 0))
#define POWER(site) EVERYWHERE(site, x = (cx)(power(x), 0))
#define PHASE(site) EVERYWHERE(site, x = (cx)(atan2(x.y, x.x), 0))

// These take the run's scalars from number n on. A NaN stays one in spite of the floor.
#define GAIN(site, n) EVERYWHERE(site, x *= (cx)(scalars[n], scalars[n + 1]))
#define OFFSET(site, n) EVERYWHERE(site, x += (cx)(scalars[n], scalars[n + 1]))
INLINE real at_least(real x, real least) { return x < least ? least : x; }
#define DECIBELS(site, n) EVERYWHERE(site, x = (cx)(at_least(20 * log10(magnitude(x)), scalars[n]), 0))

// These combine each sample with an element of another buffer.
#define SCALE_BY(site, format, buffer, map) POINTWISE(site, x *= READ(format, buffer, map).x)
#define SHRINK_BY(site, format, buffer, map) POINTWISE(site, x /= READ(format, buffer, map).x)
#define MULTIPLY(site, format, buffer, map) POINTWISE(site, x = mul(x, READ(format, buffer, map)))
#define DIVIDE(site, format, buffer, map) POINTWISE(site, x = divide(x, READ(format, buffer, map)))
#define LOAD_IMAGINARY(site, format, buffer, map) POINTWISE(site, x.y = READ(format, buffer, map).x)
#define STORE_IMAGINARY(site, format, buffer, map) POINTWISE(site, WRITE(format, buffer, map, x.yx))

#define NAMED_SCALAR(name, n) const real name = scalars[n];

// The caller's own code. Its `rank` indices, after the number of the item, are maps from `first_map`.
#define CUSTOM(site, function, first_map, rank, iteration)                                        \
    POINTWISE(site, {                                                                             \
        long index[rank + 1];                                                                     \
        UNROLL for (int a = 0; a <= rank; a++) index[a] = locate(first_map + a, &point);          \
        x = function(x, first_item + index[0], index + 1, first_iteration + iteration, \
                     scalars BUFFERS_OF_##function(CUSTOM_ARGUMENT));                             \
    })
