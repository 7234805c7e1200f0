/* Loads, uses and frees the DLL over and over, as LabVIEW does. A plan outlives all that. */

#include <clspectra.h>
#include <stdio.h>
#include <windows.h>

#define EXPECT(condition)                                                                          \
    ((condition) ? (void)0                                                                         \
                 : (fprintf(stderr, "line %d: expected %s\n", __LINE__, #condition), exit(1)))
#define CALL(function, ...)                                                                        \
    ((__typeof__(function) *)(void *)GetProcAddress(library, #function))(__VA_ARGS__)

int main(void) {
    const int32_t n = 4, type = CLSPECTRA_R2C;
    clspectra_plan plan = 0;
    for (int round = 0; round < 100; round++) {
        const float signal[] = {2, 3, -1, round};
        float spectrum[6];
        HMODULE library = LoadLibraryA("clspectra_capi.dll");
        EXPECT(library);
        if (round == 0)
            EXPECT(CALL(clspectra_plan_many, &plan, 1, &n, NULL, 1, 0, NULL, 1, 0, type, 1) == 0);
        EXPECT(CALL(clspectra_execute, plan, signal, 4, spectrum, 3, CLSPECTRA_FORWARD) == 0);
        EXPECT(spectrum[0] == 4 + round);
        EXPECT(FreeLibrary(library));
    }
    puts("the plan outlived 100 reloads");
    return 0;
}
