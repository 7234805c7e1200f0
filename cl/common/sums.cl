// A weighted sum along an axis. Each result has so many `terms`, whose weights start where
// `weight_map` says and lie `weight_stride` apart. gpu/sums.cl and cpu/sums.cl take the terms from the tile.
//
// From the host:
//   STREAMS_WEIGHTS    whether the weights are too many for the cache of an NVIDIA GPU

// Such weights are marked as the first to leave the cache, so that the data stays there.
#if STREAMS_WEIGHTS
INLINE cx read_weight(global const cx *weight) {
    real x, y;
#if DOUBLE_PRECISION
    asm("ld.global.cs.v2.f64 {%0, %1}, [%2];" : "=d"(x), "=d"(y) : "l"(weight));
#else
    asm("ld.global.cs.v2.f32 {%0, %1}, [%2];" : "=f"(x), "=f"(y) : "l"(weight));
#endif
    return (cx)(x, y);
}
#else
#define read_weight(weight) *(weight)
#endif

#define WEIGH_COMPLEX(z, weight) mul(z, read_weight(weight))
#define WEIGH_REAL(z, weight) (z) * *(weight)

// Adds `term` to `sum` for each k below `terms`. The weights are in the plan's precision.
#define ADD_TERMS(sum, point, k, term, terms, weight_format, weights, weight_map, weight_stride)        \
    {                                                                                                   \
        const index_t first_weight = locate(weight_map, &point);                                        \
        for (index_t k = 0; k < terms; k++)                                                             \
            sum += WEIGH_##weight_format(term, weights + (first_weight + k * weight_stride));           \
    }

// A load whose terms lie `stride` apart in the buffer.
#define LOAD_SUM(tile, site, format, buffer, map, stride, terms, weight_format, weights, weight_map, weight_stride) \
    CLEAR(tile, site)                                                                                   \
    POINTWISE(tile, site, point, x, {                                                                   \
        const index_t first_term = locate(map, &point);                                                 \
        ADD_TERMS(x, point, k, READ_##format(buffer, first_term + k * stride), terms, weight_format, weights, weight_map, weight_stride) \
    })
