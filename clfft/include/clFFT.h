/* clspectra's stand-in for clFFT 2.12. docs/porting.md says where the two differ.
 *
 * Every function gives a status, and any thread can call it. A pointer or an OpenCL object is either
 * valid or null, and a null one is refused unless its function says otherwise. With the environment
 * variable CLSPECTRA_CLFFT_EXPLAIN set, the cause of each failure is printed on standard error. */

#ifndef CLFFT_H
#define CLFFT_H

#ifdef __APPLE__
#include <OpenCL/cl.h>
#else
#include <CL/cl.h>
#endif

#include "clFFT.version.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum clfftStatus_ {
    /* Each of these is OpenCL's status of the same name. */
    CLFFT_SUCCESS = 0, CLFFT_DEVICE_NOT_FOUND = -1, CLFFT_DEVICE_NOT_AVAILABLE = -2,
    CLFFT_COMPILER_NOT_AVAILABLE = -3, CLFFT_MEM_OBJECT_ALLOCATION_FAILURE = -4, CLFFT_OUT_OF_RESOURCES = -5,
    CLFFT_OUT_OF_HOST_MEMORY = -6, CLFFT_PROFILING_INFO_NOT_AVAILABLE = -7, CLFFT_MEM_COPY_OVERLAP = -8,
    CLFFT_IMAGE_FORMAT_MISMATCH = -9, CLFFT_IMAGE_FORMAT_NOT_SUPPORTED = -10,
    CLFFT_BUILD_PROGRAM_FAILURE = -11, CLFFT_MAP_FAILURE = -12, CLFFT_INVALID_VALUE = -30,
    CLFFT_INVALID_DEVICE_TYPE = -31, CLFFT_INVALID_PLATFORM = -32, CLFFT_INVALID_DEVICE = -33,
    CLFFT_INVALID_CONTEXT = -34, CLFFT_INVALID_QUEUE_PROPERTIES = -35, CLFFT_INVALID_COMMAND_QUEUE = -36,
    CLFFT_INVALID_HOST_PTR = -37, CLFFT_INVALID_MEM_OBJECT = -38, CLFFT_INVALID_IMAGE_FORMAT_DESCRIPTOR = -39,
    CLFFT_INVALID_IMAGE_SIZE = -40, CLFFT_INVALID_SAMPLER = -41, CLFFT_INVALID_BINARY = -42,
    CLFFT_INVALID_BUILD_OPTIONS = -43, CLFFT_INVALID_PROGRAM = -44, CLFFT_INVALID_PROGRAM_EXECUTABLE = -45,
    CLFFT_INVALID_KERNEL_NAME = -46, CLFFT_INVALID_KERNEL_DEFINITION = -47, CLFFT_INVALID_KERNEL = -48,
    CLFFT_INVALID_ARG_INDEX = -49, CLFFT_INVALID_ARG_VALUE = -50, CLFFT_INVALID_ARG_SIZE = -51,
    CLFFT_INVALID_KERNEL_ARGS = -52, CLFFT_INVALID_WORK_DIMENSION = -53, CLFFT_INVALID_WORK_GROUP_SIZE = -54,
    CLFFT_INVALID_WORK_ITEM_SIZE = -55, CLFFT_INVALID_GLOBAL_OFFSET = -56,
    CLFFT_INVALID_EVENT_WAIT_LIST = -57, CLFFT_INVALID_EVENT = -58, CLFFT_INVALID_OPERATION = -59,
    CLFFT_INVALID_GL_OBJECT = -60, CLFFT_INVALID_BUFFER_SIZE = -61, CLFFT_INVALID_MIP_LEVEL = -62,
    CLFFT_INVALID_GLOBAL_WORK_SIZE = -63,

    CLFFT_BUGCHECK = 4096, /* a fault in the library */
    CLFFT_NOTIMPLEMENTED = 4097,
    CLFFT_TRANSPOSED_NOTIMPLEMENTED = 4098,
    CLFFT_FILE_NOT_FOUND = 4099, /* this and the next two are never given */
    CLFFT_FILE_CREATE_FAILURE = 4100,
    CLFFT_VERSION_MISMATCH = 4101,
    CLFFT_INVALID_PLAN = 4102, /* an unknown handle, or settings that do not fit together */
    CLFFT_DEVICE_NO_DOUBLE = 4103,
    CLFFT_DEVICE_MISMATCH = 4104,
    CLFFT_ENDSTATUS
} clfftStatus;

