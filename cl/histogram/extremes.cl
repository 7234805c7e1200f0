// Finds, for each axis, the keys of the least and the greatest finite value that each group meets.
// A group that meets none reports a least key above its greatest.
//
// From the host:
//   GROUP    the work-items of a group

struct Visitor {
    Word least[AXES], greatest[AXES];
};

INLINE void visit(Visitor *visitor, const Word *point, uint channel, Weight weight, ulong place, uint turn) {
    EACH(a, AXES, if (is_finite(point[a])) {
        visitor->least[a] = min(visitor->least[a], key_of(point[a]));
        visitor->greatest[a] = max(visitor->greatest[a], key_of(point[a]));
    })
}

kernel __attribute__((reqd_work_group_size(GROUP, 1, 1)))
void extremes(INPUTS, global ulong2 *restrict found) {
    volatile local Word least[AXES * GROUP], greatest[AXES * GROUP];
    const uint item = get_local_id(0);

    Visitor visitor;
    EACH(a, AXES, visitor.least[a] = ~(Word)0; visitor.greatest[a] = 0)
    VISIT_INPUTS(&visitor, get_group_id(0))
    EACH(a, AXES, least[a * GROUP + item] = visitor.least[a]; greatest[a * GROUP + item] = visitor.greatest[a])
    barrier(CLK_LOCAL_MEM_FENCE);

    for (uint axis = item; axis < AXES; axis += GROUP) {
        Word low = ~(Word)0, high = 0;
        for (uint other = axis * GROUP; other < (axis + 1) * GROUP; other++) {
            low = min(low, least[other]);
            high = max(high, greatest[other]);
        }
        found[get_group_id(0) * AXES + axis] = (ulong2)((ulong)low, (ulong)high);
    }
}
