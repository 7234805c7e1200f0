// Exact sums of floats, which no order of adding can change.
//
// A sum is an integer that counts the smallest step of its terms, written in signed digits of 32 bits, the lowest
// first. A digit that overflows carries 1 or -1 to the next, so a sum that changes its sign costs no more than another.
// A slot's words are its flags, the digits of the sum of its weights, and those of the sum of their squares.
//
// From the host:
//   SUM_DIGITS, SQUARE_DIGITS    the latter is 0 if squares are not kept

#define SLOT_WORDS (1 + SUM_DIGITS + SQUARE_DIGITS)

// The flags tell which weights were added that are not finite.
enum { PLUS_INFINITY = 1, MINUS_INFINITY = 2, NOT_A_NUMBER = 4 };
