// The kernel of one pass.
//
// From the host:
//   pass_0                             the function that lists its steps
//   PASS_PARAMETERS, PASS_ARGUMENTS    that function's buffers, tables and scalars, with and without their types
//   LANES_0                            the lines of a tile
//   BACKWARDS                          whether to start at the end, which the launch before left in the cache
//   GROUP_SIZE                         the work-items of a group

kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1)))
void run(PASS_PARAMETERS, ulong first_item, ulong first_iteration, ulong first_line, ulong end_line) {
    DECLARE_TILE(tile);
    const line_t group = BACKWARDS ? get_num_groups(0) - 1 - get_group_id(0) : get_group_id(0);
    start_tile(&tile, (line_t)first_line + group * LANES_0, end_line);
    pass_0(&tile, PASS_ARGUMENTS, first_item, first_iteration);
}
