// Overlap-add of dense frames of real numbers. A complex element counts as two.
//
// Each work-item makes one sum, from the oldest frame on. So a result does not depend on how a run is cut into calls.
//
// From the host:
//   LEN, HOP        the numbers of a frame, and those from one frame's start to the next
//   WEIGHT_PITCH    the numbers that share a weight, or 0 if there are no weights
//   LEAST_WEIGHT    no sum is divided by a weight up to this

// Adds `count` frames to the sums that so many `earlier` ones have left `open`. The first `complete` sums
// go to `signal`, each divided by the sum of its frames' `weights`. The others go to `left`.
kernel void overlap(global const real *frames, global const real *open, global real *signal, global real *left,
                    global const real *weights, ulong offset, ulong earlier, ulong count, ulong complete,
                    ulong first_id, ulong end_id) {
    const ulong id = first_id + get_global_id(0);
    if (id >= end_id) return;
    const long newest = id / HOP;
    const ulong start = id - newest * HOP;
    real sum = earlier > 0 && id < LEN - HOP ? open[id] : 0, weight = 0;
    // Four loads are under way at a time.
    for (long oldest = (LEN - 1) / HOP; oldest >= 0; oldest -= 4) EACH(i, 4, {
        const long frame = newest - oldest + i;
        const ulong at = start + (oldest - i) * HOP;
        const bool counts = i <= oldest && at < LEN && frame < (long)count;
        const real x = frames[counts && frame >= 0 ? frame * LEN + at : 0];
        sum += counts && frame >= 0 ? x : 0;
        if (WEIGHT_PITCH > 0 && counts && frame >= -(long)earlier) weight += weights[at / max((ulong)WEIGHT_PITCH, 1UL)];
    })
    if (id < complete) signal[offset + id] = weight > LEAST_WEIGHT ? sum / weight : sum;
    else left[id - complete] = sum;
}
