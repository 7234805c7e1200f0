/*
 * clspectra: batched FFTs, convolution and histograms on any OpenCL device.
 *
 * - Every function but clspectra_version returns a status, and 0 is success. A refused call writes
 *   nothing, and clspectra_last_error says why.
 * - Lengths and offsets count elements, never bytes. An array must really have the length given.
 * - Every function can be called from any thread at any time, but not in a child that was forked
 *   after the first call. The calling convention is C's (cdecl).
 * - `struct _cl_mem *` is cl_mem, and likewise for queues and events. No OpenCL header is needed.
 */

#ifndef CLSPECTRA_H
#define CLSPECTRA_H

/* Made by cbindgen. To renew it: UPDATE_HEADER=1 cargo test -p clspectra-capi --test header */

#include <stdint.h>

/**
 * Status: the call did its work.
 */
#define CLSPECTRA_SUCCESS 0

/**
 * Status: a null or misaligned pointer, a negative size, arrays that overlap, an unknown constant.
 */
#define CLSPECTRA_INVALID_ARGUMENT 1

/**
 * Status: an array is too short, or its length cannot be right.
 */
#define CLSPECTRA_WRONG_LENGTH 2

/**
 * Status: the plan was destroyed, or never made.
 */
#define CLSPECTRA_INVALID_PLAN 3

/**
 * Status: there is no OpenCL driver, or no such device.
 */
#define CLSPECTRA_NO_DEVICE 4

/**
 * Status: the device or queue cannot do this, such as doubles without double precision.
 */
#define CLSPECTRA_UNSUPPORTED 5

/**
 * Status: the device or the host has too little memory.
 */
#define CLSPECTRA_OUT_OF_MEMORY 6

/**
 * Status: the driver refused a kernel or a command, or failed while running it.
 */
#define CLSPECTRA_DEVICE_FAILED 7

/**
 * Status: a fault in this library.
 */
#define CLSPECTRA_INTERNAL_ERROR 8

/**
 * Transform: complex to complex, in floats. Transforms and directions have cuFFT's values.
 */
#define CLSPECTRA_C2C 41

/**
 * Transform: real to half spectrum, in floats.
 */
#define CLSPECTRA_R2C 42

/**
 * Transform: half spectrum to real, in floats.
 */
#define CLSPECTRA_C2R 44

/**
 * Transform: complex to complex, in doubles.
 */
#define CLSPECTRA_Z2Z 105

/**
 * Transform: real to half spectrum, in doubles.
 */
#define CLSPECTRA_D2Z 106

/**
 * Transform: half spectrum to real, in doubles.
 */
#define CLSPECTRA_Z2D 108

/**
 * Joined by `|` to C2C, R2C, Z2Z or D2Z: the output is real, the forward transform's magnitudes.
 */
#define CLSPECTRA_MAGNITUDE 256

/**
 * Transform: the cosine transform of type I, real to real, in floats. With CLSPECTRA_INVERSE, each
 * of these eight is the type that undoes it, but for the scale: II and III change places.
 */
#define CLSPECTRA_DCT1 512

/**
 * Transform: the cosine transform of type II, which is called "the DCT".
 */
#define CLSPECTRA_DCT2 513

/**
 * Transform: the cosine transform of type III.
 */
#define CLSPECTRA_DCT3 514

/**
 * Transform: the cosine transform of type IV.
 */
#define CLSPECTRA_DCT4 515

/**
 * Transform: the sine transform of type I.
 */
#define CLSPECTRA_DST1 516

/**
 * Transform: the sine transform of type II.
 */
#define CLSPECTRA_DST2 517

/**
 * Transform: the sine transform of type III.
 */
#define CLSPECTRA_DST3 518

/**
 * Transform: the sine transform of type IV.
 */
#define CLSPECTRA_DST4 519

/**
 * Joined by `|` to a cosine or sine transform: in doubles.
 */
#define CLSPECTRA_DOUBLE 64

/**
 * Joined by `|` to a cosine or sine transform: scaled to an orthogonal one in both directions, as
 * by SciPy's norm="ortho".
 */
#define CLSPECTRA_ORTHO 1024

/**
 * Direction: the sign -1 in the exponent. Also that of convolutions and histograms.
 */
#define CLSPECTRA_FORWARD -1

/**
 * Direction: the sign +1 in the exponent, with no scaling.
 */
#define CLSPECTRA_INVERSE 1

/**
 * Mode: all n + m - 1 results of a signal of n and a filter of m.
 */
#define CLSPECTRA_FULL 0

/**
 * Mode: n results, from number (m - 1) / 2 of the full ones.
 */
#define CLSPECTRA_SAME 1

/**
 * Mode: the |n - m| + 1 results that need no zeros beyond either array.
 */
