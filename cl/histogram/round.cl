// Rounds exact sums to the nearest floats, with integers alone.
//
// From the host:
//   RESULT_BITS                the size of those floats
//   SUM_UNIT, SQUARE_UNIT      the exponent of the power of two that each kind of sum counts

#if RESULT_BITS == 64
typedef ulong Result;
#define FRACTION_BITS 52
#define LEAST_EXPONENT (-1022)
#define INFINITE_BITS 0x7ff0000000000000ul
#else
typedef uint Result;
#define FRACTION_BITS 23
#define LEAST_EXPONENT (-126)
#define INFINITE_BITS 0x7f800000ul
#endif

#define SIGN_BIT (1ul << (RESULT_BITS - 1))

// The float nearest to `leading` * 2^(`exponent` - 63), whose top bit is set. Ties go to the even one.
INLINE ulong nearest(ulong leading, int exponent) {
    const int dropped = 63 - FRACTION_BITS + max(LEAST_EXPONENT - exponent, 0);
    if (dropped > 64) return 0;
    if (exponent > 1 - LEAST_EXPONENT) return INFINITE_BITS;
    const ulong kept = leading >> 1 >> (dropped - 1), rest = leading << (64 - dropped);
    // The leading bit of `kept` adds one to the exponent, and so does a carry from rounding up.
    return ((ulong)max(exponent - LEAST_EXPONENT, 0) << FRACTION_BITS) + kept + ((rest | (kept & 1)) > 1ul << 63);
}

INLINE ulong rounded(global const int *digits, int len, int unit) {
    while (len > 0 && !digits[len - 1]) len--;
    if (!len) return 0;
    // The lower digits add up to less than one of the highest, which so gives the sign.
    const bool is_negative = digits[len - 1] < 0;
    // The top three digits of the magnitude, as unsigned ones, and whether any is set below them.
    uint first = 0, second = 0, third = 0, lower = 0;
    long carry = 0;
    int top = 0;
    for (int d = 0; d < len; d++) {
        carry += is_negative ? -(long)digits[d] : digits[d];
        // A borrow may leave nothing of the highest digit, but then much of the next.
        if (d == len - 1 && !carry) break;
        lower |= third;
        third = second;
        second = first;
        first = carry;
        carry >>= 32;
        top = d;
    }
    const uint zeros = clz(first);
    const ulong rest = (ulong)third << zeros;
    const ulong leading = upsample(first, second) << zeros | rest >> 32 | (((uint)rest | lower) != 0);
    return nearest(leading, unit + 32 * top + 31 - (int)zeros) | (is_negative ? SIGN_BIT : 0);
}

// Result `id` is for one of `kept` slots of a histogram, from its slot `skipped` on.
kernel void round_sums(global const int *restrict words, uint of_squares, uint slots, uint skipped, uint kept,
                       global Result *restrict results, ulong results_start, ulong first_id, ulong end) {
    const ulong id = first_id + get_global_id(0);
    if (id >= end) return;
    global const int *slot = words + (id / kept * slots + skipped + id % kept) * SLOT_WORDS;
    const int flags = slot[0];
    ulong bits = of_squares ? rounded(slot + 1 + SUM_DIGITS, SQUARE_DIGITS, SQUARE_UNIT) : rounded(slot + 1, SUM_DIGITS, SUM_UNIT);
    const bool is_nan = flags & NOT_A_NUMBER || (flags == (PLUS_INFINITY | MINUS_INFINITY) && !of_squares);
    if (flags) bits = INFINITE_BITS | (flags == MINUS_INFINITY && !of_squares ? SIGN_BIT : 0);
    if (is_nan) bits |= 1ul << (FRACTION_BITS - 1);
    results[results_start + id] = bits;
}
