// A weighted sum along an axis. Each result takes so many `terms`, `step` apart from term `from` on. Their
// weights start where `weight_map` says and lie `weight_stride` apart, and so many are fetched `at_once`.
// gpu/sums.cl and cpu/sums.cl take the terms from the tile.
//
// From the host:
//   VOLATILE_COUNTS    whether the compiler must not see that a loop has the same turns in every work-item

#if VOLATILE_COUNTS
typedef volatile index_t term_count_t;
#else
typedef index_t term_count_t;
#endif

#define WEIGH_COMPLEX(z, weight) mul(z, *(weight))
#define WEIGH_REAL(z, weight) (z) * *(weight)

// Where the results differ in their terms, a table has `from`, `terms` and `step` for each.
#define BAND(format, buffer, map, point, field) (index_t)buffer[locate(map, &point) + field]

// Adds `term` to `sum` for each such position k. The weights are in the plan's precision.
// The last terms go as one batch too, since each batch waits for its weights.
#define ADD_TERMS(sum, point, k, term, from, terms, step, at_once, weight_format, weights, weight_map, weight_stride) \
    {                                                                                                   \
        const index_t first_weight = locate(weight_map, &point);                                        \
        const index_t lowest = from;                                                                    \
        const term_count_t count = terms;                                                               \
        const index_t apart = step;                                                                     \
        _Pragma("unroll 1") for (index_t begun = 0; begun < count; begun += at_once)                    \
            UNROLL for (int more = 0; more < at_once; more++) {                                         \
                const index_t done = begun + more;                                                      \
                const index_t k = lowest + done * apart;                                                \
                if (done < count) sum += WEIGH_##weight_format(term, weights + (first_weight + done * weight_stride)); \
            }                                                                                           \
    }

// A load whose axis has its elements `stride` apart in the buffer.
#define LOAD_SUM(tile, site, format, buffer, map, stride, from, terms, step, at_once, weight_format, weights, weight_map, weight_stride) \
    CLEAR(tile, site)                                                                                   \
    POINTWISE(tile, site, point, x, {                                                                   \
        const index_t first_term = locate(map, &point);                                                 \
        ADD_TERMS(x, point, k, READ_##format(buffer, first_term + k * stride),                          \
                  from, terms, step, at_once, weight_format, weights, weight_map, weight_stride)        \
    })
