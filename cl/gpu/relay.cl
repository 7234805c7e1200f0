// A relay: two passes in one launch, the second following the first closely enough to find its
// input still in the last-level cache.
// Each block has a counter.
//
// From the host:
//   TAKE_TURNS    whether the passes take turns, in proportion to their groups, or one follows the other

// So many tickets below `ticket` are the first pass's.
INLINE uint first_pass_tickets(uint ticket, uint blocks) {
    if (!TAKE_TURNS) return min(ticket, blocks * GROUPS_0);
    return ticket / GROUPS * GROUPS_0 + (ticket % GROUPS * GROUPS_0 + GROUPS - 1) / GROUPS;
}

// Taking turns, the second pass runs `lag` of its groups behind the first, which is at least one block.
GROUP_KERNEL void run(KERNEL_PARAMETERS, volatile global uint *counters) {
    UNPACK_NUMBERS(uint, blocks, lag)
    local uint drawn;
    DECLARE_TILE(tile);
    const uint ticket = draw_ticket(counters, get_num_groups(0), &drawn);
    const uint earlier = first_pass_tickets(ticket, blocks);

    if (first_pass_tickets(ticket + 1, blocks) > earlier) {
        const uint block = earlier / GROUPS_0;
        if (earlier >= blocks * GROUPS_0) return;
        start_in_block(&tile, earlier, GROUPS_0, LINES_0, LANES_0);
        start_in_ring(&tile, block, block < BLOCKS_IN_RING ? 0 : counter_at(counters, 1 + block - BLOCKS_IN_RING));
        pass_0(&tile, PASS_ARGUMENTS, first_item, first_iteration);
        publish(counter_at(counters, 1 + block));
    } else {
        const uint group = ticket - earlier - lag, block = group / GROUPS_1;
        if (ticket - earlier < lag || group >= blocks * GROUPS_1) return;
        volatile global uint *const counter = counter_at(counters, 1 + block);
        const bool hands_over = BLOCKS_IN_RING > 0 && block + BLOCKS_IN_RING < blocks;
        await(counter, GROUPS_0);
        if (leads_group() && !hands_over) count_up_to(counter, GROUPS);
        start_in_block(&tile, group, GROUPS_1, LINES_1, LANES_1);
        start_in_ring(&tile, block, hands_over ? counter : 0);
        pass_1(&tile, PASS_ARGUMENTS, first_item, first_iteration);
    }
}
