// A chain: many turns of a loop's two passes in one launch, for loops whose launches would take
// longer than their work.
//
// There are only as many groups as a pass has tasks, so that they spread evenly over the device,
// and each draws tickets until none is left. A task starts when all tasks of all earlier passes are
// done, which one counter can tell.
//
// From the host, beside all that pass.cl gets:
//   TURN_ITERATIONS         the loop's iterations in one turn
//   LINES_p, ITERATION_p    of pass p: its lines in each item, and how far into a turn it starts

GROUP_KERNEL void run(KERNEL_PARAMETERS, volatile global uint *counters) {
    UNPACK_NUMBERS(uint, items, turns)
    local uint drawn;
    DECLARE_TILE(tile);
    const uint tasks_0 = (items * LINES_0 + LANES_0 - 1) / LANES_0;
    const uint tasks_1 = (items * LINES_1 + LANES_1 - 1) / LANES_1;
    const uint all_tasks = turns * (tasks_0 + tasks_1), all_tickets = all_tasks + get_num_groups(0);
    volatile global uint *const done = counter_at(counters, 1);

    uint ticket;
    while ((ticket = draw_ticket(counters, all_tickets, &drawn)) < all_tasks) {
        const uint turn = ticket / (tasks_0 + tasks_1), task = ticket % (tasks_0 + tasks_1);
        const bool is_first_pass = task < tasks_0;
        const ulong iteration = first_iteration + turn * TURN_ITERATIONS + (is_first_pass ? ITERATION_0 : ITERATION_1);
        await(done, ticket - task + (is_first_pass ? 0 : tasks_0));
        if (is_first_pass) {
            start_tile(&tile, task * LANES_0, items * LINES_0);
            pass_0(&tile, PASS_ARGUMENTS, first_item, iteration);
        } else {
            start_tile(&tile, (task - tasks_0) * LANES_1, items * LINES_1);
            pass_1(&tile, PASS_ARGUMENTS, first_item, iteration);
        }
        publish(done);
    }
    if (ticket == all_tickets - 1) {
        await(done, all_tasks);
        if (leads_group()) *done = 0;
    }
}
