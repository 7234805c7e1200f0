// Writes the level of each point's slot at its pixel's place.
//
// From the host:
//   HISTOGRAMS    the histograms of each image
//   RESULT        the type of the levels

struct Visitor {
    const Binning *binning;
    Table table;
    global const RESULT *levels;
    global RESULT *output;
};

INLINE void visit(Visitor *visitor, const Word *point, uint channel, Weight weight, ulong place, uint turn) {
    const uint slot = channel * SLOTS + slot_of(point, visitor->binning, visitor->table);
    visitor->output[place * HISTOGRAMS + channel] = visitor->levels[slot];
}

kernel __attribute__((reqd_work_group_size(GROUP, 1, 1)))
void equalize(INPUTS, global const Word *restrict table, Binning binning, global const RESULT *restrict levels,
              ulong first_image, global RESULT *restrict output, ulong output_start) {
    Visitor visitor;
    visitor.binning = &binning;
    visitor.table = table;
    visitor.levels = levels + (first_image + get_group_id(0) / scan.groups_per_image) * HISTOGRAMS * SLOTS;
    visitor.output = output + output_start;
    VISIT_INPUTS(&visitor, get_group_id(0))
}
