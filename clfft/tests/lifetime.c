/* Builds against our header, and ends all plans in the ways that programs do. It needs a
 * platform with two devices, which PoCL can pretend to have. */

#include <clFFT.h>
#undef NDEBUG
#include <assert.h>
#include <stddef.h>

static void transform_twice(clfftPlanHandle plan, cl_context context, cl_command_queue queue) {
    float values[4] = {1, 2, 3, 5};
    cl_mem data = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof values, values, NULL);
    for (int n = 0; n < 2; n++)
        assert(!clfftEnqueueTransform(plan, CLFFT_FORWARD, 1, &queue, 0, NULL, NULL, &data, NULL, NULL));
    assert(!clfftTeardown());
    assert(!clEnqueueReadBuffer(queue, data, CL_TRUE, 0, sizeof values, values, 0, NULL, NULL));
    assert(values[0] == 2 && values[1] == 4 && values[2] == 6 && values[3] == 10);
    clReleaseMemObject(data);
}

int main(void) {
    clfftSetupData setup;
    cl_uint major, minor, patch;
    assert(sizeof setup == 24 && offsetof(clfftSetupData, debugFlags) == 16);
    assert(!clfftTeardown() && !clfftSetup(NULL) && !clfftInitSetupData(&setup) && !clfftSetup(&setup));
    assert(!clfftGetVersion(&major, &minor, &patch));
    assert(major == setup.major && minor == clfftVersionMinor && patch == clfftVersionPatch);
    assert(CLFFT_MAP_FAILURE == CL_MAP_FAILURE && CLFFT_INVALID_GLOBAL_WORK_SIZE == CL_INVALID_GLOBAL_WORK_SIZE);

    cl_platform_id platforms[16];
    cl_device_id devices[2];
    cl_uint platform_count, device_count = 0;
    assert(!clGetPlatformIDs(16, platforms, &platform_count));
    for (cl_uint n = 0; n < platform_count && n < 16 && device_count < 2; n++)
        clGetDeviceIDs(platforms[n], CL_DEVICE_TYPE_ALL, 2, devices, &device_count);
    assert(device_count >= 2);
    cl_context context = clCreateContext(NULL, 2, devices, NULL, NULL, NULL), found;
    cl_command_queue queue = clCreateCommandQueue(context, devices[0], 0, NULL);
    cl_command_queue other = clCreateCommandQueue(context, devices[1], 0, NULL);
    for (int round = 0; round < 2; round++) {
        clfftPlanHandle plan, copy;
        const size_t length = 2;
        cl_ulong local_bytes;
        assert(!clfftCreateDefaultPlan(&plan, context, CLFFT_1D, &length) && plan == 1);
        assert(!clfftGetPlanContext(plan, &found) && found == context);
        assert(!clfftLocalMemSize(plan, &local_bytes) && local_bytes > 0 && local_bytes <= 32768);
        assert(!clfftCopyPlan(&copy, context, plan) && !clfftDestroyPlan(&copy) && copy == 0);
        assert(!clfftBakePlan(plan, 1, &queue, NULL, NULL));
        assert(clfftEnqueueTransform(plan, CLFFT_FORWARD, 1, &other, 0, NULL, NULL, NULL, NULL, NULL) == CLFFT_DEVICE_MISMATCH);
        transform_twice(plan, context, queue);
        assert(clfftDestroyPlan(&plan) == CLFFT_INVALID_PLAN && !clfftTeardown());
    }
    return clReleaseCommandQueue(queue) || clReleaseCommandQueue(other) || clReleaseContext(context);
}
