// Adds the weights of a batch of images to the exact sums of their slots.
//
// A weight touches only two or three digits, and the weights of one slot are mostly of like size. So local memory
// is a cache: a line stands for a few digits of one sum, around those of the first weight that reaches it. Other
// digits go to global memory. Which those are may differ from run to run, but the sums do not.
//
// From the host:
//   HISTOGRAMS            the histograms of each image
//   SUMS                  those of each slot: 2 with squares, or else 1
//   LINES, LINE_DIGITS    the size of the cache
//   COPIES                the lines for each sum, which neighbouring work-items take in turn

#if WEIGHT_BITS == 64
#define FRACTION_BITS 52
#define TOP_EXPONENT 0x7ff
#else
#define FRACTION_BITS 23
#define TOP_EXPONENT 0xff
#endif

// Terms in a row that start at the same digit, added up in registers. Equal samples then do not queue for a line.
typedef struct {
    uint digit, line;  // the digit counts the words of an image
    long low, high;    // what goes to that digit, and to the next
} Streak;

struct Visitor {
    local int *cache;  // the lines' tags, then their first digits, and so on
    global int *words;
    const Binning *binning;
    Table table;
    Streak streaks[SUMS];
};

// Whether the terms of a sum have up to 58 bits, and touch three digits. Others have 24, and touch two.
INLINE bool is_wide(uint sum) { return WEIGHT_BITS == 64 || sum == 1; }

// A line's tag is the digit at which its first term started, and it has so many digits before that one.
#define EARLIER_DIGITS ((LINE_DIGITS - (WEIGHT_BITS == 64 || SUMS > 1 ? 3 : 2)) / 2)

// The line's tag, after offering it to `digit`. Zero marks a free line. A work-item alone in its group needs no atomics.
INLINE uint claim(local int *tag, uint digit) {
    if (GROUP == 1) return *tag ? *tag : (*tag = digit);
    const uint before = atomic_cmpxchg(tag, 0, (int)digit);
    return before ? before : digit;
}

INLINE int add_locally(local int *digit, int amount) {
    if (GROUP > 1) return atomic_add(digit, amount);
    const int before = *digit;
    *digit = (uint)before + (uint)amount;
    return before;
}

// What is left for the next digit, once the low half of `amount` has been added to one that held `before`.
INLINE long carry(long amount, int before) { return (amount + before + 0x80000000l) >> 32; }

INLINE void add_globally(global int *digit, long amount, long next) {
    for (; amount | next; digit++, next = 0) amount = carry(amount, (int)amount ? atomic_add(digit, (int)amount) : 0) + next;
}

INLINE void end_streak(const Visitor *visitor, uint sum) {
    const Streak *streak = &visitor->streaks[sum];
    long amount = streak->low, next = streak->high;
    if (!(amount | next)) return;
    uint digit = streak->digit;
    const uint offset = digit + EARLIER_DIGITS - claim(visitor->cache + streak->line, digit), term_digits = is_wide(sum) ? 3 : 2;
    if (offset <= LINE_DIGITS - term_digits) {
        local int *cached = visitor->cache + (1 + offset) * LINES + streak->line;
        amount = carry(amount, add_locally(cached, amount)) + next;
        amount = carry(amount, add_locally(cached + LINES, amount));
        if (is_wide(sum)) amount = carry(amount, add_locally(cached + 2 * LINES, amount));
        digit += term_digits;
        if (amount && offset + term_digits < LINE_DIGITS) {
            amount = carry(amount, add_locally(cached + term_digits * LINES, amount));
            digit++;
        }
        next = 0;
    }
    add_globally(visitor->words + digit, amount, next);
}

