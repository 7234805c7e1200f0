// The scan over the pixels of a batch of images, which hands each point to `visit`. A point is one value for
// each axis of a histogram.
//
// Rows are cut into runs, and a team of neighbouring work-items takes one run at a time. It reads the run in
// chunks, the fewest pixels that fill whole 16-byte vectors in every array. Plain samples are one long row.
//
// From the host:
//   GROUP                     the work-items of a group
//   ARRAYS, FOR_ARRAYS(f)     the arrays of samples, and `f(0) f(1) ...` for them
//   CHANNELS                  the samples of a pixel in each array
//   AXES                      the values of a point. If there are several, a pixel is one point.
//   WEIGHT_BITS               the size of a pixel's weight, or 0
//   CHUNK_PIXELS              the size of a chunk
//   ARRAY_VECTORS, WEIGHT_VECTORS    what it takes of each array of samples, and of the weights
//   LOADS                     the chunks that a work-item loads before it counts any; 0 for single pixels only
//   MASKED                    whether a mask says which pixels count
//   LUMA_WEIGHTS              only for brightness: one for each channel, adding up to 65536

#define SAMPLE_VECTORS (ARRAYS * ARRAY_VECTORS)
#define CHUNK_VECTORS (SAMPLE_VECTORS + WEIGHT_VECTORS)

#if WEIGHT_BITS == 64
typedef ulong Weight;
#else
typedef uint Weight;
#endif

// A pixel's place is its number among those of whole images without padding. Weights lie in that order.
typedef struct {
    ulong starts[4], image_stride, row_stride;  // in samples
    ulong first_place, image_places, row_places;
    ulong mask_start, weights_start;  // those of the pixel at the first place
    ulong width;                      // in pixels
    uint rows, runs_per_row, run_pixels;
    uint team, groups_per_image;
    uint readers;  // groups that read each pixel
} Scan;

// One pixel in each of the inputs.
typedef struct {
    global const Sample *samples[ARRAYS];
    global const Weight *weight;
    global const uchar *mask;
    ulong place;
} Cursor;

// Each kernel defines these two. `turn` differs between pixels that one work-item visits in a row.
typedef struct Visitor Visitor;
INLINE void visit(Visitor *visitor, const Word *point, uint channel, Weight weight, ulong place, uint turn);

#ifdef LUMA_WEIGHTS
constant uint luma_weights[CHANNELS] = {LUMA_WEIGHTS};
#endif

INLINE void visit_pixel(Visitor *visitor, const Word *pixel, Weight weight, ulong place, uint turn) {
#ifdef LUMA_WEIGHTS
    uint sum = 32768;
    EACH(c, CHANNELS, sum += luma_weights[c] * pixel[c])
    Word brightness[1];
    brightness[0] = sum >> 16;
    visit(visitor, brightness, 0, weight, place, turn);
#elif AXES > 1
    visit(visitor, pixel, 0, weight, place, turn);
#else
    EACH(c, CHANNELS, visit(visitor, &pixel[c], c, weight, place, turn))
#endif
}

INLINE void advance(Cursor *to, const Cursor *from, ulong samples, ulong places, ulong mask_bytes) {
    EACH(a, ARRAYS, to->samples[a] = from->samples[a] + samples)
    to->weight = from->weight + places;
    to->mask = from->mask + mask_bytes;
    to->place = from->place + places;
}

INLINE void load_chunk(uint4 *chunk, const Cursor *body, size_t number) {
    EACH(a, ARRAYS, {
        global const uint4 *from = (global const uint4 *)body->samples[a] + number * ARRAY_VECTORS;
        EACH(v, ARRAY_VECTORS, chunk[a * ARRAY_VECTORS + v] = from[v])
    })
    EACH(v, WEIGHT_VECTORS, chunk[SAMPLE_VECTORS + v] = ((global const uint4 *)body->weight)[number * WEIGHT_VECTORS + v])
}

INLINE void visit_chunk(Visitor *visitor, const uint4 *chunk, const Cursor *body, uint number) {
    global const uchar *mask = body->mask + number * CHUNK_PIXELS;
    EACH(p, CHUNK_PIXELS, {
        Word pixel[ARRAYS * CHANNELS];
        EACH(a, ARRAYS, EACH(c, CHANNELS, pixel[a * CHANNELS + c] = unpack(&chunk[a * ARRAY_VECTORS], p * CHANNELS + c, SAMPLE_BITS)))
        const Weight weight = WEIGHT_BITS ? unpack(&chunk[SAMPLE_VECTORS], p, WEIGHT_BITS) : 0;
        if (!MASKED || mask[p]) visit_pixel(visitor, pixel, weight, body->place + number * CHUNK_PIXELS + p, p);
    })
}

// How many pixels come before the first that starts on a multiple of 16 bytes; UINT_MAX if none ever does.
INLINE uint pixels_before_alignment(uintptr_t address, uint pixel_bytes) {
    const uint gap = -(uint)address % 16;
    const uint step = (pixel_bytes | 16) & -(pixel_bytes | 16), odd = pixel_bytes / step;
    // The cube of an odd number is its inverse modulo 16.
    return gap % step ? UINT_MAX : gap / step * (odd * odd * odd) % (16 / step);
}

