/* Bad calls on the host get a status and a message, and write nothing. */

#include "checks.h"

enum { FORWARD = CLSPECTRA_FORWARD, C2C = CLSPECTRA_C2C, UNTOUCHED = 0x5a };

static float in[1024];
/* Every output of a refused call lies in here. */
static struct {
    float out[1024];
    uint64_t counts[8];
    clspectra_plan plan;
} all;

static void one_calls(void) {
    float *out = all.out;
    REFUSED(clspectra_magnitude_f32(in, 1024, out, 512), WRONG_LENGTH, "out_len is 512, but 513");
    REFUSED(clspectra_spectrum_f32(in, 512, out, 257), WRONG_LENGTH, "514");
    REFUSED(clspectra_magnitude_f32(in, 0, out, 513), WRONG_LENGTH, "signal_len is 0");
    REFUSED(clspectra_magnitude_f32(in, -4, out, 513), WRONG_LENGTH, "signal_len is negative");
    REFUSED(clspectra_magnitude_f32(in, 4, out, -1), WRONG_LENGTH, "out_len is negative");
    /* These come to 4 when cut to 32 bits, and to 16 bytes when multiplied out in 64. */
    REFUSED(clspectra_magnitude_f32(in, (1ull << 32) + 4, out, 3), WRONG_LENGTH, "_len");
    REFUSED(clspectra_magnitude_f32(in, (1ull << 62) + 4, out, 3), WRONG_LENGTH, "can address");
    REFUSED(clspectra_magnitude_f32(NULL, 4, out, 3), INVALID_ARGUMENT, "signal is null");
    REFUSED(clspectra_magnitude_f32(in, 4, NULL, 3), INVALID_ARGUMENT, "out is null");
    REFUSED(clspectra_magnitude_f32(in, 4, (void *)((char *)out + 2), 3), INVALID_ARGUMENT,
            "aligned");
    REFUSED(clspectra_magnitude_f32(out, 4, out, 3), INVALID_ARGUMENT, "overlap");
    REFUSED(clspectra_magnitude_f32(out + 2, 4, out, 3), INVALID_ARGUMENT, "overlap");

    REFUSED(clspectra_convolve_f32(in, 4, NULL, 2, CLSPECTRA_FULL, out, 5), INVALID_ARGUMENT,
            "filter is null");
    REFUSED(clspectra_convolve_f32(in, 4, in, 0, CLSPECTRA_FULL, out, 5), WRONG_LENGTH,
            "filter_len");
    REFUSED(clspectra_convolve_f32(in, 4, out + 4, 2, CLSPECTRA_FULL, out, 5), INVALID_ARGUMENT,
            "overlap");
    REFUSED(clspectra_convolve_f32(in, 4, in, 2, 4, out, 5), INVALID_ARGUMENT, "mode is 4");
    REFUSED(clspectra_convolve_f32(in, 2, in, 4, CLSPECTRA_CIRCULAR, out, 5), INVALID_ARGUMENT,
            "filter");

    REFUSED(clspectra_histogram_f32(in, 4, 8, 0, 1, all.counts, 7), WRONG_LENGTH,
            "counts_len is 7");
    REFUSED(clspectra_histogram_f32(in, 4, -8, 0, 1, all.counts, 8), INVALID_ARGUMENT,
            "bins is -8");
    REFUSED(clspectra_histogram_f32(in, 4, 8, 1, 0, all.counts, 8), INVALID_ARGUMENT, "range");
    REFUSED(clspectra_histogram_f32(in, 4, 8, 0, NAN, all.counts, 8), INVALID_ARGUMENT, "range");
}

static void bytes_for_elements(void) {
    float *out = all.out;
    REFUSED(clspectra_magnitude_f32(in, 4096, out, 513), WRONG_LENGTH, "not bytes");
    REFUSED(clspectra_magnitude_f32(in, 4096, out, 2052), WRONG_LENGTH, "bytes of 1024 and 513");
    REFUSED(clspectra_spectrum_f64((void *)in, 2048, (void *)out, 2064), WRONG_LENGTH,
            "bytes of 256 and 258");
    REFUSED(clspectra_convolve_f32(in, 4000, in, 40, CLSPECTRA_FULL, out, 4036), WRONG_LENGTH,
            "not bytes");
    REFUSED(clspectra_convolve_f32(in, 4000, in, 40, CLSPECTRA_VALID, out, 3964), WRONG_LENGTH,
            "bytes of 1000, 10 and 991");
    REFUSED(clspectra_histogram_f32(in, sizeof in, 8, 0, 1, all.counts, sizeof all.counts),
            WRONG_LENGTH, "bytes of 1024 and 8");
    REFUSED(clspectra_histogram_f64((void *)in, sizeof in, 8, 0, 1, all.counts, sizeof all.counts),
            WRONG_LENGTH, "pass 8 as counts_len");
}