#define CLSPECTRA_VALID 2

/**
 * Mode: the n results of a signal that wraps around. m is at most n.
 */
#define CLSPECTRA_CIRCULAR 3

/**
 * Joined by `|` to a mode: correlates, so the filter is reversed and conjugated.
 */
#define CLSPECTRA_CORRELATE 256

/**
 * Element: uint8_t.
 */
#define CLSPECTRA_U8 1

/**
 * Element: int8_t.
 */
#define CLSPECTRA_I8 2

/**
 * Element: uint16_t.
 */
#define CLSPECTRA_U16 3

/**
 * Element: int16_t.
 */
#define CLSPECTRA_I16 4

/**
 * Element: uint32_t.
 */
#define CLSPECTRA_U32 5

/**
 * Element: int32_t.
 */
#define CLSPECTRA_I32 6

/**
 * Element: float.
 */
#define CLSPECTRA_F32 7

/**
 * Element: double.
 */
#define CLSPECTRA_F64 8

/**
 * Element: two floats, the real part and then the imaginary part.
 */
#define CLSPECTRA_COMPLEX_F32 9

/**
 * Element: two doubles, the real part and then the imaginary part.
 */
#define CLSPECTRA_COMPLEX_F64 10

/**
 * Order of a pixel's channels: red, green, blue.
 */
#define CLSPECTRA_RGB 1

/**
 * Order: blue, green, red.
 */
#define CLSPECTRA_BGR 2

/**
 * Order: red, green, blue, and alpha, which is ignored.
 */
#define CLSPECTRA_RGBA 3

/**
 * Order: blue, green, red, and alpha, which is ignored.
 */
#define CLSPECTRA_BGRA 4

/**
 * Device: the one that the environment variable CLSPECTRA_DEVICE names, or else the best.
 */
#define CLSPECTRA_DEFAULT_DEVICE -1

/**
 * What a cl_event points to.
 */
struct _cl_event;

/**
 * What a cl_mem points to.
 */
struct _cl_mem;

/**
 * What a cl_command_queue points to.
 */
struct _cl_command_queue;

/**
 * A plan. It is a number, not a pointer: it is never 0, and none is given out twice.
 */
typedef uint64_t clspectra_plan;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

/**
 * The library's version, as 10000 * major + 100 * minor + patch.
 */
int32_t clspectra_version(void);

/**
 * Writes the signal_len / 2 + 1 unscaled magnitudes of a real signal's spectrum, from frequency 0 up.
 */
int32_t clspectra_magnitude_f32(const float *signal,
                                uint64_t signal_len,
                                float *out,
                                uint64_t out_len);

/**
 * As clspectra_magnitude_f32, for doubles.
 */
int32_t clspectra_magnitude_f64(const double *signal,
                                uint64_t signal_len,
                                double *out,
                                uint64_t out_len);

/**
 * Writes the signal_len / 2 + 1 unscaled points of a real signal's spectrum, each as its real and
 * then its imaginary part. `out_len` counts floats, so it is at least 2 * (signal_len / 2 + 1).
 */
int32_t clspectra_spectrum_f32(const float *signal,
                               uint64_t signal_len,
                               float *out,
                               uint64_t out_len);

/**
 * As clspectra_spectrum_f32, for doubles.
 */
int32_t clspectra_spectrum_f64(const double *signal,
                               uint64_t signal_len,
                               double *out,
                               uint64_t out_len);

/**
 * Convolves a signal with a filter. `mode`, such as CLSPECTRA_FULL, sets the number of results.
 */
int32_t clspectra_convolve_f32(const float *signal,
                               uint64_t signal_len,
                               const float *filter,
                               uint64_t filter_len,
                               int32_t mode,
                               float *out,
                               uint64_t out_len);

/**
 * As clspectra_convolve_f32, for doubles.
 */
int32_t clspectra_convolve_f64(const double *signal,
                               uint64_t signal_len,
                               const double *filter,
                               uint64_t filter_len,
                               int32_t mode,
                               double *out,
                               uint64_t out_len);

/**
 * Writes the counts of 1 to 2^24 even bins from `low` to `high`, as numpy.histogram. A bin holds
 * its lower edge, and the last one `high` too. Samples outside the range, and NaN, are in no bin.
 */
int32_t clspectra_histogram_f32(const float *samples,
                                uint64_t samples_len,
                                int32_t bins,
                                double low,
                                double high,
                                uint64_t *counts,
                                uint64_t counts_len);

/**
 * As clspectra_histogram_f32, for doubles.
 */
int32_t clspectra_histogram_f64(const double *samples,
                                uint64_t samples_len,
                                int32_t bins,
                                double low,
                                double high,
                                uint64_t *counts,
                                uint64_t counts_len);