typedef enum clfftDim_ { CLFFT_1D = 1, CLFFT_2D, CLFFT_3D, ENDDIMENSION } clfftDim;

/* A planar array is two buffers, of the real and of the imaginary parts. A Hermitian one is the half
 * spectrum of real samples: its first length is n / 2 + 1 where theirs is n. */
typedef enum clfftLayout_ {
    CLFFT_COMPLEX_INTERLEAVED = 1, CLFFT_COMPLEX_PLANAR,
    CLFFT_HERMITIAN_INTERLEAVED, CLFFT_HERMITIAN_PLANAR,
    CLFFT_REAL, ENDLAYOUT
} clfftLayout;

/* The fast ones are refused. */
typedef enum clfftPrecision_ {
    CLFFT_SINGLE = 1, CLFFT_DOUBLE, CLFFT_SINGLE_FAST, CLFFT_DOUBLE_FAST, ENDPRECISION
} clfftPrecision;

/* The sign in the exponent. */
typedef enum clfftDirection_ {
    CLFFT_FORWARD = -1, CLFFT_MINUS = -1, CLFFT_BACKWARD = 1, CLFFT_PLUS = 1, ENDDIRECTION
} clfftDirection;

typedef enum clfftResultLocation_ { CLFFT_INPLACE = 1, CLFFT_OUTOFPLACE, ENDPLACE } clfftResultLocation;
typedef enum clfftResultTransposed_ { CLFFT_NOTRANSPOSE = 1, CLFFT_TRANSPOSED, ENDTRANSPOSED } clfftResultTransposed;
typedef enum clfftCallbackType_ { PRECALLBACK, POSTCALLBACK } clfftCallbackType;

/* Never 0. */
typedef size_t clfftPlanHandle;

/* ---- Starting and ending */

#define CLFFT_DUMP_PROGRAMS 1
typedef struct clfftSetupData_ {
    cl_uint major, minor, patch;
    cl_ulong debugFlags;
} clfftSetupData;

clfftStatus clfftInitSetupData(clfftSetupData *data);

/* Does nothing, with any `data` or null. */
clfftStatus clfftSetup(const clfftSetupData *data);

/* Destroys all plans, and frees what the library holds. Handles then start at 1 again. */
clfftStatus clfftTeardown(void);

/* That of the interface, as above. */
clfftStatus clfftGetVersion(cl_uint *major, cl_uint *minor, cl_uint *patch);

/* The first length is the one whose elements are neighbours. The plan is in single precision, complex
 * interleaved and in place, for a batch of 1 with no gaps. With N for the product of the lengths, both
 * distances are N, and the backward scale is 1 / N. It retains the context. */
clfftStatus clfftCreateDefaultPlan(clfftPlanHandle *plan, cl_context context, clfftDim dimensions, const size_t *lengths);

/* The copy is not baked, and has no callbacks. */
clfftStatus clfftCopyPlan(clfftPlanHandle *copy, cl_context context, clfftPlanHandle plan);

/* Sets the handle to 0. Work that is enqueued goes on. */
clfftStatus clfftDestroyPlan(clfftPlanHandle *plan);

/* ---- Settings
 *
 * A setter changes one thing and unbakes the plan. New lengths or layouts keep the old strides,
 * distances and scales. Strides and distances count their own side's elements. */

/* It is not retained for the caller. */
clfftStatus clfftGetPlanContext(clfftPlanHandle plan, cl_context *context);

/* The least local memory among the context's devices, and at most 32 KiB. */
clfftStatus clfftLocalMemSize(clfftPlanHandle plan, cl_ulong *bytes);

clfftStatus clfftGetPlanPrecision(clfftPlanHandle plan, clfftPrecision *precision);
clfftStatus clfftSetPlanPrecision(clfftPlanHandle plan, clfftPrecision precision);

clfftStatus clfftGetPlanScale(clfftPlanHandle plan, clfftDirection direction, cl_float *scale);
clfftStatus clfftSetPlanScale(clfftPlanHandle plan, clfftDirection direction, cl_float scale);

clfftStatus clfftGetPlanBatchSize(clfftPlanHandle plan, size_t *batch);
clfftStatus clfftSetPlanBatchSize(clfftPlanHandle plan, size_t batch);

/* A new dimension has the length and the strides 0. */
clfftStatus clfftGetPlanDim(clfftPlanHandle plan, clfftDim *dimensions, cl_uint *count);
clfftStatus clfftSetPlanDim(clfftPlanHandle plan, clfftDim dimensions);

