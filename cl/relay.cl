// A relay: two passes in one launch, the second following the first closely enough to find its
// input still in the last-level cache. docs/design.md shows why it cannot deadlock or read stale data.
//
// The data falls into blocks that the passes treat independently, such as the images of a batch.
// Pass p has LINES_p lines in each block. A work-group draws a ticket and learns its task from it.

#define GROUPS_0 ((LINES_0 + LANES_0 - 1) / LANES_0)
#define GROUPS_1 ((LINES_1 + LANES_1 - 1) / LANES_1)
#define GROUPS (GROUPS_0 + GROUPS_1)

// OpenCL 1.2 cannot order memory between work-groups. The planner forms relays only for devices
// that have these instructions.
INLINE void add_and_release(volatile global uint *counter) {
    asm volatile("red.release.gpu.global.add.u32 [%0], 1;" ::"l"(counter) : "memory");
}

INLINE uint load_and_acquire(volatile global uint *counter) {
    uint count;
    asm volatile("ld.acquire.gpu.global.u32 %0, [%1];" : "=r"(count) : "l"(counter) : "memory");
    return count;
}

// Each acquire empties the unit's cache, so the waiting is done with plain loads.
INLINE void await(volatile global uint *counter, uint count) {
    while (load_and_acquire(counter) < count)
        while (*counter < count) {}
}

// The tickets' counter comes first, then one for each block. Each has a cache sector of its own,
// and the last group to use one leaves it at zero for the next launch.
#define BLOCK_COUNTER(block) (counters + ((block) + 1) * COUNTER_PITCH)

INLINE uint count_up_to(volatile global uint *counter, uint total) {
    const uint before = atomic_inc(counter);
    if (before == total - 1) atomic_xchg(counter, 0);
    return before;
}

// The passes take turns in proportion to their groups: so many tickets below `ticket` are the first's.
INLINE uint first_pass_tickets(uint ticket) {
    return ticket / GROUPS * GROUPS_0 + (ticket % GROUPS * GROUPS_0 + GROUPS - 1) / GROUPS;
}

INLINE Lines lines_of(uint group, uint groups_per_block, uint lines_per_block, uint lanes) {
    const line_t start = (line_t)(group / groups_per_block) * lines_per_block;
    const Lines lines = {start + group % groups_per_block * lanes, start + lines_per_block};
    return lines;
}

// The second pass runs `lag` of its groups behind the first, which is at least one block.
kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1)))
void run(PASS_PARAMETERS, volatile global uint *counters, uint blocks, uint lag) {
    local uint drawn;
    PASS_VARIABLES
    const bool leads = get_local_id(0) == 0;
    if (leads) drawn = count_up_to(counters, get_num_groups(0));
    barrier(CLK_LOCAL_MEM_FENCE);
    const uint ticket = drawn, earlier = first_pass_tickets(ticket);

    if (first_pass_tickets(ticket + 1) > earlier) {
        if (earlier >= blocks * GROUPS_0) return;
        const Lines lines = lines_of(earlier, GROUPS_0, LINES_0, LANES_0);
        STEPS_0
        barrier(CLK_GLOBAL_MEM_FENCE);
        if (leads) add_and_release(BLOCK_COUNTER(earlier / GROUPS_0));
    } else {
        const uint group = ticket - earlier - lag;
        if (ticket - earlier < lag || group >= blocks * GROUPS_1) return;
        volatile global uint *const counter = BLOCK_COUNTER(group / GROUPS_1);
        if (leads) await(counter, GROUPS_0);
        barrier(CLK_GLOBAL_MEM_FENCE);
        const Lines lines = lines_of(group, GROUPS_1, LINES_1, LANES_1);
        STEPS_1
        if (leads) count_up_to(counter, GROUPS);
    }
}
