// The kernel of one pass.
//
// From the host:
//   pass_0                             the function that lists its steps
//   PASS_PARAMETERS, PASS_ARGUMENTS    that function's buffers, tables and scalars, with and without their types
//   KERNEL_PARAMETERS                  the same with the numbers packed into vectors
//   UNPACK_NUMBERS(type, a, b)         declares those numbers, `first_item`, `first_iteration` and two of the kernel's own
//   LANES_0                            the lines of a tile
//   BACKWARDS                          whether to start at the end, which the launch before left in the cache
//   GROUP_SIZE                         the work-items of a group

GROUP_KERNEL void run(KERNEL_PARAMETERS) {
    UNPACK_NUMBERS(ulong, first_line, end_line)
    DECLARE_TILE(tile);
    const line_t group = BACKWARDS ? get_num_groups(0) - 1 - get_group_id(0) : get_group_id(0);
    start_tile(&tile, (line_t)first_line + group * LANES_0, end_line);
    pass_0(&tile, PASS_ARGUMENTS, first_item, first_iteration);
}
