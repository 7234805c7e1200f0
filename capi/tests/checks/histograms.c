/* Histograms with weights, of two axes, and of brightness. */

#include "checks.h"

static void weighted(void) {
    const float samples[] = {0, 0.5f, 0.2f, 3, 9, NAN};
    float weights[] = {1e30f, 0.25f, -1e30f, -2, 5, 7};
    double sums[4] = {[3] = 77};
    OK(clspectra_weighted_histogram_f32(samples, 6, weights, 6, 3, 0, 3, sums, LEN(sums)));
    EXPECT(memcmp(sums, (double[]){0.25, 0, -2, 77}, sizeof sums) == 0);
    OK(clspectra_weighted_histogram_f64((double[]){1, 2}, 2, (double[]){0.1, INFINITY}, 2, 3, 0, 3,
                                        sums, 3));
    EXPECT(memcmp(sums, (double[]){0, 0.1, INFINITY, 77}, sizeof sums) == 0);

    REFUSED(clspectra_weighted_histogram_f32(samples, 6, weights, 5, 3, 0, 3, sums, 3),
            WRONG_LENGTH, "weights_len is 5, but must equal samples_len");
    REFUSED(clspectra_weighted_histogram_f32(samples, 6, NULL, 6, 3, 0, 3, sums, 3),
            INVALID_ARGUMENT, "weights is null");
    REFUSED(clspectra_weighted_histogram_f32(samples, 6, weights, 6, 3, 0, 3, (void *)weights, 3),
            INVALID_ARGUMENT, "overlap");
}

static void two_axes(void) {
    const float x[] = {0, 1, 2, 1, NAN}, y[] = {12, 10, 10.5f, 14, 10};
    uint64_t counts[7] = {[6] = 77};
    OK(clspectra_histogram2d_f32(x, 5, y, 5, 2, 0, 2, 3, 10, 13, counts, LEN(counts)));
    EXPECT(memcmp(counts, (uint64_t[]){0, 0, 1, 2, 0, 0, 77}, sizeof counts) == 0);
    OK(clspectra_histogram2d_f64((double[]){2}, 1, (double[]){11}, 1, 2, 0, 2, 3, 10, 13, counts,
                                 6));
    EXPECT(memcmp(counts, (uint64_t[]){0, 0, 0, 0, 1, 0, 77}, sizeof counts) == 0);

    REFUSED(clspectra_histogram2d_f32(x, 5, y, 5, 2, 0, 2, 3, 10, 13, counts, 5), WRONG_LENGTH,
            "counts_len");
    REFUSED(clspectra_histogram2d_f32(x, 5, y, 5, 2, 0, 2, 3, 13, 10, counts, 6), INVALID_ARGUMENT,
            "along axis 1");
}

static void brightness(void) {
    const uint8_t red_and_white[] = {255, 0, 0, 255, 255, 255};
    uint64_t counts[512];
    OK(clspectra_brightness_histogram_u8(red_and_white, 6, CLSPECTRA_RGB, 256, counts, 256));
    EXPECT(counts[76] == 1 && counts[255] == 1);
    OK(clspectra_brightness_histogram_u16((uint16_t[]){65535, 0, 0, 9}, 4, CLSPECTRA_BGRA, 256,
                                          counts, 256));
    EXPECT(counts[29] == 1 && counts[76] == 0);

    clspectra_plan plan;
    OK(clspectra_plan_brightness_histogram(&plan, 3, CLSPECTRA_RGB, 256, CLSPECTRA_U8, 2));
    OK(clspectra_execute(plan, red_and_white, 6, counts, 512, CLSPECTRA_FORWARD));
    EXPECT(counts[76] == 1 && counts[255] == 0 && counts[256 + 255] == 1);
    OK(clspectra_destroy(plan));

    REFUSED(clspectra_brightness_histogram_u8(red_and_white, 6, CLSPECTRA_RGBA, 256, counts, 256),
            WRONG_LENGTH, "a multiple of 4");
    REFUSED(clspectra_brightness_histogram_u8(red_and_white, 6, 0, 256, counts, 256),
            INVALID_ARGUMENT, "order is 0");
    REFUSED(clspectra_plan_brightness_histogram(&plan, 3, CLSPECTRA_RGB, 256, CLSPECTRA_F32, 1),
            INVALID_ARGUMENT, "CLSPECTRA_U8 or U16");
}

void check_histograms(void) {
    weighted();
    two_axes();
    brightness();
}
