// A load and a store that leave each element to a function of the caller's. With T for a real or a
// complex number, and brackets around what is there only on request, the functions are:
//   T load(global void *buffer, [global void *imaginary,] offset, global void *user_data [, local void *])
//   store(global void *buffer, [global void *imaginary,] offset, global void *user_data, T x [, local void *])
// A store with a buffer of imaginary parts takes x as two real numbers. Offsets are of any integer
// type, and count elements from the start of the buffers.
//
// The host calls the macros with:
//   skipped    the elements before the launch's first item
//   call       of the function, in terms of `element` and `x`

#define AT_ELEMENTS(tile, site, map, skipped, element, x, body) \
    POINTWISE(tile, site, point, x, const ulong element = skipped + locate(map, &point); body)

#define LOAD_BY_CALL(tile, site, map, skipped, element, x, call) \
    CLEAR(tile, site) AT_ELEMENTS(tile, site, map, skipped, element, x, x = call)
#define STORE_BY_CALL AT_ELEMENTS