// The same for all inputs at once.
INLINE uint pixels_before_chunks(const Cursor *run) {
    uint head = pixels_before_alignment((uintptr_t)run->samples[0], CHANNELS * sizeof(Sample));
#if ARRAYS > 1 || WEIGHT_BITS
    if (WEIGHT_BITS) head = max(head, pixels_before_alignment((uintptr_t)run->weight, sizeof(Weight)));
    uintptr_t addresses = WEIGHT_BITS ? (uintptr_t)run->weight + head * sizeof(Weight) : 0;
    EACH(a, ARRAYS, addresses |= (uintptr_t)run->samples[a] + head * CHANNELS * sizeof(Sample))
    if (addresses % 16) return UINT_MAX;
#endif
    return head;
}

INLINE void visit_run(Visitor *visitor, const Cursor *run, uint pixels, uint member, uint team) {
    const uint head = LOADS ? min(pixels_before_chunks(run), pixels) : pixels;
    const uint chunks = (pixels - head) / CHUNK_PIXELS;

    // The pixels on either side of the chunks come first, which frees their registers for the chunks.
    for (uint i = member; i < pixels - chunks * CHUNK_PIXELS; i += team) {
        const size_t x = i < head ? i : i + chunks * CHUNK_PIXELS;
        Word pixel[ARRAYS * CHANNELS];
        EACH(a, ARRAYS, EACH(c, CHANNELS, pixel[a * CHANNELS + c] = run->samples[a][x * CHANNELS + c]))
        if (!MASKED || run->mask[x]) visit_pixel(visitor, pixel, WEIGHT_BITS ? run->weight[x] : 0, run->place + x, 0);
    }

    Cursor body;
    advance(&body, run, (size_t)head * CHANNELS, head, head);
#if LOADS == 1
    // Each chunk is loaded at the end of the turn before its own. Within one turn, compilers would spread its
    // vectors among the counting and wait for each in turn.
    uint4 loaded[CHUNK_VECTORS];
    if (member < chunks) load_chunk(loaded, &body, member);
    for (uint next = member; next < chunks; next += team) {
        visit_chunk(visitor, loaded, &body, next);
        if (next + team < chunks) load_chunk(loaded, &body, next + team);
    }
#elif LOADS > 1
    uint next = member;
    for (; next + (LOADS - 1) * team < chunks; next += LOADS * team) {
        uint4 loaded[LOADS * CHUNK_VECTORS];
        EACH(k, LOADS, load_chunk(&loaded[k * CHUNK_VECTORS], &body, next + k * team))
        EACH(k, LOADS, visit_chunk(visitor, &loaded[k * CHUNK_VECTORS], &body, next + k * team))
    }
    for (; next < chunks; next += team) {
        uint4 loaded[CHUNK_VECTORS];
        load_chunk(loaded, &body, next);
        visit_chunk(visitor, loaded, &body, next);
    }
#endif
}

// Visits the share of an image that falls to this work-item of group `group`.
INLINE void visit_share(Visitor *visitor, const Cursor *first_pixel, const Scan *scan, uint group) {
    const uint item = get_local_id(0), team = GROUP == 1 ? 1 : scan->team, teams = GROUP / team;
    const uint image = group / scan->groups_per_image, first = group % scan->groups_per_image * teams + item / team;

    for (uint run = first; run < scan->rows * scan->runs_per_row; run += scan->groups_per_image * teams) {
        const ulong y = run / scan->runs_per_row, x = (ulong)(run % scan->runs_per_row) * scan->run_pixels;
        const ulong place = y * scan->row_places + x;
        Cursor start;
        advance(&start, first_pixel, image * scan->image_stride + y * scan->row_stride + x * CHANNELS,
                image * scan->image_places + place, place);
        visit_run(visitor, &start, min((ulong)scan->run_pixels, scan->width - x), item % team, team);
    }
}

// Every kernel that scans starts its parameters with INPUTS, and scans them with VISIT_INPUTS.
#define SAMPLES_PARAMETER(a) global const Sample *restrict samples_##a,
#define FIRST_SAMPLE(a) first_pixel.samples[a] = samples_##a + scan.starts[a];

#if WEIGHT_BITS
#define WEIGHTS_PARAMETER global const Weight *restrict weights,
#define FIRST_WEIGHT (weights + scan.weights_start)
#else
#define WEIGHTS_PARAMETER
#define FIRST_WEIGHT 0
#endif

#define INPUTS FOR_ARRAYS(SAMPLES_PARAMETER) WEIGHTS_PARAMETER global const uchar *restrict mask, Scan scan

#define VISIT_INPUTS(visitor, group)           \
    Cursor first_pixel;                        \
    FOR_ARRAYS(FIRST_SAMPLE)                   \
    first_pixel.weight = FIRST_WEIGHT;         \
    first_pixel.mask = mask + scan.mask_start; \
    first_pixel.place = scan.first_place;      \
    visit_share(visitor, &first_pixel, &scan, group);
