/* Calls a C function many times over, so that no timing includes Python's cost of a call. */

#include <stdint.h>

/* Integers and pointers are passed alike, and the caller clears away those that are not taken. */
typedef intptr_t Word;
typedef int (*Function)(Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word);

/* Gives the first status that is not 0. */
int repeat(Function function, const Word a[12], int count) {
    int status = 0;
    while (count-- > 0 && status == 0)
        status = function(a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7], a[8], a[9], a[10], a[11]);
    return status;
}
