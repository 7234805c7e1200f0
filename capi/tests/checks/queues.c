/* The caller's queues, buffers and events. */

#include "checks.h"

enum { FORWARD = CLSPECTRA_FORWARD };

/* A plan's first call in a context builds it, which must not wait for the caller's queue. */
static void start_on_a_held_queue(struct opencl cl, clspectra_plan plan, cl_mem in, uint64_t in_len,
                                  cl_mem out, uint64_t out_offset, uint64_t out_len) {
    cl_event hold = clCreateUserEvent(cl.context, NULL);
    CL(clEnqueueBarrierWithWaitList(cl.queue, 1, &hold, NULL));
    OK(clspectra_enqueue(plan, cl.queue, in, 0, in_len, out, out_offset, out_len, FORWARD, NULL, 0,
                         NULL));
    CL(clSetUserEventStatus(hold, CL_COMPLETE));
    CL(clFinish(cl.queue));
    CL(clReleaseEvent(hold));
}

/* Runs a plan on the host, and then on buffers behind an event that is set only once the call has
   returned. The input is written behind that event too, by another queue. */
static void run_both_ways(struct opencl cl, clspectra_plan plan, const void *input, size_t in_bytes,
                          void *output, size_t out_bytes) {
    enum { OFFSET = 5 };
    uint64_t in_len, out_len;
    OK(clspectra_plan_lengths(plan, &in_len, &out_len));
    OK(clspectra_execute(plan, input, in_len, output, out_len, FORWARD));

    char zeros[512] = {0}, results[512];
    cl_mem in = upload(cl, zeros, in_bytes), out = upload(cl, zeros, sizeof zeros);
    start_on_a_held_queue(cl, plan, in, in_len, out, OFFSET, out_len);

    cl_command_queue other = clCreateCommandQueue(cl.context, cl.device, 0, NULL);
    cl_event gate = clCreateUserEvent(cl.context, NULL), written, done;
    CL(clEnqueueWriteBuffer(other, in, CL_FALSE, 0, in_bytes, input, 1, &gate, &written));
    CL(clFlush(other));
    OK(clspectra_enqueue(plan, cl.queue, in, 0, in_len, out, OFFSET, out_len, FORWARD, &written, 1,
                         NULL));
    OK(clspectra_enqueue(plan, cl.queue, in, 0, in_len, out, OFFSET, out_len, FORWARD, NULL, 0,
                         &done));
    OK(clspectra_destroy(plan));

    /* The kernels have run before, so work that did not wait would be over by then. */
    sleep_ms(100);
    cl_int state;
    CL(clGetEventInfo(done, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL));
    EXPECT(state > CL_COMPLETE);
    CL(clSetUserEventStatus(gate, CL_COMPLETE));
    CL(clEnqueueReadBuffer(other, out, CL_TRUE, 0, sizeof results, results, 1, &done, NULL));
    memcpy(zeros + OFFSET * (out_bytes / out_len), output, out_bytes);
    EXPECT(memcmp(results, zeros, sizeof zeros) == 0);
    CL(clReleaseEvent(gate) | clReleaseEvent(written) | clReleaseEvent(done));
    CL(clReleaseMemObject(in) | clReleaseMemObject(out) | clReleaseCommandQueue(other));
}

static void each_kind_of_plan(struct opencl cl) {
    const float signals[] = {2, 3, -1, 4, 1, 1, 1, 1};
    float out[12];
    run_both_ways(cl, plan_1d(4, CLSPECTRA_R2C, 2), signals, sizeof signals, out, sizeof out);
    EXPECT(near_f32(out, (double[]){8, 0, 3, 1, -6, 0, 4, 0, 0, 0, 0, 0}, 12));

    run_both_ways(cl, plan_1d(4, CLSPECTRA_R2C | CLSPECTRA_MAGNITUDE, 2), signals, sizeof signals,
                  out, 6 * sizeof *out);
    EXPECT(near_f32(out, (double[]){8, sqrt(10), 6, 4, 0, 0}, 6));

    /* Two complex images of 2x1, and the filter [1, i] along their columns. */
    clspectra_plan plan;
    const int shape[] = {2, 1};
    OK(clspectra_plan_convolution(&plan, 2, shape, shape, (float[]){1, 0, 0, 1}, 2, CLSPECTRA_FULL,
                                  CLSPECTRA_COMPLEX_F32, 2));
    run_both_ways(cl, plan, signals, sizeof signals, out, sizeof out);
    EXPECT(near_f32(out, (double[]){2, 3, -4, 6, -4, -1, 1, 1, 0, 2, -1, 1}, 12));

    const int8_t samples[] = {-60, -1, 10, 63, 0, 0, -61, 65, 64, 64, 64, -60};
    uint64_t counts[12];
    OK(clspectra_plan_histogram(&plan, 4, 4, -60, 64, CLSPECTRA_I8, 3));
    run_both_ways(cl, plan, samples, sizeof samples, counts, sizeof counts);
    EXPECT(memcmp(counts, (uint64_t[]){1, 1, 1, 1, 0, 2, 0, 0, 1, 0, 0, 3}, sizeof counts) == 0);
}

