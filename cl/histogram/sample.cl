// Samples as bit patterns, and as keys: unsigned integers that sort as the samples do.
// Keys make every comparison exact, whether or not the device has fp64 or flushes denormals.
//
// From the host:
//   SAMPLE_BITS, IS_SIGNED, IS_FLOAT    the type of the samples

#if SAMPLE_BITS == 8
typedef uchar Sample;
#elif SAMPLE_BITS == 16
typedef ushort Sample;
#elif SAMPLE_BITS == 32
typedef uint Sample;
#else
typedef ulong Sample;
#endif

// A sample's bits, or its key, in a register.
#if SAMPLE_BITS == 64
typedef ulong Word;
#define INFINITE_BITS 0x7ff0000000000000ul
#else
typedef uint Word;
#define INFINITE_BITS 0x7f800000u
#endif

#define SIGN_BIT ((Word)1 << (SAMPLE_BITS - 1))

INLINE Word key_of(Word bits) {
    if (IS_FLOAT) return bits ^ (-(bits >> (SAMPLE_BITS - 1)) | SIGN_BIT);
    return IS_SIGNED ? bits ^ SIGN_BIT : bits;
}

INLINE bool is_nan(Word bits) {
    if (SAMPLE_BITS == 32) return IS_FLOAT && isnan(as_float((uint)bits));
    return IS_FLOAT && (bits & ~SIGN_BIT) > INFINITE_BITS;
}

INLINE bool is_finite(Word bits) { return !IS_FLOAT || (bits & ~SIGN_BIT) < INFINITE_BITS; }

// Number `index` of those of `bits` bits that are packed in `vectors`. Both must be known when compiling.
INLINE ulong unpack(const uint4 *vectors, uint index, uint bits) {
    const uint bit = index * bits;
    const uint4 vector = vectors[bit / 128];
    const uint2 pair = bit & 64 ? vector.hi : vector.lo;
    if (bits == 64) return upsample(pair.y, pair.x);
    return (bit & 32 ? pair.y : pair.x) >> bit % 32 & UINT_MAX >> -bits % 32;
}
