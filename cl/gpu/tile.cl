// A GPU's tile lies in the registers of a work-group. These are the loops over a work-item's share.
//
// From the host:
//   GROUP_SIZE              the work-items of a group
//   REGISTERS               the most points that one of them holds
//   SLOTS, FIRSTS           the sizes of the group's two arrays in local memory
//   EXCHANGES_IN_PARTS      whether real parts are exchanged first and imaginary ones after, in half the room
//   HAS_ORDERS              whether any site has its samples in an order of common/pairs.cl
//   VOLATILE_LOCAL_READS    whether the compiler would move plain local loads across barriers, as PoCL 7 does
//   BLOCKS_IN_RING          for a relay, after how many blocks it uses the same scratch again, or 0
//   LIMITED_REGISTERS       defined by the build options that limit a work-item's registers

// NVIDIA's compiler ignores that limit in a kernel that states its group size. `min` changes no number,
// but tells it their range instead, so that it still drops the loads of padding.
#ifdef LIMITED_REGISTERS
#define GROUP_KERNEL kernel
#define ITEM_IN_GROUP min((uint)get_local_id(0), GROUP_SIZE - 1u)
#else
#define GROUP_KERNEL kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1)))
#define ITEM_IN_GROUP get_local_id(0)
#endif

#if EXCHANGES_IN_PARTS
typedef real slot;
#else
typedef cx slot;
#endif

#if VOLATILE_LOCAL_READS
#define SHARED volatile local
#else
#define SHARED local
#endif

typedef struct {
    cx *registers;
    local slot *slots;             // for exchanges
    SHARED cx *firsts;             // for Rader's algorithm
    line_t first_line, end_line;   // lines from `end_line` on do not exist
#if BLOCKS_IN_RING
    uint place_in_ring;                   // see ring.cl
    volatile global uint *ring_counter;
#endif
} Tile;

#if BLOCKS_IN_RING
INLINE void enter_ring(const Tile *tile);
INLINE void leave_ring(const Tile *tile);
#endif

