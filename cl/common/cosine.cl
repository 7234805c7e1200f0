// The arithmetic between the spectrum of m pairs of samples and a cosine transform. As in a real
// transform, point k needs its mirror image m - k. The factors `a` and `b`, from the host's table,
// part the spectra of the real and the imaginary parts and turn the result by its phase, all at once.
//
// From the host:
//   VECTOR_LANES    on a CPU, the lines that an `operand` holds side by side; else 0

#if VECTOR_LANES
#define CONJUGATED conjugate_all
#else
#define CONJUGATED conjugate
#endif

#if DOUBLE_PRECISION
#define ROOT_OF_HALF 0x1.6a09e667f3bcdp-1
#else
#define ROOT_OF_HALF 0x1.6a09e6p-1f
#endif

INLINE operand weighted_sum(operand x, cx a, operand y, cx b) { return TIMES_ROOT(x, a) + TIMES_ROOT(y, b); }

// Type I: results k and m - k.
INLINE operand to_both_ends(operand x, operand mirror, cx a, cx b, int k) {
    return (operand)(weighted_sum(x, a, CONJUGATED(mirror), b).lo, weighted_sum(x, b, CONJUGATED(mirror), a).lo);
}

// Type II: results k and m + k, whose phases are an eighth of a turn apart.
INLINE operand to_halves(operand x, operand mirror, cx a, cx b, int k) {
    const operand upper = weighted_sum(x, b, CONJUGATED(mirror), a);
    return (operand)(weighted_sum(x, a, CONJUGATED(mirror), b).lo, ROOT_OF_HALF * (upper.lo + upper.hi));
}

// Type III: the transpose of that, from samples k and m + k. The mirror image of point 0 would
// hold samples m and 2 m, and there is no sample 2 m.
INLINE operand from_halves(operand x, operand mirror, cx a, cx b, int k) {
    if (k == 0) mirror = (operand)(x.hi, ((operand)0).hi);
    const operand middle = ROOT_OF_HALF * (operand)(mirror.lo + x.hi, mirror.lo - x.hi);
    return weighted_sum((operand)(x.lo, mirror.hi), a, middle, b);
}
