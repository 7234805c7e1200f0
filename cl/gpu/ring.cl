// A relay's scratch as a ring: block b takes the place of block b - BLOCKS_IN_RING. That is still in
// the cache, so it is overwritten there instead of being written back to memory for nothing.
//
// The earlier block's counter hands the place over. Its second pass counts there once it has loaded,
// and the later block's first pass waits for that before it stores. The host lists both steps.

#if BLOCKS_IN_RING
// `handed_over` is the counter that this group waits for or counts at, or null if there is none.
INLINE void start_in_ring(Tile *tile, uint block, volatile global uint *handed_over) {
    tile->place_in_ring = block % BLOCKS_IN_RING;
    tile->ring_counter = handed_over;
}

INLINE void leave_ring(const Tile *tile) {
    if (tile->ring_counter) publish(tile->ring_counter);
}

INLINE void enter_ring(const Tile *tile) {
    if (!tile->ring_counter) return;
    await(tile->ring_counter, GROUPS);
    if (leads_group()) count_up_to(tile->ring_counter, GROUPS + GROUPS_0);
}
#else
#define start_in_ring(tile, block, handed_over)
#endif
