/* Choosing a device, and letting go of it. */

#ifndef _WIN32
#include <sys/wait.h>
#include <unistd.h>
#endif

#include "checks.h"

static void expect_sum(clspectra_plan plan) {
    float spectrum[6];
    OK(clspectra_execute(plan, (float[]){2, 3, -1, 4}, 4, spectrum, 3, CLSPECTRA_FORWARD));
    EXPECT(spectrum[0] == 8);
}

static void choosing(void) {
    int32_t count, first, current;
    char name[8];
    OK(clspectra_device_count(&count));
    OK(clspectra_get_device(&first));
    clspectra_plan earlier = plan_1d(4, CLSPECTRA_R2C, 1);
    for (int32_t index = 0; index < count; index++) {
        OK(clspectra_set_device(index));
        REFUSED(clspectra_set_device(count), NO_DEVICE, "index");
        OK(clspectra_get_device(&current));
        EXPECT(current == index);
        expect_sum(earlier);
    }
    OK(clspectra_set_device(CLSPECTRA_DEFAULT_DEVICE));
    OK(clspectra_get_device(&current));
    EXPECT(current == first);
    OK(clspectra_destroy(earlier));
    REFUSED(clspectra_set_device(-2), NO_DEVICE, "index -2");
    REFUSED(clspectra_device_name(count, name, sizeof name), NO_DEVICE, "index");
    REFUSED(clspectra_device_count(NULL), INVALID_ARGUMENT, "count is null");
    REFUSED(clspectra_set_device_from_queue(NULL), INVALID_ARGUMENT, "queue is null");
}

static cl_uint references(cl_context context) {
    cl_uint count;
    CL(clGetContextInfo(context, CL_CONTEXT_REFERENCE_COUNT, sizeof count, &count, NULL));
    return count;
}

static void the_callers_context_is_given_back(void) {
    struct opencl cl = open_opencl();
    cl_uint before = references(cl.context);
    OK(clspectra_set_device_from_queue(cl.queue));
    clspectra_plan plan = plan_1d(4, CLSPECTRA_R2C, 1);
    OK(clspectra_release_device());
    expect_sum(plan);
    EXPECT(references(cl.context) > before);
    OK(clspectra_destroy(plan));
    /* Drivers release the objects of finished commands on threads of their own. */
    for (int i = 0; i < 500 && references(cl.context) > before; i++) sleep_ms(10);
    EXPECT(references(cl.context) == before);
    close_opencl(cl);
}

/* Few drivers but those of CPUs divide their devices. */
static void a_sub_device_has_no_index(void) {
    struct opencl whole = open_opencl(), part;
    const cl_device_partition_property one_unit[] = {CL_DEVICE_PARTITION_BY_COUNTS, 1,
                                                     CL_DEVICE_PARTITION_BY_COUNTS_LIST_END, 0};
    if (clCreateSubDevices(whole.device, one_unit, 1, &part.device, NULL) == CL_SUCCESS) {
        part.context = clCreateContext(NULL, 1, &part.device, NULL, NULL, NULL);
        part.queue = clCreateCommandQueue(part.context, part.device, 0, NULL);
        int32_t index;
        OK(clspectra_set_device_from_queue(part.queue));
        REFUSED(clspectra_get_device(&index), NO_DEVICE, "sub-device");
        OK(clspectra_release_device());
        close_opencl(part);
        CL(clReleaseDevice(part.device));
    } else {
        puts("not checked: sub-devices, which this driver does not make");
    }
    close_opencl(whole);
}

#ifndef _WIN32
static void a_forked_child_is_refused(void) {
    clspectra_plan plan = plan_1d(4, CLSPECTRA_R2C, 1);
    if (fork() == 0) {
        float out[3];
        alarm(60);
        REFUSED(clspectra_magnitude_f32((float[]){2, 3, -1, 4}, 4, out, 3), UNSUPPORTED, "fork");
        REFUSED(clspectra_destroy(plan), UNSUPPORTED, "fork");
        _exit(0);
    }
    int outcome;
    EXPECT(wait(&outcome) > 0 && outcome == 0);
    expect_sum(plan);
    OK(clspectra_destroy(plan));
}
#endif

void check_devices(void) {
    choosing();
    the_callers_context_is_given_back();
    a_sub_device_has_no_index();
#ifndef _WIN32
    a_forked_child_is_refused();
#endif
    EXPECT(clspectra_version() >= 100);
}
