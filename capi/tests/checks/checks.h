/* What the checks share. The first failure ends the program. */

#include <CL/cl.h>
#include <clspectra.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define LEN(array) (sizeof(array) / sizeof *(array))
#define EXPECT(condition) expect(condition, #condition, __FILE__, __LINE__)
#define OK(call) expect_status(call, CLSPECTRA_SUCCESS, "", __FILE__, __LINE__)
#define CL(call) EXPECT((call) == CL_SUCCESS)
/* The call fails with this status, and its message holds these words. */
#define REFUSED(call, status, words)                                                               \
    expect_status(call, CLSPECTRA_##status, words, __FILE__, __LINE__)

void expect(bool holds, const char *condition, const char *file, int line);
void expect_status(int32_t status, int32_t expected, const char *words, const char *file, int line);
bool near_f32(const float *values, const double *expected, size_t len);
bool near_f64(const double *values, const double *expected, size_t len);
void sleep_ms(int milliseconds);
clspectra_plan plan_1d(int n, int32_t type, int batch);

/* A context of the caller's own, on the library's current device. */
struct opencl {
    cl_device_id device;
    cl_context context;
    cl_command_queue queue;
};
struct opencl open_opencl(void);
void close_opencl(struct opencl cl);
cl_mem upload(struct opencl cl, const void *data, size_t bytes);
/* Reads the buffer and releases it. */
void download(struct opencl cl, cl_mem buffer, void *data, size_t bytes);

void check_one_calls(void);
void check_histograms(void);
void check_refusals(void);
void check_transforms(void);
void check_queues(void);
void check_threads(void);
void check_devices(void);