/* A real plan has the lengths of its samples. The setter also sets the number of dimensions. */
clfftStatus clfftGetPlanLength(clfftPlanHandle plan, clfftDim dimensions, size_t *lengths);
clfftStatus clfftSetPlanLength(clfftPlanHandle plan, clfftDim dimensions, const size_t *lengths);

clfftStatus clfftGetPlanInStride(clfftPlanHandle plan, clfftDim dimensions, size_t *strides);
clfftStatus clfftSetPlanInStride(clfftPlanHandle plan, clfftDim dimensions, const size_t *strides);
clfftStatus clfftGetPlanOutStride(clfftPlanHandle plan, clfftDim dimensions, size_t *strides);
clfftStatus clfftSetPlanOutStride(clfftPlanHandle plan, clfftDim dimensions, const size_t *strides);

/* From one item of the batch to the next. */
clfftStatus clfftGetPlanDistance(clfftPlanHandle plan, size_t *input, size_t *output);
clfftStatus clfftSetPlanDistance(clfftPlanHandle plan, size_t input, size_t output);

/* From complex to complex, from real to Hermitian, or from Hermitian to real. */
clfftStatus clfftGetLayout(clfftPlanHandle plan, clfftLayout *input, clfftLayout *output);
clfftStatus clfftSetLayout(clfftPlanHandle plan, clfftLayout input, clfftLayout output);

/* In place, both sides are planar or neither is, and those of a complex plan lie alike. */
clfftStatus clfftGetResultLocation(clfftPlanHandle plan, clfftResultLocation *location);
clfftStatus clfftSetResultLocation(clfftPlanHandle plan, clfftResultLocation location);

/* For a complex plan of two dimensions with the default output strides. Each result is then stored
 * without gaps, and with the second length fastest. */
clfftStatus clfftGetPlanTransposeResult(clfftPlanHandle plan, clfftResultTransposed *order);
clfftStatus clfftSetPlanTransposeResult(clfftPlanHandle plan, clfftResultTransposed order);

/* Leaves the load of the input, or the store of the output, to the function `name` of `source`, which
 * is OpenCL C. It runs once for each element. With T for the type of that side's elements:
 *
 *     T pre(global void *input, uint offset, global void *user_data)
 *     void post(global void *output, uint offset, global void *user_data, T scaled_value)
 *
 * On a planar side both take two buffers, and `post` takes the value as two real numbers. If
 * `local_bytes` is positive, a last parameter `local void *` points to so much memory, which up to 64
 * work-items share. An offset counts elements from the buffer's start, strides and batch included.
 * In place, a callback must keep to the memory of its own element.
 *
 * `user_buffers` is 0 or 1. The buffer is retained, and the strings are copied. */
clfftStatus clfftSetPlanCallback(clfftPlanHandle plan, const char *name, const char *source, int local_bytes,
                                 clfftCallbackType type, cl_mem *user_data, int user_buffers);

/* ---- Running
 *
 * A call takes one queue, and a count of 0 means 1. The plan retains the last 16 that were new to it. */

/* Compiles the plan for the queue's device. A complex plan loses its dimensions of length 1.
 * `notify` and `user_data` must be null. */
clfftStatus clfftBakePlan(clfftPlanHandle plan, cl_uint queue_count, cl_command_queue *queues,
                          void(CL_CALLBACK *notify)(clfftPlanHandle plan, void *user_data), void *user_data);

/* The size of temporary buffer that a baked plan can use, which may be 0. */
clfftStatus clfftGetTmpBufSize(clfftPlanHandle plan, size_t *bytes);

/* Bakes the plan if need be, enqueues it after the events of `wait_list`, and returns. Unless `done` is
 * null, it gets an event that completes with the work, for the caller to release.
 *
 * A real plan ignores `direction`, and a plan in place ignores `outputs`. If `temporary` is null or too
 * small, the library uses memory of its own. Out of place, the input keeps its values, unless it
 * shares memory with the output. */
clfftStatus clfftEnqueueTransform(clfftPlanHandle plan, clfftDirection direction, cl_uint queue_count,
                                  cl_command_queue *queues, cl_uint wait_count, const cl_event *wait_list,
                                  cl_event *done, cl_mem *inputs, cl_mem *outputs, cl_mem temporary);

#ifdef __cplusplus
}
#endif

#endif
