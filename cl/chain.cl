// A chain: many turns of a loop's two passes in one launch, for loops whose launches would take
// longer than their work. Pass p has LINES_p lines in each item, and starts ITERATION_p iterations
// into a turn of TURN_ITERATIONS.
//
// A group starts when all groups of all earlier passes are done, which one counter can tell. One
// more group at the end waits for the rest and clears that counter.
kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1)))
void run(PASS_PARAMETERS, volatile global uint *counters, uint items) {
    local uint drawn;
    PASS_VARIABLES
    const uint groups_0 = (items * LINES_0 + LANES_0 - 1) / LANES_0;
    const uint groups = groups_0 + (items * LINES_1 + LANES_1 - 1) / LANES_1;
    const uint ticket = draw_ticket(counters, &drawn), group = ticket % groups;
    const bool is_first_pass = group < groups_0;
    await(COUNTER(1), ticket - group + (is_first_pass ? 0 : groups_0), max(groups_0, groups - groups_0));
    if (ticket == get_num_groups(0) - 1) {
        if (leads_group()) *COUNTER(1) = 0;
        return;
    }

    first_iteration += ticket / groups * TURN_ITERATIONS + (is_first_pass ? ITERATION_0 : ITERATION_1);
    if (is_first_pass) {
        const Lines lines = {group * LANES_0, items * LINES_0};
        STEPS_0
    } else {
        const Lines lines = {(group - groups_0) * LANES_1, items * LINES_1};
        STEPS_1
    }
    publish(COUNTER(1));
}
