// Loads and stores of whole vectors. Buffers hold each real part beside its imaginary part, at any
// alignment. What does not fit these forms goes sample by sample.
//
// From the host:
//   VECTOR_LANES    the lines in a vector

// Like vload and vstore, this asks only for a real number's alignment, but PoCL takes those apart.
typedef reals unaligned_reals __attribute__((aligned(sizeof(real))));
#define VECTORS_AT(pointer) ((global unaligned_reals *)(pointer))

// Where a map puts the tile, counted in real numbers. An element of the buffer is `width` of them.
typedef struct {
    int deal, map, width;
    long lane_starts[VECTOR_LANES];
    bool lanes_adjoin;
} Placing;

INLINE Placing placing_of(int deal, int map, int width, const Point *starts) {
    Placing placing = {deal, map, width, .lanes_adjoin = true};
    EACH(lane, VECTOR_LANES, {
        placing.lane_starts[lane] = (long)width * (locate(map, starts + lane) - locate(map, starts));
        placing.lanes_adjoin &= placing.lane_starts[lane] == 2 * lane;
    })
    return placing;
}

// The tile axis along which at least a vector's worth of points adjoin, or 0.
INLINE int dense_axis(const Placing *placing) {
    int axis = 0;
    UNROLL for (int a = 1; a < TILE_AXES; a++)
        if (forms[maps[placing->map].form].tile[a] * placing->width == 2 && tile_length(placing->deal, a) >= VECTOR_LANES)
            axis = a;
    return axis;
}

INLINE void load_square(Lanes *slots, int pitch, global const real *from, const Placing *placing) {
    UNROLL for (int side = 0; side < 2; side++) {
        reals rows[VECTOR_LANES];
        EACH(lane, VECTOR_LANES, rows[lane] = VECTORS_AT(from + placing->lane_starts[lane])[side])
        transpose(rows);
        UNROLL for (int i = 0; i < VECTOR_LANES; i += 2)
            slots[(side * VECTOR_LANES + i) / 2 * pitch].all = (cxs)(rows[i], rows[i + 1]);
    }
}

INLINE void store_square(const Lanes *slots, int pitch, global real *to, const Placing *placing, int live_lanes) {
    reals rows[2 * VECTOR_LANES];
    UNROLL for (int i = 0; i < VECTOR_LANES; i++) {
        rows[2 * i] = slots[i * pitch].all.lo;
        rows[2 * i + 1] = slots[i * pitch].all.hi;
    }
    transpose(rows);
    transpose(rows + VECTOR_LANES);
    EACH(lane, VECTOR_LANES, if (lane < live_lanes) {
        VECTORS_AT(to + placing->lane_starts[lane])[0] = rows[lane];
        VECTORS_AT(to + placing->lane_starts[lane])[1] = rows[VECTOR_LANES + lane];
    })
}

INLINE void load_point(Lanes *slot, global const real *from, const Placing *placing) {
    if (placing->lanes_adjoin) {
        const cxs mixed = (cxs)(VECTORS_AT(from)[0], VECTORS_AT(from)[1]);
        slot->all = (cxs)(mixed.even, mixed.odd);
    } else {
        EACH(lane, VECTOR_LANES, to_lane(slot, lane, vload2(0, from + placing->lane_starts[lane])))
    }
}

INLINE void store_point(const Lanes *slot, global real *to, const Placing *placing, int live_lanes) {
    if (placing->lanes_adjoin) {
        cxs mixed;
        mixed.even = slot->all.lo;
        mixed.odd = slot->all.hi;
        VECTORS_AT(to)[0] = mixed.lo;
        VECTORS_AT(to)[1] = mixed.hi;
    } else {
        ROLLED for (int lane = 0; lane < live_lanes; lane++)
            vstore2(from_lane(slot, lane), 0, to + placing->lane_starts[lane]);
    }
}

// Whether `map` reaches every point of the site by one linear form.
INLINE bool is_plain(int site, int map) { return sites[site].bounds == 0 && maps[map].bends == 0; }

// Runs `on_square` on squares of VECTOR_LANES points and lanes where there is a dense axis, and `on_point`
// on each point where not. A piece is the slots from `piece` on, whose points are `pitch` apart, and starts `at` so many
// real numbers into the buffer. The last square of a line may overlap the one before it.
#define EACH_PIECE(tile, placing, piece, pitch, at, on_square, on_point)                  \
    const int axis = dense_axis(&placing), length = tile_length(placing.deal, axis), pitch = slot_pitches[axis]; \
    EACH_POINT_UP_TO(tile, placing.deal, axis, (length + VECTOR_LANES - 1) / VECTOR_LANES, point, { \
        if (axis > 0) point.in_tile[axis] = min(point.in_tile[axis] * VECTOR_LANES, length - VECTOR_LANES); \
        Lanes *piece = tile->slots + slot_of(&point);                                     \
        const long at = (long)placing.width * locate(placing.map, &point);                         \
        if (axis > 0) on_square; else on_point;                                                    \
    })

// `holds_points` says whether each point is two neighbouring real numbers of the buffer. Points that
// the pass's first load leaves out are zero.
#define LOAD_AS(holds_points, width, tile, site, format, buffer, map)                              \
    if (holds_points && is_plain(site, map)) {                                                     \
        const Placing placing = placing_of(DEAL(site), map, width, tile->starts);                  \
        EACH_PIECE(tile, placing, piece, pitch, at,                                                \
                   load_square(piece, pitch, (global const real *)buffer + at, &placing),          \
                   load_point(piece, (global const real *)buffer + at, &placing))                  \
    } else {                                                                                       \
        if (!tile->is_loaded) { EACH_VECTOR(tile, DEAL(site), point, xs, xs = 0) }                 \
        POINTWISE(tile, site, point, x, x = READ(format, buffer, map, point))                      \
    }                                                                                              \
    tile->is_loaded = true;

#define STORE_AS(holds_points, width, tile, site, format, buffer, map)                             \
    if (holds_points && is_plain(site, map)) {                                                     \
        const Placing placing = placing_of(DEAL(site), map, width, tile->starts);                  \
        EACH_PIECE(tile, placing, piece, pitch, at,                                                \
                   store_square(piece, pitch, (global real *)buffer + at, &placing, tile->live_lanes), \
                   store_point(piece, (global real *)buffer + at, &placing, tile->live_lanes))     \
    } else {                                                                                       \
        POINTWISE(tile, site, point, x, WRITE(format, buffer, map, point, x))                      \
    }

// Of the formats, only COMPLEX holds points as a tile does.
enum { IS_REAL = 0, IS_HALF = 0, IS_COMPLEX = 1, IS_CONVERTED = 0, IS_COMPLEX_HALF = 0, IS_LATTICE = 0,
       IS_INTEGER = 0, IS_COMPLEX_INTEGER = 0 };

#define LOAD(tile, site, format, buffer, map) LOAD_AS(IS_##format && PARTS(site) == 1, 2, tile, site, format, buffer, map)
#define STORE(tile, site, format, buffer, map) STORE_AS(IS_##format && PARTS(site) == 1, 2, tile, site, format, buffer, map)
#define LOAD_PAIRS(tile, site, format, buffer, map) LOAD_AS(true, 1, tile, site, format, buffer, map)
#define STORE_PAIRS(tile, site, format, buffer, map) STORE_AS(true, 1, tile, site, format, buffer, map)
