// Small kernels that each keep one part of a device busy, to measure its speed. Each ends with the
// first id of its launch and the end of them. Those that take a `sink` write to it only on a
// condition that the compiler cannot rule out, so that their work stays.
//
// From the host:
//   USES_F64           whether `multiply_add` is in double precision
//   MOST_GROUP_SIZE    of `exchange`
//   TURNS              of the loops in `multiply_add` and `exchange`

#if USES_F64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
typedef double real;
typedef double4 reals;
#define RAMP (double4)(0, 1, 2, 3)
#else
typedef float real;
typedef float8 reals;
#define RAMP (float8)(0, 1, 2, 3, 4, 5, 6, 7)
#endif

kernel void nothing(global uint *sink, ulong first, ulong end) {}

// Some cards compress their memory, and would move zeros too fast.
kernel void scramble(global uint4 *data, ulong first, ulong end) {
    const ulong id = first + get_global_id(0);
    const uint4 mixed = ((uint)id * 4 + (uint4)(0, 1, 2, 3)) * 0x9e3779b9u;
    if (id < end) data[id] = (mixed ^ mixed >> 15) * 0x85ebca6bu;
}

kernel void copy(global const uint4 *from, global uint4 *to, ulong first, ulong end) {
    const ulong id = first + get_global_id(0);
    if (id < end) to[id] = from[id];
}

// Goes round and round the first 4 * `quarter` elements. A work-item reads one from each quarter.
kernel void read_again(global const uint4 *data, global uint *sink, uint quarter, ulong first, ulong end) {
    const uint at = (uint)(first + get_global_id(0)) % quarter;
    const uint4 sum = data[at] + data[at + quarter] + data[at + 2 * quarter] + data[at + 3 * quarter];
    if (sum.x + sum.y == end && sum.z + sum.w == end) *sink = at;
}

// A turn has 16 multiply-adds of vectors of 32 bytes, in four independent chains.
kernel void multiply_add(global uint *sink, float given_factor, ulong first, ulong end) {
    const real factor = given_factor, offset = factor / 4;
    reals a = RAMP + (real)(uint)get_global_id(0), b = a + (real)8, c = b + (real)8, d = c + (real)8;
#define STEP a = a * factor + offset; b = b * factor + offset; c = c * factor + offset; d = d * factor + offset;
    for (int turn = 0; turn < TURNS; turn++) { STEP STEP STEP STEP }
    if (any(a + b + c + d < (reals)0)) *sink = 1;
}

// In a turn, a work-item writes 64 bytes of local memory, and reads those of another.
kernel void exchange(global uint *sink, ulong first, ulong end) {
    local uint4 slots[4 * MOST_GROUP_SIZE];
    const uint item = get_local_id(0), other = get_local_size(0) - 1 - item;
    uint4 a = item + (uint4)(0, 1, 2, 3), b = a * 3, c = a * 5, d = a * 7;
    for (int turn = 0; turn < TURNS; turn++) {
        slots[item] = a;
        slots[item + MOST_GROUP_SIZE] = b;
        slots[item + 2 * MOST_GROUP_SIZE] = c;
        slots[item + 3 * MOST_GROUP_SIZE] = d;
        barrier(CLK_LOCAL_MEM_FENCE);
        b = slots[other];
        c = slots[other + MOST_GROUP_SIZE];
        d = slots[other + 2 * MOST_GROUP_SIZE];
        a = slots[other + 3 * MOST_GROUP_SIZE];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    const uint4 sum = a + b + c + d;
    if (sum.x + sum.y + sum.z + sum.w == first + end) *sink = 1;
}
