// The running sums of histograms' bins, or the levels that equalise them.
//
// A histogram is cut into about as many segments as each has bins, and a work-item takes one segment. A first launch
// adds up each segment, and a second runs through it from the sum of the earlier ones.
//
// From the host:
//   RESULT       the type of the results
//   TOP_LEVEL    only for levels: the greatest. There is then a result for each slot, and not only for each bin.

#ifdef TOP_LEVEL
INLINE RESULT level(ulong running, ulong total) {
    if (!total) return 0;
    if (TOP_LEVEL == 1) return running == total ? 1.0f : (float)running / (float)total;
    // The product must fit 64 bits.
    const int excess = max(17 - (int)clz(total), 0);
    return ((running >> excess) * TOP_LEVEL + (total >> excess) / 2) / (total >> excess);
}
#endif

kernel void cumulate(global const ulong *restrict totals, uint bins, uint segment_bins, global ulong *segment_sums,
                     uint is_first_launch, global RESULT *restrict results, ulong results_start, ulong first_id, ulong end) {
    const ulong id = first_id + get_global_id(0);
    if (id >= end) return;
    const uint segments = (bins + segment_bins - 1) / segment_bins, segment = id % segments;
    const uint first = segment * segment_bins, stop = min(first + segment_bins, bins);
    const ulong histogram = id / segments;
    global const ulong *counts = totals + histogram * (bins + 3) + 1;

    ulong running = 0, total = 0;
    if (is_first_launch) {
        for (uint bin = first; bin < stop; bin++) running += counts[bin];
        segment_sums[id] = running;
        return;
    }
    for (uint other = 0; other < segments; other++) {
        if (other == segment) running = total;
        total += segment_sums[histogram * segments + other];
    }
#ifdef TOP_LEVEL
    global RESULT *levels = results + results_start + histogram * (bins + 3);
    for (uint bin = first; bin < stop; bin++) levels[1 + bin] = level(running += counts[bin], total);
    if (segment > 0) return;
    levels[0] = 0;
    levels[bins + 1] = TOP_LEVEL;
    levels[bins + 2] = TOP_LEVEL == 1 ? NAN : 0;
#else
    for (uint bin = first; bin < stop; bin++) results[results_start + histogram * bins + bin] = running += counts[bin];
#endif
}
