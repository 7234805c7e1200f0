// Two staggered passes: each launch runs the second on the blocks that the launch before left in
// the cache, and the first on the next blocks. Only the order of launches keeps them apart.

// The second pass takes the `behind` blocks before block `boundary`, and the first those from there on.
// The second goes backwards, so as to start with what was stored last.
// The barriers order no memory. Without those that close each branch, or with an `else` in place of the
// one between them, PoCL runs a pass's last stores for the wrong work-items.
GROUP_KERNEL void run(KERNEL_PARAMETERS) {
    UNPACK_NUMBERS(uint, boundary, behind)
    DECLARE_TILE(tile);
    const uint group = get_group_id(0), second_pass_groups = behind * GROUPS_1;
    if (group < second_pass_groups) {
        start_in_block(&tile, boundary * GROUPS_1 - 1 - group, GROUPS_1, LINES_1, LANES_1);
        pass_1(&tile, PASS_ARGUMENTS, first_item, first_iteration);
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (group >= second_pass_groups) {
        start_in_block(&tile, boundary * GROUPS_0 + group - second_pass_groups, GROUPS_0, LINES_0, LANES_0);
        pass_0(&tile, PASS_ARGUMENTS, first_item, first_iteration);
        barrier(CLK_LOCAL_MEM_FENCE);
    }
}
