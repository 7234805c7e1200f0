// Order between the work-groups of one launch. Each group draws a ticket that names its task, and
// waits only for tasks with lower tickets, whose groups are therefore running or done.
// docs/design.md shows in full why that cannot deadlock or read stale data.
//
// OpenCL 1.2 cannot order memory between groups. The planner uses this file only for devices that
// have the instructions below.
//
// From the host:
//   COUNTER_PITCH    the words from one counter to the next

// Each counter has a cache sector of its own, and the last group to use it leaves it at zero for
// the next launch. The first one counts tickets.
INLINE volatile global uint *counter_at(volatile global uint *counters, uint number) { return counters + number * COUNTER_PITCH; }

INLINE bool leads_group(void) { return get_local_id(0) == 0; }

// Gives the count before, and goes back to zero on reaching `total`.
INLINE uint count_up_to(volatile global uint *counter, uint total) {
    uint before;
    asm volatile("atom.global.inc.u32 %0, [%1], %2;" : "=r"(before) : "l"(counter), "r"(total - 1) : "memory");
    return before;
}

INLINE uint draw_ticket(volatile global uint *counters, uint tickets, local uint *drawn) {
    if (leads_group()) *drawn = count_up_to(counter_at(counters, 0), tickets);
    barrier(CLK_LOCAL_MEM_FENCE);
    return *drawn;
}

// Counts this group as done, once its stores can be seen by whoever sees the count.
INLINE void publish(volatile global uint *counter) {
    barrier(CLK_GLOBAL_MEM_FENCE);
    if (leads_group()) asm volatile("red.release.gpu.global.add.u32 [%0], 1;" ::"l"(counter) : "memory");
}

// Waits until `count` groups are done, and makes their stores visible to this one. An acquiring
// load empties the unit's cache, so plain ones do the waiting.
INLINE void await(volatile global uint *counter, uint count) {
    if (leads_group())
        for (uint seen;;) {
            asm volatile("ld.acquire.gpu.global.u32 %0, [%1];" : "=r"(seen) : "l"(counter) : "memory");
            if (seen >= count) break;
            while (*counter < count) {}
        }
    barrier(CLK_GLOBAL_MEM_FENCE);
}
