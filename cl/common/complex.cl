// Complex arithmetic in the plan's precision.
//
// From the host:
//   DOUBLE_PRECISION    whether `real` is double or float

#if DOUBLE_PRECISION
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
typedef double real;
typedef double2 cx;
#else
typedef float real;
typedef float2 cx;
#endif

INLINE cx mul(cx a, cx b) { return (cx)(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x); }
// With one part negated, Intel's CPU runtime 2026 vectorises some kernels wrongly. This costs the same.
INLINE cx conjugate(cx a) { return a * (cx)(1, -1); }
INLINE cx times_minus_i(cx a) { return (cx)(a.y, -a.x); }
INLINE real power(cx a) { return a.x * a.x + a.y * a.y; }

// Powers of two that bring very large and very small numbers into a range where their squares
// neither overflow nor vanish. They cost no accuracy, and far less time than hypot.
#if DOUBLE_PRECISION
#define LARGE 0x1p500
#define SHRINK 0x1p-600
#else
#define LARGE 0x1p50f
#define SHRINK 0x1p-90f
#endif

// Returns the factor that makes `a` safe to square, and its reciprocal.
INLINE cx safe_scale(cx a) {
    const real size = fmax(fabs(a.x), fabs(a.y));
    if (size > LARGE) return (cx)(SHRINK, 1 / SHRINK);
    return size < 1 / LARGE ? (cx)(1 / SHRINK, SHRINK) : (cx)(1, 1);
}

INLINE real magnitude(cx a) {
    const cx scale = safe_scale(a);
    return sqrt(power(a * scale.x)) * scale.y;
}

// Whether the magnitude is less than `size`. A square root could be a little off even where the two are equal.
INLINE bool is_smaller(cx a, real size) {
    const real scale = safe_scale(a).x;
    return power(a * scale) < size * scale * fabs(size * scale);
}

INLINE real sign_of(real a) { return (a > 0) - (a < 0); }

// A real or an imaginary number keeps only its sign, exactly. Zero stays zero.
INLINE cx unit_phase(cx a) {
    if (isunordered(a.x, a.y)) return (cx)((real)NAN);
    const cx scaled = a * safe_scale(a).x;
    return a.x == 0 || a.y == 0 ? (cx)(sign_of(a.x), sign_of(a.y)) : scaled / sqrt(power(scaled));
}

INLINE cx divide(cx a, cx b) {
    // As in NumPy, zero and infinity divide each part on its own.
    if (b.x == 0 && b.y == 0) return a * (real)INFINITY;
    if ((isinf(b.x) || isinf(b.y)) && isordered(b.x, b.y)) return a * (real)0;
    const cx a_scale = safe_scale(a), b_scale = safe_scale(b), divisor = b * b_scale.x;
    const cx quotient = mul(a * a_scale.x, conjugate(divisor) / power(divisor));
    // Equal scales cancel, and undoing them one at a time could overflow.
    return a_scale.x == b_scale.x ? quotient : quotient * a_scale.y * b_scale.x;
}
