// A chain: many turns of a loop's two passes in one launch, for loops whose launches would take
// longer than their work. Pass p has LINES_p lines in each item, and starts ITERATION_p iterations
// into a turn of TURN_ITERATIONS.
//
// There are only as many groups as a pass has tasks, so that they spread evenly over the device,
// and each draws tickets until none is left. A task starts when all tasks of all earlier passes are
// done, which one counter can tell.
kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1)))
void run(PASS_PARAMETERS, volatile global uint *counters, uint items, uint turns) {
    local uint drawn;
    PASS_VARIABLES
    const uint tasks_0 = (items * LINES_0 + LANES_0 - 1) / LANES_0;
    const uint tasks_1 = (items * LINES_1 + LANES_1 - 1) / LANES_1;
    const uint all_tasks = turns * (tasks_0 + tasks_1), all_tickets = all_tasks + get_num_groups(0);
    const ulong start = first_iteration;

    uint ticket;
    while ((ticket = draw_ticket(counters, all_tickets, &drawn)) < all_tasks) {
        const uint turn = ticket / (tasks_0 + tasks_1), task = ticket % (tasks_0 + tasks_1);
        const bool is_first_pass = task < tasks_0;
        first_iteration = start + turn * TURN_ITERATIONS + (is_first_pass ? ITERATION_0 : ITERATION_1);
        CLEAR_REGISTERS
        await(COUNTER(1), ticket - task + (is_first_pass ? 0 : tasks_0));
        if (is_first_pass) {
            const Lines lines = {task * LANES_0, items * LINES_0};
            STEPS_0
        } else {
            const Lines lines = {(task - tasks_0) * LANES_1, items * LINES_1};
            STEPS_1
        }
        publish(COUNTER(1));
    }
    if (ticket == all_tickets - 1) {
        await(COUNTER(1), all_tasks);
        if (leads_group()) *COUNTER(1) = 0;
    }
}
