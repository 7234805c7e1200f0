// One sample: in a register, and in a buffer of each format.
//
// From the host:
//   DOUBLE_PRECISION    whether complex elements are read as double or as float
//   ROUNDED             if the output holds integers, the conversion to its type that rounds and saturates

INLINE cx sample_of(cx held, int part, int parts) {
    return parts == 1 ? held : (cx)(part == 0 ? held.x : held.y, 0);
}

INLINE cx with_sample(cx held, int part, int parts, cx x) {
    if (parts == 1) return x;
    return part == 0 ? (cx)(x.x, held.y) : (cx)(held.x, x.x);
}

// Runs `body` on each of the samples in the register `held`, as `x`, which it may change.
#define EACH_PART(held, parts, part, x, body)       \
    EACH(part, parts, {                             \
        cx x = sample_of(held, part, parts);        \
        body;                                       \
        held = with_sample(held, part, parts, x);   \
    })

// Halves need no fp16 extension when they are read and written this way.
#define READ_REAL(buffer, i) (cx)((real)buffer[i], 0)
#define READ_HALF(buffer, i) (cx)((real)vload_half(i, buffer), 0)
#if DOUBLE_PRECISION
#define READ_COMPLEX(buffer, i) convert_double2(buffer[i])
#define READ_COMPLEX_HALF(buffer, i) convert_double2(vload_half2(i, buffer))
#else
#define READ_COMPLEX(buffer, i) convert_float2(buffer[i])
#define READ_COMPLEX_HALF(buffer, i) vload_half2(i, buffer)
#endif
#define READ_CONVERTED READ_COMPLEX
#define WRITE_REAL(buffer, i, z) buffer[i] = (z).x
#define WRITE_HALF(buffer, i, z) vstore_half((z).x, i, buffer)
#define WRITE_COMPLEX(buffer, i, z) buffer[i] = z
#define WRITE_CONVERTED WRITE_COMPLEX
#define WRITE_COMPLEX_HALF(buffer, i, z) vstore_half2(z, i, buffer)
// Drivers differ in the integer that they make of a NaN.
INLINE cx without_nan(cx z) { return select(z, (cx)(0), isnan(z)); }
#define WRITE_INTEGER(buffer, i, z) buffer[i] = ROUNDED(without_nan(z).x)
#define WRITE_COMPLEX_INTEGER(buffer, i, z) buffer[i] = ROUNDED(without_nan(z))
#define READ(format, buffer, map, point) READ_##format(buffer, locate(map, &point))
#define WRITE(format, buffer, map, point, z) WRITE_##format(buffer, locate(map, &point), z)

// Frequencies 0 and n / 2 of real samples are real.
INLINE bool is_real_end(index_t k, index_t n) { return k == 0 || 2 * k == n; }

INLINE cx with_real_ends(cx x, index_t k, index_t n, real weight) {
    return is_real_end(k, n) ? (cx)(x.x, 0) : x * weight;
}