/**
 * Writes the sum of the weights in each bin of clspectra_histogram_f32. There is a weight for each
 * sample. Each sum is exact until it is rounded once, so it is the same in every run.
 */
int32_t clspectra_weighted_histogram_f32(const float *samples,
                                         uint64_t samples_len,
                                         const float *weights,
                                         uint64_t weights_len,
                                         int32_t bins,
                                         double low,
                                         double high,
                                         double *sums,
                                         uint64_t sums_len);

/**
 * As clspectra_weighted_histogram_f32, for doubles.
 */
int32_t clspectra_weighted_histogram_f64(const double *samples,
                                         uint64_t samples_len,
                                         const double *weights,
                                         uint64_t weights_len,
                                         int32_t bins,
                                         double low,
                                         double high,
                                         double *sums,
                                         uint64_t sums_len);

/**
 * Writes `x_bins` rows of `y_bins` counts of the points (x, y), as numpy.histogram2d. Each axis has
 * the bins of clspectra_histogram_f32, and there are up to 2^24 counts in all.
 */
int32_t clspectra_histogram2d_f32(const float *x,
                                  uint64_t x_len,
                                  const float *y,
                                  uint64_t y_len,
                                  int32_t x_bins,
                                  double x_low,
                                  double x_high,
                                  int32_t y_bins,
                                  double y_low,
                                  double y_high,
                                  uint64_t *counts,
                                  uint64_t counts_len);

/**
 * As clspectra_histogram2d_f32, for doubles.
 */
int32_t clspectra_histogram2d_f64(const double *x,
                                  uint64_t x_len,
                                  const double *y,
                                  uint64_t y_len,
                                  int32_t x_bins,
                                  double x_low,
                                  double x_high,
                                  int32_t y_bins,
                                  double y_low,
                                  double y_high,
                                  uint64_t *counts,
                                  uint64_t counts_len);

/**
 * Writes the counts of pixels by their BT.601 brightness, in `bins` even bins from 0 to 256.
 * `order`, such as CLSPECTRA_RGB, names a pixel's channels, and `samples_len` counts them all.
 */
int32_t clspectra_brightness_histogram_u8(const uint8_t *samples,
                                          uint64_t samples_len,
                                          int32_t order,
                                          int32_t bins,
                                          uint64_t *counts,
                                          uint64_t counts_len);

/**
 * As clspectra_brightness_histogram_u8, for 16 bits, with bins from 0 to 65536.
 */
int32_t clspectra_brightness_histogram_u16(const uint16_t *samples,
                                           uint64_t samples_len,
                                           int32_t order,
                                           int32_t bins,
                                           uint64_t *counts,
                                           uint64_t counts_len);

/**
 * Plans `batch` unscaled transforms on the current device. The parameters are cufftPlanMany's.
 *
 * `n` holds `rank` lengths, outermost first, and `rank` is 1 to 8. A half spectrum has
 * n[rank - 1] / 2 + 1 points on its innermost axis. Element [x][y] of item b of the input is at
 * b * idist + (x * inembed[1] + y) * istride, counted in the input's own elements, and likewise
 * for other ranks and for the output.
 *
 * If `inembed` or `onembed` is null, both sides are row-major with no gaps, and the strides and
 * distances are ignored. In place, real rows are then padded to 2 * (n[rank - 1] / 2 + 1).
 */
int32_t clspectra_plan_many(clspectra_plan *plan,
                            int32_t rank,
                            const int32_t *n,
                            const int32_t *inembed,
                            int32_t istride,
                            int32_t idist,
                            const int32_t *onembed,
                            int32_t ostride,
                            int32_t odist,
                            int32_t type,
                            int32_t batch);

/**
 * As clspectra_plan_many, with 64-bit sizes, as cufftMakePlanMany64 takes them.
 */
int32_t clspectra_plan_many64(clspectra_plan *plan,
                              int32_t rank,
                              const long long *n,
                              const long long *inembed,
                              long long istride,
                              long long idist,
                              const long long *onembed,
                              long long ostride,
                              long long odist,
                              int32_t type,
                              long long batch);

/**
 * Plans the convolution of `batch` signals, one after another, with one filter, which is copied
 * from the host. The shapes hold `rank` lengths each, and all arrays are row-major with no gaps.
 * `element` is CLSPECTRA_F32, F64, COMPLEX_F32 or COMPLEX_F64. `mode` applies to every axis.
 */
int32_t clspectra_plan_convolution(clspectra_plan *plan,
                                   int32_t rank,
                                   const int32_t *signal_shape,
                                   const int32_t *filter_shape,
                                   const void *filter,
                                   uint64_t filter_len,
                                   int32_t mode,
                                   int32_t element,
                                   int32_t batch);

