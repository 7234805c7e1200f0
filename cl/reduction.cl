// Reductions of dense items of real numbers. A complex item counts as twice as many.
//
// Numbers are dealt out to a number of `strands` by their position alone, and each work-item
// takes its own in order. So a result depends neither on timing nor on how a run is cut into calls.
// A launch has the work-items from `first_id` up to `end_id`.
//
// From the host:
//   MAXIMUM         whether `accumulate`, `conclude` and `shorten` find maxima, and not means or sums
//   CROSSED_PARTS   if `accumulate` takes cross products, the numbers of an element; else 0

// As in NumPy, a NaN is greater than any number.
INLINE bool exceeds(real a, real b) { return a > b || (isnan(a) && !isnan(b)); }

// A total is a maximum, or a sum with the error of its last rounding: Kahan's summation.
INLINE cx no_total(void) { return MAXIMUM ? (cx)(-INFINITY, 0) : (cx)(0, 0); }

INLINE cx include(cx total, real x) {
    if (MAXIMUM) return exceeds(x, total.x) ? (cx)(x, 0) : total;
    const real term = x - total.y, sum = total.x + term;
    return (cx)(sum, isfinite(sum) ? (sum - total.x) - term : 0);
}

// Part `bin % CROSSED_PARTS` of the element at `a` times the conjugate of that at `b`.
INLINE real cross_product(global const real *a, global const real *b, ulong bin) {
    if (CROSSED_PARTS == 1) return *a * *b;
    const cx product = mul(vload2(0, a), conjugate(vload2(0, b)));
    return bin % 2 == 0 ? product.x : product.y;
}

// Adds `count` frames to rows of `bins` numbers, each of `every` frames. The first row has `held` frames
// already, whose totals are in `open`. The totals of full rows go to `full`, the others to `left`.
//
// For cross products a frame has an axis of `channels`, which lie `pitch` numbers apart, where a row has two.
kernel void accumulate(global const real *frames, global const cx *open, global cx *full, global cx *left,
                       ulong bins, ulong strands, ulong every, ulong held, ulong count, ulong channels, ulong pitch,
                       ulong first_id, ulong end_id) {
    const ulong id = first_id + get_global_id(0);
    if (id >= end_id) return;
    const ulong bin = id % bins, strand = id / bins % strands, row = id / bins / strands;
    const ulong before = row == 0 ? held : 0, first = row * every + before - held;
    const ulong taken = min(every - before, count - first);
    const ulong pair = bin / pitch, within = bin % pitch - (CROSSED_PARTS == 2 ? bin % 2 : 0);
    const ulong one = pair / channels, other = one / channels * channels + pair % channels;
    const ulong frame_len = CROSSED_PARTS ? bins / channels : bins;
    cx total = before > 0 ? open[strand * bins + bin] : no_total();
    for (ulong n = (strand + strands - before % strands) % strands; n < taken; n += strands) {
        global const real *frame = frames + (first + n) * frame_len;
        total = include(total, CROSSED_PARTS ? cross_product(frame + one * pitch + within, frame + other * pitch + within, bin) : frame[bin]);
    }
    if (before + taken == every) full[id] = total;
    else left[strand * bins + bin] = total;
}

// Joins the strands of rows of `frames` frames.
kernel void conclude(global const cx *totals, global real *rows, ulong offset, ulong bins, ulong strands,
                     ulong frames, ulong first_id, ulong end_id) {
    const ulong id = first_id + get_global_id(0);
    if (id >= end_id) return;
    const ulong bin = id % bins, row = id / bins;
    cx total = no_total();
    for (ulong strand = 0; strand < strands; strand++) total = include(total, totals[(row * strands + strand) * bins + bin].x);
    rows[offset + id] = MAXIMUM ? total.x : total.x / (real)frames;
}

// Shortens each list from `len` numbers to `strands` sums or maxima.
kernel void shorten(global const real *lists, ulong start, global real *results, ulong offset, ulong len,
                    ulong strands, ulong first_id, ulong end_id) {
    const ulong id = first_id + get_global_id(0);
    if (id >= end_id) return;
    lists += start + id / strands * len;
    cx total = no_total();
    for (ulong n = id % strands; n < len; n += strands) total = include(total, lists[n]);
    results[offset + id] = total.x;
}

// Shortens each list of `len` candidates for the peak of a block to `strands`. The first list, which is
// as long as the block, holds every position and is not read.
kernel void peak(global const ulong *candidates, ulong start, global ulong *winners, ulong offset, ulong len, ulong strands,
                 global const real *blocks, ulong blocks_start, ulong block_len, ulong first_id, ulong end_id) {
    const ulong id = first_id + get_global_id(0);
    if (id >= end_id) return;
    blocks += blocks_start + id / strands * block_len;
    ulong best = ULONG_MAX;
    real greatest = -INFINITY;
    for (ulong n = id % strands; n < len; n += strands) {
        const ulong position = len == block_len ? n : candidates[start + id / strands * len + n];
        const real x = blocks[position];
        if (exceeds(x, greatest) || (!exceeds(greatest, x) && position < best)) {
            best = position;
            greatest = x;
        }
    }
    winners[offset + id] = best;
}

// Finds the top of the parabola through each block's peak and its two neighbours along one of its `axes`.
// A block's results are a position for each axis, and then the value, which each axis raises in turn.
kernel void refine(global const real *blocks, ulong start, ulong block_len, global const ulong *peaks,
                   global real *results, ulong offset, ulong axes, ulong axis, ulong len, ulong stride, ulong wraps,
                   ulong first_id, ulong end_id) {
    const ulong id = first_id + get_global_id(0);
    if (id >= end_id) return;
    const ulong at = peaks[id] / stride % len;
    global const real *line = blocks + start + id * block_len + peaks[id] - at * stride;
    const real top = line[at * stride];
    const real before = top - line[(at + len - 1) % len * stride], after = top - line[(at + 1) % len * stride];
    const bool has_parabola = (wraps || (at > 0 && at + 1 < len)) && before + after > 0 && isfinite(before + after);
    const real shift = has_parabola ? (before - after) / (before + after) / 2 : 0;
    results += offset + id * (axes + 1);
    results[axis] = (real)at + shift;
    results[axes] = (axis == 0 ? top : results[axes]) + (has_parabola ? (before - after) * shift / 4 : 0);
}
