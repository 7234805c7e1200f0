/* Every layout, on host arrays and at offsets in the caller's buffers. */

#include "checks.h"
#include "layouts.h"

static struct opencl cl;

/* An odd number of complex floats. */
static size_t margin(const struct layout *layout) { return layout->type & 0x40 ? 48 : 24; }

static cl_mem upload_after(size_t margin, struct array array) {
    char *padded = calloc(margin + array.bytes, 1);
    memcpy(padded + margin, array.data, array.bytes);
    cl_mem buffer = upload(cl, padded, margin + array.bytes);
    free(padded);
    return buffer;
}

static void download_after(size_t margin, cl_mem buffer, struct array array) {
    char *padded = malloc(margin + array.bytes);
    download(cl, buffer, padded, margin + array.bytes);
    for (size_t i = 0; i < margin; i++) EXPECT(padded[i] == 0);
    memcpy(array.data, padded + margin, array.bytes);
    free(padded);
}

static bool run_on_buffers(const struct layout *layout, struct array in, struct array out) {
    size_t in_margin = margin(layout),
           out_margin = in_margin + (layout->is_in_place ? 0 : out.element_bytes);
    cl_mem input = upload_after(in_margin, in);
    cl_mem output = layout->is_in_place ? input : upload_after(out_margin, out);
    clspectra_plan plan;
    OK(plan_layout(&plan, layout));
    uint64_t in_len, out_len;
    OK(clspectra_plan_lengths(plan, &in_len, &out_len));
    EXPECT(layout->is_in_place || (in_len == in.len && out_len == out.len));

    OK(clspectra_enqueue(plan, cl.queue, input, in_margin / in.element_bytes, in.len, output,
                         out_margin / out.element_bytes, out.len, layout->direction, NULL, 0,
                         NULL));
    OK(clspectra_destroy(plan));
    download_after(in_margin, input, in);
    if (output != input) download_after(out_margin, output, out);
    return true;
}

static const long long *widen(const int *narrow, int rank, long long *wide) {
    for (int axis = 0; narrow && axis < rank; axis++) wide[axis] = narrow[axis];
    return narrow ? wide : NULL;
}

static bool run_with_64_bit_sizes(const struct layout *l, struct array in, struct array out) {
    long long n[3], inembed[3], onembed[3];
    clspectra_plan plan;
    OK(clspectra_plan_many64(&plan, l->rank, widen(l->n, l->rank, n),
                             widen(l->in.embed, l->rank, inembed), l->in.stride, l->in.distance,
                             widen(l->out.embed, l->rank, onembed), l->out.stride, l->out.distance,
                             l->type, l->batch));
    OK(clspectra_execute(plan, in.data, in.len, out.data, out.len, l->direction));
    OK(clspectra_destroy(plan));
    return true;
}

static void expect_lengths(int32_t status, const clspectra_plan *plan, uint64_t in, uint64_t out) {
    if (sizeof(void *) == 4) {
        REFUSED(status, INVALID_ARGUMENT, "more than a 32-bit program can address");
        return;
    }
    uint64_t in_len, out_len;
    OK(status);
    OK(clspectra_plan_lengths(*plan, &in_len, &out_len));
    EXPECT(in_len == in && out_len == out);
    OK(clspectra_destroy(*plan));
}

/* Cut to 32 bits, `big` would pass for 4. */
static void sizes_past_32_bits(void) {
    const long long big = (1ll << 32) + 4, n[] = {4, 4}, wide[] = {4, big};
    const int32_t type = CLSPECTRA_C2C;
    clspectra_plan plan;
    expect_lengths(clspectra_plan_many64(&plan, 1, n, NULL, 1, 0, NULL, 1, 0, type, big), &plan,
                   4 * big, 4 * big);
    expect_lengths(clspectra_plan_many64(&plan, 1, n, n, 1, big, n, big, 1, type, 2), &plan,
                   big + 4, 3 * big + 2);
    expect_lengths(clspectra_plan_many64(&plan, 2, n, wide, 1, 0, n, 1, 0, type, 1), &plan,
                   3 * big + 4, 16);
}

static void expect_right(const char *where, runner *run) {
    for (size_t i = 0; i < layout_count; i++) {
        enum verdict verdict = judge(&layouts[i], run);
        if (verdict != RIGHT)
            fprintf(stderr, "%s, %s: %s\n", layouts[i].name, where, verdict_names[verdict]);
        EXPECT(verdict == RIGHT);
    }
}

/* The numbers are SciPy's. */
static void cosines(void) {
    const float floats[] = {4, 3, 5, 10};
    float out32[4];
    clspectra_plan plan = plan_1d(4, CLSPECTRA_DCT2, 1);
    OK(clspectra_execute(plan, floats, 4, out32, 4, CLSPECTRA_FORWARD));
    EXPECT(near_f32(out32, (double[]){44, -12.617288, 8.4852814, -0.89668306}, 4));
    OK(clspectra_execute(plan, out32, 4, out32, 4, CLSPECTRA_INVERSE));
    EXPECT(near_f32(out32, (double[]){32, 24, 40, 80}, 4));
    OK(clspectra_destroy(plan));

    const double doubles[] = {4, 3, 5};
    double out64[3];
    plan = plan_1d(3, CLSPECTRA_DST1 | CLSPECTRA_DOUBLE | CLSPECTRA_ORTHO, 1);
    OK(clspectra_execute(plan, doubles, 3, out64, 3, CLSPECTRA_FORWARD));
    EXPECT(near_f64(out64, (double[]){4.5 + 3 / sqrt(2), -1 / sqrt(2), 4.5 - 3 / sqrt(2)}, 3));
    OK(clspectra_destroy(plan));

    const int32_t one = 1;
    REFUSED(clspectra_plan_many(&plan, 1, &one, NULL, 1, 0, NULL, 1, 0, CLSPECTRA_DCT1, 1),
            INVALID_ARGUMENT, "at least 2 points");
}

void check_transforms(void) {
    cosines();
    expect_right("on the host", run_on_host);
    expect_right("with 64-bit sizes", run_with_64_bit_sizes);
    sizes_past_32_bits();
    cl = open_opencl();
    expect_right("on buffers", run_on_buffers);
    close_opencl(cl);
}
