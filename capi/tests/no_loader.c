/* For a machine without OpenCL: the library loads, and each way in gives a status and advice. */

#include <clspectra.h>
#include <stdio.h>
#include <string.h>

static int failures;

static void expect_advice(int32_t status) {
    char message[512];
    clspectra_error_message(status, message, sizeof message);
    printf("status %d: %s\n", status, message);
    failures += status != CLSPECTRA_NO_DEVICE || !strstr(message, "OpenCL loader") ||
                !strstr(message, "install");
}

int main(void) {
    const float signal[] = {2, 3, -1, 4};
    const int32_t n = 4;
    float magnitudes[] = {-1, -1, -1};
    int32_t count;
    clspectra_plan plan;
    expect_advice(clspectra_magnitude_f32(signal, 4, magnitudes, 3));
    expect_advice(clspectra_device_count(&count));
    expect_advice(clspectra_plan_many(&plan, 1, &n, NULL, 1, 0, NULL, 1, 0, CLSPECTRA_C2C, 1));
    /* It stands for a queue of a loader that the program has built in. */
    expect_advice(clspectra_set_device_from_queue((struct _cl_command_queue *)&plan));
    return failures > 0 || magnitudes[0] != -1;
}
