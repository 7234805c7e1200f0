// Forward transforms of a few points held in one work-item's registers: dft2, dft3, ...
//
// OpenCL C has no templates, so each kind of butterfly is a macro. The host lists the sizes that
// a kernel needs in BUTTERFLIES, factors first, and gives each size N its roots of unity in ROOTS_N.

// On a CPU an operand is a vector, with a point of another transform in each lane.
#ifndef OPERAND
#define OPERAND cx
#define TIMES_ROOT mul
#define TIMES_MINUS_I times_minus_i
#endif

INLINE void dft2(OPERAND *x) {
    const OPERAND first = x[0];
    x[0] = first + x[1];
    x[1] = first - x[1];
}

// x times root k of n. Quarter turns need no arithmetic.
INLINE OPERAND rotate_by_root(OPERAND x, constant cx *roots, int k, int n) {
    if (k == 0) return x;
    return 4 * k == n ? TIMES_MINUS_I(x) : TIMES_ROOT(x, roots[k]);
}

// An odd prime. Points j and P - j meet conjugate roots, so their sum takes the cosines and their
// difference the sines, which halves the products.
#define PRIME(P, ROOTS)                                                                     \
    constant cx roots##P[] = ROOTS;                                                         \
    INLINE void dft##P(OPERAND *x) {                                                        \
        const OPERAND first = x[0];                                                         \
        OPERAND sums[P / 2], differences[P / 2];                                            \
        UNROLL for (int j = 0; j < P / 2; j++) {                                            \
            sums[j] = x[j + 1] + x[P - 1 - j];                                              \
            differences[j] = x[j + 1] - x[P - 1 - j];                                       \
            x[0] += sums[j];                                                                \
        }                                                                                   \
        UNROLL for (int k = 1; k <= P / 2; k++) {                                           \
            OPERAND even = first + sums[0] * roots##P[k].x, odd = differences[0] * roots##P[k].y; \
            UNROLL for (int j = 1; j < P / 2; j++) {                                        \
                even += sums[j] * roots##P[(j + 1) * k % P].x;                              \
                odd += differences[j] * roots##P[(j + 1) * k % P].y;                        \
            }                                                                               \
            x[k] = even - TIMES_MINUS_I(odd);                                               \
            x[P - k] = even + TIMES_MINUS_I(odd);                                           \
        }                                                                                   \
    }

// Transforms the columns and then the rows of an A by B table. SOURCE is the point that fills cell
// (a, b), BETWEEN is that cell's value on its way to the rows, and TARGET is where it ends.
#define COLUMNS_THEN_ROWS(A, B, SOURCE, BETWEEN, TARGET)       \
    OPERAND rows[A][B], column[A];                             \
    UNROLL for (int b = 0; b < B; b++) {                       \
        UNROLL for (int a = 0; a < A; a++) column[a] = SOURCE; \
        dft##A(column);                                        \
        UNROLL for (int a = 0; a < A; a++) rows[a][b] = BETWEEN; \
    }                                                          \
    UNROLL for (int a = 0; a < A; a++) {                       \
        dft##B(rows[a]);                                       \
        UNROLL for (int b = 0; b < B; b++) TARGET = rows[a][b]; \
    }

// N = A B by Cooley and Tukey, with a rotation between the two sets of transforms.
#define COMPOSITE(N, A, B, ROOTS)                                                                  \
    constant cx roots##N[] = ROOTS;                                                                \
    INLINE void dft##N(OPERAND *x) {                                                               \
        COLUMNS_THEN_ROWS(A, B, x[a * B + b], rotate_by_root(column[a], roots##N, a * b, N), x[b * A + a]) \
    }

// N = A B with no common factor, by Good and Thomas: reordering takes the rotation's place.
// UNIT is 1 modulo A and 0 modulo B.
#define COPRIME(N, A, B, UNIT)                                                                     \
    INLINE void dft##N(OPERAND *x) {                                                               \
        COLUMNS_THEN_ROWS(A, B, x[(a * B + b * A) % N], column[a], x[(a * UNIT + b * (N + 1 - UNIT)) % N]) \
    }

BUTTERFLIES
