#define _POSIX_C_SOURCE 200809L

#include <time.h>

#include "checks.h"

void expect(bool holds, const char *condition, const char *file, int line) {
    if (holds) return;
    fprintf(stderr, "%s:%d: expected %s\n", file, line, condition);
    exit(1);
}

void expect_status(int32_t status, int32_t expected, const char *words, const char *file,
                   int line) {
    char message[1024] = "";
    if (status != CLSPECTRA_SUCCESS) clspectra_last_error(message, sizeof message);
    if (status == expected && strstr(message, words)) return;
    fprintf(stderr, "%s:%d: expected status %d \"%s\", got %d \"%s\"\n", file, line, expected,
            words, status, message);
    exit(1);
}

bool near_f32(const float *values, const double *expected, size_t len) {
    while (len > 0 && fabs(values[len - 1] - expected[len - 1]) < 1e-5) len--;
    return len == 0;
}

bool near_f64(const double *values, const double *expected, size_t len) {
    while (len > 0 && fabs(values[len - 1] - expected[len - 1]) < 1e-13) len--;
    return len == 0;
}

void sleep_ms(int milliseconds) {
    nanosleep(&(struct timespec){.tv_nsec = milliseconds * 1000000}, NULL);
}

clspectra_plan plan_1d(int n, int32_t type, int batch) {
    clspectra_plan plan;
    OK(clspectra_plan_many(&plan, 1, &n, NULL, 1, 0, NULL, 1, 0, type, batch));
    return plan;
}

struct opencl open_opencl(void) {
    int32_t index;
    OK(clspectra_get_device(&index));
    cl_platform_id platforms[16];
    cl_device_id devices[64];
    cl_uint platform_count, listed = 0;
    CL(clGetPlatformIDs(LEN(platforms), platforms, &platform_count));
    for (cl_uint i = 0; i < platform_count; i++) {
        cl_uint count = 0;
        clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, LEN(devices) - listed, devices + listed,
                       &count);
        listed += count;
    }
    struct opencl cl = {.device = devices[index]};
    cl.context = clCreateContext(NULL, 1, &cl.device, NULL, NULL, NULL);
    cl.queue = clCreateCommandQueue(cl.context, cl.device, 0, NULL);
    EXPECT(cl.queue != NULL);
    return cl;
}

void close_opencl(struct opencl cl) {
    CL(clFinish(cl.queue));
    CL(clReleaseCommandQueue(cl.queue));
    CL(clReleaseContext(cl.context));
}

cl_mem upload(struct opencl cl, const void *data, size_t bytes) {
    cl_mem buffer = clCreateBuffer(cl.context, CL_MEM_COPY_HOST_PTR, bytes, (void *)data, NULL);
    EXPECT(buffer != NULL);
    return buffer;
}

void download(struct opencl cl, cl_mem buffer, void *data, size_t bytes) {
    CL(clEnqueueReadBuffer(cl.queue, buffer, CL_TRUE, 0, bytes, data, 0, NULL, NULL));
    CL(clReleaseMemObject(buffer));
}
