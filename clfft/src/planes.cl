// The callbacks of a planar side for which the caller has none.
//
// From the host:
//   PART, PAIR    the real and the complex type

PAIR load(global void *real_parts, global void *imaginary_parts, ulong at, global void *user_data) {
    return (PAIR)(((global PART *)real_parts)[at], ((global PART *)imaginary_parts)[at]);
}

void store(global void *real_parts, global void *imaginary_parts, ulong at, global void *user_data, PART x, PART y) {
    ((global PART *)real_parts)[at] = x;
    ((global PART *)imaginary_parts)[at] = y;
}
