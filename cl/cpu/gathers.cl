// What is left of exchanges on a CPU: padding, and the steps of real transforms and of Rader's
// algorithm in which each point is made from others of its line.

#undef EXCHANGE
#define EXCHANGE(n) WALK(exchanges[n].to, 0, 0, if (!is_filled(n, &point)) tile[slot_of(&point)].all = 0)

// Runs `body` to make `xs`, point `k` along `axis`, out of the points POINT(i) of its line.
#define POINT(i) line[(i) * slot_pitches[along]].all
#define GATHER_VECTORS(n, axis, body)                                  \
    WALK(exchanges[n].to, 0, 0, {                                      \
        const int along = axis;                                        \
        const int k = point.tile[axis];                                \
        const Lanes *line = tile + slot_of(&point) - k * slot_pitches[axis]; \
        cxs xs = 0;                                                    \
        if (is_filled(n, &point)) { body; }                            \
        spare[slot_of(&point)].all = xs;                               \
    })                                                                 \
    SWAP_TILES

// As `join_mirrored`, for all lanes at once.
INLINE cxs join_all_mirrored(cxs xs, cxs mirrors, cx root, real sign) {
    const cxs even = xs + conjugate_all(mirrors), odd = all_times_minus_i(xs - conjugate_all(mirrors));
    return even + mul_all(odd, sign * root);
}

#undef MIRRORED_EXCHANGE
#define MIRRORED_EXCHANGE(n, axis, m, roots, factor, sign)             \
    GATHER_VECTORS(n, axis, {                                          \
        const bool wraps = exchanges[n].filled[axis] > m;              \
        xs = factor * join_all_mirrored(POINT(k == m ? 0 : k), POINT(wraps && k == 0 ? 0 : m - k), roots[k], sign); \
    })

#undef TO_POWERS
#define TO_POWERS(n, axis, order)                                      \
    GATHER_VECTORS(n, axis, {                                          \
        const int power = order[k].x;                                  \
        if (power < tile_length(exchanges[n].from, axis)) xs = POINT(power); \
        if (k == 0) FIRST(exchanges[n].to, axis).all = POINT(0);       \
    })

#undef CONVOLVE_WITH_ROOTS
#define CONVOLVE_WITH_ROOTS(deal, axis, spectrum)                      \
    EACH_VECTOR(deal, {                                                \
        const cxs sum = xs;                                            \
        xs = mul_all(sum, spectrum[point.tile[axis]]);                 \
        if (point.tile[axis] == 0) {                                   \
            xs += FIRST(deal, axis).all;                               \
            FIRST(deal, axis).all += sum;                              \
        }                                                              \
    })

#undef FROM_POWERS
#define FROM_POWERS(n, axis, order) \
    GATHER_VECTORS(n, axis, xs = k == 0 ? FIRST(exchanges[n].from, axis).all : POINT((int)order[k].y))
