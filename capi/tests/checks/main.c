/* Checks the installed library on its default device. */

#include <pthread.h>
#include <unistd.h>

#include "checks.h"

_Static_assert(CLSPECTRA_C2C == 0x29 && CLSPECTRA_R2C == 0x2a && CLSPECTRA_C2R == 0x2c &&
                   CLSPECTRA_Z2Z == 0x69 && CLSPECTRA_D2Z == 0x6a && CLSPECTRA_Z2D == 0x6c &&
                   CLSPECTRA_FORWARD == -1 && CLSPECTRA_INVERSE == 1,
               "these are cuFFT's values");

static void *give_up(void *unused) {
    sleep(600);
    fputs("the checks hang\n", stderr);
    _Exit(1);
    return unused;
}

int main(int count, char **arguments) {
    int32_t index;
    if (count > 1 && strcmp(arguments[1], "--has-device") == 0)
        return clspectra_device_count(&index);

    /* Several checks fail by waiting for ever. */
    pthread_t watch;
    EXPECT(pthread_create(&watch, NULL, give_up, NULL) == 0);
    char name[256];
    OK(clspectra_get_device(&index));
    OK(clspectra_device_name(index, name, sizeof name));
    printf("on %s\n", name);

    check_one_calls();
    check_histograms();
    check_refusals();
    check_transforms();
    check_queues();
    check_threads();
    check_devices();
    puts("all passed");
    return 0;
}