/**
 * Plans `batch` histograms as clspectra_histogram_f32 counts them, each of `samples_len` samples
 * of a real `element` type. The output is `batch` rows of `bins` uint64_t counts.
 */
int32_t clspectra_plan_histogram(clspectra_plan *plan,
                                 uint64_t samples_len,
                                 int32_t bins,
                                 double low,
                                 double high,
                                 int32_t element,
                                 int32_t batch);

/**
 * Plans `batch` histograms as clspectra_brightness_histogram_u8 counts them, each of `samples_len`
 * samples of CLSPECTRA_U8 or CLSPECTRA_U16. The output is `batch` rows of `bins` uint64_t counts.
 */
int32_t clspectra_plan_brightness_histogram(clspectra_plan *plan,
                                            uint64_t samples_len,
                                            int32_t order,
                                            int32_t bins,
                                            int32_t element,
                                            int32_t batch);

/**
 * Gives the least lengths of a plan's input and output, out of place, each in its own elements.
 */
int32_t clspectra_plan_lengths(clspectra_plan plan, uint64_t *in_len, uint64_t *out_len);

/**
 * Destroys a plan. Work that it has begun or enqueued goes on to its end.
 */
int32_t clspectra_destroy(clspectra_plan plan);

/**
 * Runs a plan on host arrays, and returns when `out` is complete.
 *
 * Each length counts its own array's elements, where a complex number is one element, and may be
 * more than the plan needs. If `in` and `out` are the same, a transform runs in place; otherwise
 * they must not overlap, and `in` keeps its values. `direction` is either one for C2C and Z2Z,
 * CLSPECTRA_INVERSE for C2R and Z2D, and CLSPECTRA_FORWARD for all other plans.
 */
int32_t clspectra_execute(clspectra_plan plan,
                          const void *in,
                          uint64_t in_len,
                          void *out,
                          uint64_t out_len,
                          int32_t direction);

/**
 * As clspectra_execute, on buffers of the context of an in-order `queue`, which can be of any
 * device. It returns once the work is enqueued. Offsets count elements too, and a transform runs
 * in place if both arrays start at the same byte of the same buffer.
 *
 * The work waits for the `wait_len` events of `wait_list`, which can be null if there are none.
 * Unless `done` is null, it gets an event that completes with the work, for the caller to release.
 * The plan retains the queue, and its first call in a context, or in place, may compile.
 */
int32_t clspectra_enqueue(clspectra_plan plan,
                          struct _cl_command_queue *queue,
                          struct _cl_mem *in,
                          uint64_t in_offset,
                          uint64_t in_len,
                          struct _cl_mem *out,
                          uint64_t out_offset,
                          uint64_t out_len,
                          int32_t direction,
                          struct _cl_event *const *wait_list,
                          uint64_t wait_len,
                          struct _cl_event **done);

/**
 * Gives the number of devices of all OpenCL drivers. Having none is a failure.
 */
int32_t clspectra_device_count(int32_t *count);

/**
 * Copies a line that describes a device: its name, kind, memory and driver. The text is UTF-8,
 * is cut to fit, and ends with a zero.
 */
int32_t clspectra_device_name(int32_t index, char *buffer, uint64_t buffer_len);

/**
 * Gives the index of the current device. A sub-device, set by its queue, has none.
 */
int32_t clspectra_get_device(int32_t *index);

/**
 * Makes a device the current one, for all threads: that of the one-call functions and of new
 * plans. `index` counts from 0, or is CLSPECTRA_DEFAULT_DEVICE. Existing plans keep their device.
 */
int32_t clspectra_set_device(int32_t index);

/**
 * As clspectra_set_device, for the device and context of an in-order queue, which is retained and
 * takes the work on host arrays. The library then opens no context of its own, and plans are
 * compiled for this one when they are made.
 */
int32_t clspectra_set_device_from_queue(struct _cl_command_queue *queue);

/**
 * Lets go of the current device and of the one-call functions' plans, which frees all that no
 * live plan uses. The next call opens the default device. Calling this is never required.
 */
int32_t clspectra_release_device(void);

/**
 * Copies the message of this thread's latest failure, which is empty if there was none. The text
 * is UTF-8, is cut to fit, and ends with a zero. 512 characters hold all but a compiler's log.
 */
int32_t clspectra_last_error(char *buffer, uint64_t buffer_len);

/**
 * As clspectra_last_error, for the latest failure with this status on any thread. It is for
 * callers whose next call may come from another thread, such as LabVIEW. Success has no message.
 */
int32_t clspectra_error_message(int32_t status, char *buffer, uint64_t buffer_len);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* CLSPECTRA_H */