static void refusals(struct opencl cl) {
    float values[16] = {2, 3, -1, 4}, after[16];
    cl_mem data = upload(cl, values, sizeof values);
    cl_mem constant = clCreateBuffer(cl.context, CL_MEM_READ_ONLY, sizeof values, NULL, NULL);
    cl_mem part =
        clCreateSubBuffer(data, 0, CL_BUFFER_CREATE_TYPE_REGION, &(cl_buffer_region){0, 32}, NULL);
    cl_command_queue unordered =
        clCreateCommandQueue(cl.context, cl.device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, NULL);
    struct opencl foreign = open_opencl();
    cl_mem theirs = upload(foreign, values, sizeof values);
    /* Were a refused call to leave the queue waiting for this, the download would never end. */
    cl_event never = clCreateUserEvent(cl.context, NULL), none = NULL, done = NULL;
    clspectra_plan plan = plan_1d(4, CLSPECTRA_R2C, 1);

#define ENQUEUE(queue, ...) clspectra_enqueue(plan, queue, __VA_ARGS__, FORWARD, &never, 1, &done)
    REFUSED(ENQUEUE(NULL, data, 0, 4, data, 2, 3), INVALID_ARGUMENT, "queue is null");
    REFUSED(ENQUEUE(cl.queue, NULL, 0, 4, data, 2, 3), INVALID_ARGUMENT, "in is null");
    REFUSED(ENQUEUE(cl.queue, data, 0, 4, data, 2, 2), WRONG_LENGTH, "out_len is 2");
    REFUSED(ENQUEUE(cl.queue, data, 0, 4, data, 6, 3), WRONG_LENGTH, "the buffer has 8");
    REFUSED(ENQUEUE(cl.queue, data, 0, sizeof values, data, 2, 3), WRONG_LENGTH, "not bytes");
    REFUSED(ENQUEUE(cl.queue, data, -1, 4, data, 2, 3), WRONG_LENGTH, "in_offset is negative");
    REFUSED(ENQUEUE(cl.queue, data, 0, 4, data, 1, 3), INVALID_ARGUMENT, "in and out overlap");
    REFUSED(ENQUEUE(cl.queue, data, 0, 4, constant, 0, 3), INVALID_ARGUMENT,
            "out: a CL_MEM_READ_ONLY");
    REFUSED(ENQUEUE(cl.queue, data, 0, 4, part, 0, 3), INVALID_ARGUMENT,
            "in and out overlap");
    REFUSED(ENQUEUE(cl.queue, constant, 0, 4, constant, 0, 3), INVALID_ARGUMENT,
            "CL_MEM_READ_ONLY");
    REFUSED(ENQUEUE(cl.queue, theirs, 0, 4, data, 0, 3), INVALID_ARGUMENT,
            "in belongs to another context");
    REFUSED(ENQUEUE(foreign.queue, theirs, 0, 4, theirs, 2, 3), INVALID_ARGUMENT,
            "wait_list[0] belongs");
    /* Not every driver makes such queues. */
    if (unordered) {
        REFUSED(ENQUEUE(unordered, data, 0, 4, data, 2, 3), UNSUPPORTED, "out-of-order");
        CL(clReleaseCommandQueue(unordered));
    }
    REFUSED(clspectra_enqueue(plan, cl.queue, data, 0, 4, data, 2, 3, FORWARD, NULL, 1, &done),
            INVALID_ARGUMENT, "wait_list is null");
    REFUSED(clspectra_enqueue(plan, cl.queue, data, 0, 4, data, 2, 3, FORWARD, &none, 1, &done),
            INVALID_ARGUMENT, "event is null");
    REFUSED(clspectra_enqueue(0, cl.queue, data, 0, 4, data, 2, 3, FORWARD, NULL, 0, &done),
            INVALID_PLAN, "no plan");
    EXPECT(done == NULL);

    /* Two parts of one buffer are no mistake. The first ten values show that nothing else ran. */
    OK(clspectra_enqueue(plan, cl.queue, data, 0, 4, data, 5, 3, FORWARD, NULL, 0, NULL));
    download(cl, data, after, sizeof after);
    EXPECT(near_f32(after, (double[]){2, 3, -1, 4, 0, 0, 0, 0, 0, 0, 8, 0, 3, 1, -6, 0}, 16));
    OK(clspectra_destroy(plan));
    CL(clSetUserEventStatus(never, CL_COMPLETE) | clReleaseEvent(never));
    CL(clReleaseMemObject(part) | clReleaseMemObject(constant) | clReleaseMemObject(theirs));
    close_opencl(foreign);
}

void check_queues(void) {
    struct opencl cl = open_opencl();
    each_kind_of_plan(cl);
    refusals(cl);
    close_opencl(cl);
}
