// A weighted sum along an axis. Each result has so many `terms`, whose weights start where
// `weight_map` says and lie `weight_stride` apart. gpu/sums.cl and cpu/sums.cl take the terms from the tile.

#define WEIGH_COMPLEX(z, weight) mul(z, *(weight))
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