// Only a kernel's own body can declare local memory.
#if FIRSTS
#define DECLARE_FIRSTS(firsts) SHARED cx firsts[FIRSTS]
#else
#define DECLARE_FIRSTS(firsts) SHARED cx *firsts = 0
#endif
#define DECLARE_TILE(tile)             \
    local slot tile##_slots[SLOTS];    \
    DECLARE_FIRSTS(tile##_firsts);     \
    cx tile##_registers[REGISTERS];    \
    Tile tile;                         \
    tile.registers = tile##_registers; \
    tile.slots = tile##_slots;         \
    tile.firsts = tile##_firsts

// Points that a pass does not load are zero.
INLINE void start_tile(Tile *tile, line_t first_line, line_t end_line) {
    EACH(i, REGISTERS, tile->registers[i] = 0)
    tile->first_line = first_line;
    tile->end_line = end_line;
}

// a % b, for a constant b. Zink joins the remainders of several rounds into a vector, on which
// NVIDIA's Vulkan compiler can crash.
INLINE uint modulo(uint a, uint b) { return (b & (b - 1)) == 0 ? a & (b - 1) : a - a / b * b; }

INLINE int butterfly_number(int round) { return (int)ITEM_IN_GROUP + round * GROUP_SIZE; }

INLINE bool is_dealt(int deal, int round) {
    return (round + 1) * GROUP_SIZE <= deals[deal].butterflies || butterfly_number(round) < deals[deal].butterflies;
}

// Puts `point` at point r of its butterfly.
INLINE void move_within_butterfly(Point *point, int deal, int round, int r) {
    point->shift = r * deals[deal].count[deals[deal].axis];
    point->held = round * deals[deal].radix + r;
}

// Puts `point` at the start of the butterfly that this work-item takes in `round`.
INLINE void find_butterfly(Point *point, const Tile *tile, int deal, int round) {
    EACH(a, TILE_AXES, {
        const uint steps = (uint)butterfly_number(round) / deals[deal].pitch[a];
        const bool is_outermost = deals[deal].pitch[a] * deals[deal].count[a] == deals[deal].butterflies;
        point->in_tile[a] = is_outermost && deals[deal].count[a] > 1 ? steps : modulo(steps, deals[deal].count[a]);
    })
    const line_t line = tile->first_line + point->in_tile[0];
    point->in_loop[0] = line / deals[deal].loop_pitch[0];
    EACH(a, LOOP_AXES, if (a > 0) point->in_loop[a] = line / deals[deal].loop_pitch[a] % deals[deal].loop_count[a])
    point->line_exists = line < tile->end_line;
    point->axis = deals[deal].axis;
    point->part = 0;
    move_within_butterfly(point, deal, round, 0);
}

// The register of `point`, which those of its butterfly's later points follow.
INLINE cx *register_of(const Tile *tile, const Point *point) { return &tile->registers[point->held]; }

// Runs `body` with `point` at the start of the butterfly of each `round`.
#define EACH_BUTTERFLY(tile, deal, round, point, body)  \
    EACH(round, ROUNDS(deal), if (is_dealt(deal, round)) { \
        Point point;                                    \
        find_butterfly(&point, tile, deal, round);      \
        body;                                           \
    })

// Runs `body` at each `point` of the butterflies whose start meets `condition`.
#define EACH_POINT_IF(tile, deal, point, condition, body)                          \
    EACH_BUTTERFLY(tile, deal, round, point, if (condition) EACH(r, RADIX(deal), { \
        move_within_butterfly(&point, deal, round, r);                             \
        body;                                                                      \
    }))

#define EACH_POINT(tile, deal, point, body) EACH_POINT_IF(tile, deal, point, true, body)

// A site that touches a buffer leaves out the lines that do not exist.
#define EACH_REGISTER(tile, site, point, body) \
    EACH_POINT_IF(tile, DEAL(site), point, !sites[site].checks_line || point.line_exists, body)

// Runs `body` on each sample `x` at its `point`, of the register at HOLDER(point).
#if HAS_ORDERS
#define HOLDER(point) holder
#define IN_REGISTER(tile, site, point, x, body)                                                             \
    EACH_PART(tile->registers[holder.held], PARTS(site), which, x, {                                        \
        Point point;                                                                                        \
        if (find_sample(&point, &holder, site, which, deals[DEAL(site)].count[order_axis(site)])) { body; } \
    })
#else
#define HOLDER(point) point
#define IN_REGISTER(tile, site, point, x, body) \
    EACH_PART(tile->registers[point.held], PARTS(site), which, x, point.part = which; body)
#endif

// Runs `body` on each sample `x`, within the site's bounds or not.
#define EACH_SAMPLE(tile, site, point, x, body) EACH_REGISTER(tile, site, HOLDER(point), IN_REGISTER(tile, site, point, x, body))

#define POINTWISE(tile, site, point, x, body) EACH_SAMPLE(tile, site, point, x, if (in_bounds(site, &point)) { body; })

// As POINTWISE, with `once` run beforehand for the `line` that the samples lie in.
#define POINTWISE_BY_LINE(tile, site, line, once, point, x, body)                                      \
    EACH_BUTTERFLY(tile, DEAL(site), round, HOLDER(point), if (!sites[site].checks_line || HOLDER(point).line_exists) { \
        const Point *line = &HOLDER(point);                                                            \
        once;                                                                                          \
        EACH(r, RADIX(DEAL(site)), {                                                                   \
            move_within_butterfly(&HOLDER(point), DEAL(site), round, r);                               \
            IN_REGISTER(tile, site, point, x, if (in_bounds(site, &point)) { body; })                  \
        })                                                                                             \
    })

// Also in a round without a butterfly. Clang 15 would join the like ends of that round and the one
// before into a store at a varying index, which keeps the registers in memory.
#define BY_POSITION(tile, site, point, x, body)                          \
    EACH(round, ROUNDS(DEAL(site)), {                                    \
        Point HOLDER(point);                                             \
        find_butterfly(&HOLDER(point), tile, DEAL(site), round);         \
        EACH(r, RADIX(DEAL(site)), {                                     \
            move_within_butterfly(&HOLDER(point), DEAL(site), round, r); \
            IN_REGISTER(tile, site, point, x, body)                      \
        })                                                               \
    })

// A step that asks no sample where it lies is much less work for the compiler.
#define EVERYWHERE(tile, site, x, body)                                \
    EACH(round, ROUNDS(DEAL(site)), EACH(r, RADIX(DEAL(site)),         \
        EACH_PART(tile->registers[round * RADIX(DEAL(site)) + r], PARTS(site), which, x, body)))