static void planning(void) {
    clspectra_plan *plan = &all.plan;
    const int n[] = {4, 4, 4}, huge[] = {INT32_MAX, INT32_MAX, INT32_MAX};
    REFUSED(clspectra_plan_many(NULL, 1, n, NULL, 1, 0, NULL, 1, 0, C2C, 1), INVALID_ARGUMENT,
            "plan is null");
    REFUSED(clspectra_plan_many(plan, 1, NULL, NULL, 1, 0, NULL, 1, 0, C2C, 1), INVALID_ARGUMENT,
            "n is null");
    REFUSED(clspectra_plan_many(plan, 0, n, NULL, 1, 0, NULL, 1, 0, C2C, 1), INVALID_ARGUMENT,
            "rank is 0");
    REFUSED(clspectra_plan_many(plan, 1024, n, NULL, 1, 0, NULL, 1, 0, C2C, 1), INVALID_ARGUMENT,
            "rank");
    REFUSED(clspectra_plan_many(plan, 2, (int[]){4, -4}, NULL, 1, 0, NULL, 1, 0, C2C, 1),
            INVALID_ARGUMENT, "n[1] is -4");
    REFUSED(clspectra_plan_many(plan, 1, (int[]){0}, NULL, 1, 0, NULL, 1, 0, C2C, 1),
            INVALID_ARGUMENT, "n[0] is 0");
    REFUSED(clspectra_plan_many(plan, 3, huge, NULL, 1, 0, NULL, 1, 0, C2C, 1), INVALID_ARGUMENT,
            "can address");
    REFUSED(clspectra_plan_many(plan, 3, n, huge, 9, 0, n, 1, 0, C2C, 1), INVALID_ARGUMENT,
            "can address");
    REFUSED(clspectra_plan_many(plan, 1, n, NULL, 1, 0, NULL, 1, 0, C2C, -1), INVALID_ARGUMENT,
            "batch is -1");
    REFUSED(clspectra_plan_many(plan, 1, n, NULL, 1, 0, NULL, 1, 0, 0, 1), INVALID_ARGUMENT,
            "type");
    REFUSED(clspectra_plan_many(plan, 1, n, NULL, 1, 0, NULL, 1, 0,
                                CLSPECTRA_C2R | CLSPECTRA_MAGNITUDE, 1),
            INVALID_ARGUMENT, "type");
    REFUSED(clspectra_plan_many(plan, 1, n, n, 0, 4, n, 1, 4, C2C, 2), INVALID_ARGUMENT,
            "istride is 0");
    REFUSED(clspectra_plan_many(plan, 1, n, n, 1, 4, n, 1, -4, C2C, 2), INVALID_ARGUMENT,
            "odist is -4");
    REFUSED(clspectra_plan_many(plan, 2, n, (int[]){4, 3}, 1, 16, n, 1, 16, C2C, 2),
            INVALID_ARGUMENT, "inembed[1] is 3");
    REFUSED(clspectra_plan_many(plan, 1, n, n, 1, 4, n, 3, 1, CLSPECTRA_R2C, 4), INVALID_ARGUMENT,
            "overlaps");

    REFUSED(clspectra_plan_convolution(plan, 2, n, n, in, 15, CLSPECTRA_FULL, CLSPECTRA_F32, 1),
            WRONG_LENGTH, "filter_len is 15");
    REFUSED(clspectra_plan_convolution(plan, 1, n, n, in, 4, CLSPECTRA_FULL, CLSPECTRA_U8, 1),
            INVALID_ARGUMENT, "element");
    REFUSED(clspectra_plan_histogram(plan, 4, 8, 0, 1, CLSPECTRA_COMPLEX_F32, 1), INVALID_ARGUMENT,
            "element");
    REFUSED(clspectra_plan_histogram(plan, -4, 8, 0, 1, CLSPECTRA_U8, 1), WRONG_LENGTH, "negative");
    REFUSED(clspectra_plan_histogram(plan, 0, 8, 0, 1, CLSPECTRA_U8, 2), WRONG_LENGTH,
            "samples_len is 0");
}

