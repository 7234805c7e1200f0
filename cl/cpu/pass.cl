// The kernel of one pass on a CPU. A work-item takes its lines a vector's worth at a time.
//
// From the host:
//   pass_0                             the function that lists its steps
//   PASS_PARAMETERS, PASS_ARGUMENTS    that function's buffers, tables and scalars, with and without their types
//   KERNEL_PARAMETERS                  the same with the numbers packed into vectors
//   UNPACK_NUMBERS(type, a, b)         declares those numbers, `first_item`, `first_iteration` and two of the kernel's own
//   LANES_0, VECTOR_LANES              the lines of a work-item, and of a vector
//   TILE_SLOTS, FIRSTS                 the points of one line, and those that Rader's algorithm sets aside

// Not inlined, because PoCL compiles three copies of a kernel's own body.
static __attribute__((noinline)) void run_lines(PASS_PARAMETERS, ulong first_item, ulong first_iteration, line_t first, line_t end) {
    Lanes slots[2][TILE_SLOTS], firsts[FIRSTS / LANES_0 + 1];
    ROLLED for (line_t line = first; line < end; line += VECTOR_LANES) {
        Point starts[VECTOR_LANES];
        EACH(lane, VECTOR_LANES, starts[lane] = line_start(min(line + lane, end - 1)))
        Tile tile = {slots[0], slots[1], firsts, starts, min(end - line, (line_t)VECTOR_LANES), false};
        pass_0(&tile, PASS_ARGUMENTS, first_item, first_iteration);
    }
}

// The hint keeps a compiler from vectorising across work-items.
kernel __attribute__((reqd_work_group_size(1, 1, 1), vec_type_hint(reals)))
void run(KERNEL_PARAMETERS) {
    UNPACK_NUMBERS(ulong, first_line, end_line)
    const ulong first = first_line + get_group_id(0) * LANES_0;
    run_lines(PASS_ARGUMENTS, first_item, first_iteration, first, min(first + LANES_0, end_line));
}
