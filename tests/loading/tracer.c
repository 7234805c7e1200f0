/* For LD_PRELOAD: reports each launch and passes it on, as tools that trace OpenCL do. */

#define _GNU_SOURCE

#include <dlfcn.h>
#include <stdio.h>

int clEnqueueNDRangeKernel(void *queue, void *kernel, unsigned rank, void *offset, void *global,
                           void *local, unsigned waits, void *wait_list, void *event) {
    __typeof__(clEnqueueNDRangeKernel) *next = dlsym(RTLD_NEXT, __func__);
    puts("traced a launch");
    return next(queue, kernel, rank, offset, global, local, waits, wait_list, event);
}
