// A kernel's arguments. The host lists them in BUFFERS, TABLES and SCALARS, each of which applies a
// macro to every entry.

#define BUFFER_PARAMETER(name, type, width) global type *name##_start, ulong name##_offset,
#define BUFFER_AT_OFFSET(name, type, width) global type *const name = name##_start + name##_offset * width;
#define TABLE_PARAMETER(name) global const cx *restrict name,
#define SCALAR_PARAMETER(name) real name,
#define SCALAR_VALUE(name) name,

#define PASS_PARAMETERS \
    BUFFERS(BUFFER_PARAMETER) TABLES(TABLE_PARAMETER) SCALARS(SCALAR_PARAMETER) ulong first_item, ulong first_iteration

// Points that are not loaded are zero.
#define CLEAR_REGISTERS UNROLL for (int i = 0; i < REGISTERS; i++) registers[i] = 0;

#define PASS_VARIABLES                                \
    local slot slots[SLOTS];                          \
    DECLARE_FIRSTS                                    \
    BUFFERS(BUFFER_AT_OFFSET)                         \
    const real scalars[] = {SCALARS(SCALAR_VALUE) 0}; \
    cx registers[REGISTERS];                          \
    CLEAR_REGISTERS

// The caller's own code stands between these two, and knows its buffers by its own names.
#define CUSTOM_PARAMETER(buffer, type, name) , global const type *name
#define CUSTOM_ARGUMENT(buffer, type, name) , buffer
#define BEGIN_CUSTOM(function)                                                                   \
    INLINE cx function(cx x, const ulong item, const long *index, const ulong iteration,         \
                       const real *scalars BUFFERS_OF_##function(CUSTOM_PARAMETER)) {
#define END_CUSTOM ; return x; }
