// Two passes in one kernel, on data that falls into blocks which they treat independently, such as
// the images of a batch.
//
// From the host, for each pass p, beside all that pass.cl gets:
//   LINES_p    its lines in each block

#define GROUPS_0 ((LINES_0 + LANES_0 - 1) / LANES_0)
#define GROUPS_1 ((LINES_1 + LANES_1 - 1) / LANES_1)
#define GROUPS (GROUPS_0 + GROUPS_1)

INLINE void start_in_block(Tile *tile, uint group, uint groups_per_block, uint lines_per_block, uint lanes) {
    const line_t start = (line_t)(group / groups_per_block) * lines_per_block;
    start_tile(tile, start + group % groups_per_block * lanes, start + lines_per_block);
}
