// Loads and stores whose items are frames of arrays. The arrays' sizes are arguments of the kernel,
// so that one kernel serves them all. src/plan/ir/frames.rs has the rules.
//
// From the host:
//   FRAME_AXES    the axes of a frame, and of an array
//
// The host calls the macros with:
//   first_map     the map to the item's number, which those to the position along each axis follow
//   sizes         the number of the launch's first frame, and then the four below for each axis
//   several       a bit for each axis that has more than one frame, the lowest for the last axis
//   wraps         likewise, for each along which the array starts again after its end

enum { ARRAY_LEN = 1, FRAME_COUNT, FRAME_HOP, FRAME_START };
#define SIZE_OF(sizes, axis, which) sizes[4 * (axis) + which]

// A position has an element if, plus `shift`, it lies in [0, room).
typedef struct {
    index_t corner;   // where position 0 of every axis would lie in the buffer
    index_t shift[FRAME_AXES], room[FRAME_AXES], stride[FRAME_AXES];
} Frame;

INLINE bool has_bit(ulong bits, int axis) { return (bits >> (FRAME_AXES - 1 - axis) & 1) != 0; }

INLINE void find_frame(Frame *frame, index_t item, const index_t *sizes, ulong several, ulong wraps, bool stores) {
    line_t number = sizes[0] + item;
    index_t stride = 1;
    frame->corner = 0;
    EACH(from_last, FRAME_AXES, {
        const int a = FRAME_AXES - 1 - from_last;
        const index_t len = SIZE_OF(sizes, a, ARRAY_LEN);
        index_t hops = 0;
        if (has_bit(several, a)) {
            const line_t outer = number / (line_t)SIZE_OF(sizes, a, FRAME_COUNT);
            hops = (number - outer * SIZE_OF(sizes, a, FRAME_COUNT)) * SIZE_OF(sizes, a, FRAME_HOP);
            number = outer;
        }
        frame->shift[a] = SIZE_OF(sizes, a, FRAME_START) + (stores ? 0 : hops);
        frame->room[a] = stores ? min(SIZE_OF(sizes, a, FRAME_HOP), len - hops) : has_bit(wraps, a) ? 2 * len : len;
        frame->stride[a] = stride;
        frame->corner += (SIZE_OF(sizes, a, FRAME_START) + hops) * stride;
        stride *= len;
    })
    frame->corner += (index_t)number * stride;
}

// Whether `point` has an element in the array, which is then `element` of the buffer.
INLINE bool find_element(index_t *element, const Frame *frame, const Point *point, int first_map, const index_t *sizes, ulong wraps) {
    bool exists = true;
    *element = frame->corner;
    EACH(a, FRAME_AXES, {
        index_t position = locate(first_map + 1 + a, point);
        exists &= (line_t)(position + frame->shift[a]) < (line_t)frame->room[a];
        if (has_bit(wraps, a) && position + frame->shift[a] >= SIZE_OF(sizes, a, ARRAY_LEN)) position -= SIZE_OF(sizes, a, ARRAY_LEN);
        *element += position * frame->stride[a];
    })
    return exists;
}

// Runs `body` on each sample `x` that has an `element`.
#define EACH_IN_FRAME(tile, site, first_map, sizes, several, wraps, stores, x, element, body)                    \
    POINTWISE_BY_LINE(tile, site, line,                                                                          \
                      Frame frame; find_frame(&frame, locate(first_map, line), sizes, several, wraps, stores),   \
                      point, x,                                                                                  \
                      index_t element; if (find_element(&element, &frame, &point, first_map, sizes, wraps)) body)

#define LOAD_FRAME(tile, site, format, buffer, first_map, sizes, several, wraps) \
    CLEAR(tile, site)                                                            \
    EACH_IN_FRAME(tile, site, first_map, sizes, several, wraps, false, x, element, x = READ_##format(buffer, element))
#define STORE_FRAME(tile, site, format, buffer, first_map, sizes, several, wraps) \
    EACH_IN_FRAME(tile, site, first_map, sizes, several, wraps, true, x, element, WRITE_##format(buffer, element, x))
