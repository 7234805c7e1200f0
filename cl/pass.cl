// The kernel of one pass, whose steps the host lists in STEPS_0.

kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1)))
void run(PASS_PARAMETERS, ulong first_line, ulong end_line) {
    PASS_VARIABLES
    const Lines lines = {(line_t)first_line + (line_t)get_group_id(0) * LANES_0, (line_t)end_line};
    STEPS_0
}