// Adds `value` * 2^`bit` to a slot's sum of weights (0) or of squares (1).
INLINE void add_term(Visitor *visitor, uint slot, uint sum, long value, uint bit) {
    const uint digit = slot * SLOT_WORDS + 1 + sum * SUM_DIGITS + bit / 32, shift = bit % 32;
    Streak *streak = &visitor->streaks[sum];
    // It also ends well before it could overflow.
    const uint size = ((is_wide(sum) ? streak->high : streak->low) >> 32) + (1 << 28);
    if (digit != streak->digit || size >> 29) {
        end_streak(visitor, sum);
        const uint line = (slot * SUMS + sum) * COPIES + get_local_id(0) % COPIES;
        streak->line = HISTOGRAMS * SLOTS * SUMS * COPIES <= LINES ? line : line % LINES;
        streak->digit = digit;
        streak->low = streak->high = 0;
    }
    const long shifted = (ulong)value << shift;
    streak->low += is_wide(sum) ? (uint)shifted : shifted;
    if (is_wide(sum)) streak->high += value >> (32 - shift);
}

INLINE void visit(Visitor *visitor, const Word *point, uint channel, Weight weight, ulong place, uint turn) {
    const uint slot = channel * SLOTS + slot_of(point, visitor->binning, visitor->table);
    const uint exponent = weight >> FRACTION_BITS & TOP_EXPONENT;
    const Weight leading_one = (Weight)1 << FRACTION_BITS, fraction = weight & (leading_one - 1);
    const bool is_negative = weight >> (WEIGHT_BITS - 1);
    if (exponent == TOP_EXPONENT) {
        const int flags = fraction ? NOT_A_NUMBER : is_negative ? MINUS_INFINITY : PLUS_INFINITY;
        atomic_or(visitor->words + slot * SLOT_WORDS, flags);
    } else if (weight << 1) {
        const long magnitude = exponent ? fraction | leading_one : fraction;
        const uint bit = max(exponent, 1u) - 1;
        add_term(visitor, slot, 0, is_negative ? -magnitude : magnitude, bit);
#if SQUARE_DIGITS
        // Of a square's 106 bits in f64, the last 48 are dropped.
        const long square = WEIGHT_BITS == 64 ? mul_hi(magnitude << 8, magnitude << 8) : magnitude * magnitude;
        add_term(visitor, slot, 1, square, 2 * bit);
#endif
    }
}

INLINE void hand_in(volatile local int *cache, global int *words) {
    for (uint line = get_local_id(0); line < LINES; line += GROUP) {
        const uint tag = cache[line];
        if (!tag) continue;
        global int *first = words + tag - EARLIER_DIGITS;
        long amount = 0;
        EACH(d, LINE_DIGITS, {
            amount += cache[(1 + d) * LINES + line];
            amount = carry(amount, (int)amount ? atomic_add(first + d, (int)amount) : 0);
        })
        add_globally(first + LINE_DIGITS, amount, 0);
    }
}

kernel __attribute__((reqd_work_group_size(GROUP, 1, 1)))
void sum(INPUTS, global const Word *restrict global_table, Binning binning, global int *words, ulong first_image) {
    local int cache[(1 + LINE_DIGITS) * LINES];
    for (uint i = get_local_id(0); i < (1 + LINE_DIGITS) * LINES; i += GROUP) cache[i] = 0;
    DECLARE_TABLE(table, global_table)
    barrier(CLK_LOCAL_MEM_FENCE);

    const ulong image = first_image + get_group_id(0) / scan.groups_per_image;
    Visitor visitor;
    visitor.cache = cache;
    visitor.words = words + image * HISTOGRAMS * SLOTS * SLOT_WORDS;
    visitor.binning = &binning;
    visitor.table = table;
    EACH(s, SUMS, {
        Streak *streak = &visitor.streaks[s];
        streak->low = streak->high = streak->digit = streak->line = 0;
    })
    VISIT_INPUTS(&visitor, get_group_id(0))
    EACH(s, SUMS, end_streak(&visitor, s))
    barrier(CLK_LOCAL_MEM_FENCE);

    hand_in(cache, visitor.words);
}