static void planning_with_64_bit_sizes(void) {
    clspectra_plan *plan = &all.plan;
    const long long n[] = {4, 4}, most = INT64_MAX, huge[] = {most, most};
    REFUSED(clspectra_plan_many64(plan, 1, NULL, NULL, 1, 0, NULL, 1, 0, C2C, 1), INVALID_ARGUMENT,
            "clspectra_plan_many64: n is null");
    REFUSED(clspectra_plan_many64(plan, 1, n, NULL, 1, 0, NULL, 1, 0, C2C, 4 - (1ll << 32)),
            INVALID_ARGUMENT, "batch is -4294967292");
    REFUSED(clspectra_plan_many64(plan, 1, n, NULL, 1, 0, NULL, 1, 0, C2C, most), INVALID_ARGUMENT,
            "can address");
    const int32_t types[] = {C2C, CLSPECTRA_R2C, CLSPECTRA_Z2D, CLSPECTRA_DCT1, CLSPECTRA_DST1,
                             CLSPECTRA_R2C | CLSPECTRA_MAGNITUDE};
    for (const int32_t *type = types; type < types + LEN(types); type++) {
        REFUSED(clspectra_plan_many64(plan, 1, huge, NULL, 1, 0, NULL, 1, 0, *type, 1),
                INVALID_ARGUMENT, "can address");
        REFUSED(clspectra_plan_many64(plan, 2, n, huge, 1, 0, n, 1, 0, *type, 1), INVALID_ARGUMENT,
                "can address");
        REFUSED(clspectra_plan_many64(plan, 1, n, n, 1, 4, n, most, 1, *type, 2), INVALID_ARGUMENT,
                "can address");
        REFUSED(clspectra_plan_many64(plan, 1, n, n, 1, most, n, 1, 4, *type, 4), INVALID_ARGUMENT,
                "can address");
    }
}

static void running(void) {
    float *out = all.out;
    clspectra_plan plan = plan_1d(4, CLSPECTRA_R2C, 2), destroyed = plan_1d(4, CLSPECTRA_R2C, 2);
    REFUSED(clspectra_execute(plan, in, 7, out, 6, FORWARD), WRONG_LENGTH, "in_len is 7, but 8");
    REFUSED(clspectra_execute(plan, in, 8, out, 5, FORWARD), WRONG_LENGTH, "out_len is 5, but 6");
    REFUSED(clspectra_execute(plan, out, 8, out, 6, FORWARD), WRONG_LENGTH, "in_len is 8, but 10");
    REFUSED(clspectra_execute(plan, NULL, 8, NULL, 6, FORWARD), INVALID_ARGUMENT, "in is null");
    REFUSED(clspectra_execute(plan, out + 11, 8, out, 6, FORWARD), INVALID_ARGUMENT, "overlap");
    REFUSED(clspectra_execute(plan, in, 8, out, 6, CLSPECTRA_INVERSE), INVALID_ARGUMENT,
            "only CLSPECTRA_FORWARD");
    REFUSED(clspectra_execute(plan, in, 8, out, 6, 0), INVALID_ARGUMENT, "direction is 0");
    REFUSED(clspectra_plan_lengths(plan, all.counts, NULL), INVALID_ARGUMENT, "out_len is null");

    OK(clspectra_destroy(destroyed));
    clspectra_plan magnitudes = plan_1d(4, CLSPECTRA_R2C | CLSPECTRA_MAGNITUDE, 1);
    REFUSED(clspectra_execute(magnitudes, out, 8, out, 6, FORWARD), INVALID_ARGUMENT, "in place");
    const clspectra_plan invented[] = {destroyed, 0, 1, 2, plan + 1, (uint32_t)plan, UINT64_MAX};
    for (size_t i = 0; i < LEN(invented); i++) {
        REFUSED(clspectra_execute(invented[i], in, 8, out, 6, FORWARD), INVALID_PLAN, "no plan");
        REFUSED(clspectra_plan_lengths(invented[i], all.counts, all.counts + 1), INVALID_PLAN,
                "no plan");
        REFUSED(clspectra_destroy(invented[i]), INVALID_PLAN, "no plan");
    }

    clspectra_plan empty = plan_1d(4, CLSPECTRA_R2C, 0);
    OK(clspectra_execute(empty, in, 0, out, 0, FORWARD));
    OK(clspectra_destroy(empty));
    OK(clspectra_destroy(magnitudes));
    OK(clspectra_destroy(plan));
}

static void messages(void) {
    char text[] = "............";
    REFUSED(clspectra_destroy(0), INVALID_PLAN, "");
    EXPECT(clspectra_last_error(NULL, 8) == CLSPECTRA_INVALID_ARGUMENT);
    EXPECT(clspectra_last_error(text, 0) == CLSPECTRA_WRONG_LENGTH && text[0] == '.');
    OK(clspectra_last_error(text, 11));
    EXPECT(strcmp(text, "clspectra_") == 0 && text[11] == '.');
    OK(clspectra_error_message(12345, text, sizeof text));
    EXPECT(strncmp(text, "no message", 10) == 0);
    OK(clspectra_error_message(CLSPECTRA_SUCCESS, text, sizeof text));
    EXPECT(text[0] == 0);
}

void check_refusals(void) {
    memset(&all, UNTOUCHED, sizeof all);
    one_calls();
    bytes_for_elements();
    planning();
    planning_with_64_bit_sizes();
    running();
    for (size_t i = 0; i < sizeof all; i++) EXPECT(((char *)&all)[i] == UNTOUCHED);
    messages();
}
