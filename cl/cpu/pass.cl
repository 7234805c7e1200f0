// The kernel of one pass on a CPU. A work-item takes its LANES_0 lines a vector's worth at a time.

// Not inlined, because PoCL compiles three copies of a kernel's own body.
static __attribute__((noinline)) void run_lines(PASS_PARAMETERS, line_t first, line_t end) {
    BUFFERS(BUFFER_AT_OFFSET)
    const real scalars[] = {SCALARS(SCALAR_VALUE) 0};
    Lanes tiles[2][TILE_SLOTS], firsts[FIRSTS / LANES_0 + 1];
    ROLLED for (line_t line = first; line < end; line += VECTOR_LANES) {
        // Lanes past the end read the last line again, and write nothing.
        const int live_lanes = min(end - line, (line_t)VECTOR_LANES);
        Point starts[VECTOR_LANES];
        UNROLL EACH_LANE starts[lane] = line_start(min(line + lane, end - 1));
        Lanes *tile = tiles[0], *spare = tiles[1];
        bool is_loaded = false;
        STEPS_0
    }
}

#define BUFFER_VALUES(name, type, width) name##_start, name##_offset,

// The hint keeps a compiler from vectorising across work-items.
kernel __attribute__((reqd_work_group_size(1, 1, 1), vec_type_hint(reals)))
void run(PASS_PARAMETERS, ulong first_line, ulong end_line) {
    const ulong first = first_line + get_group_id(0) * LANES_0;
    run_lines(BUFFERS(BUFFER_VALUES) TABLES(SCALAR_VALUE) SCALARS(SCALAR_VALUE) first_item, first_iteration,
              first, min(first + LANES_0, end_line));
}
