// Loads and stores of data that nothing needs again soon. It is marked as the first to leave the
// cache, so that other data stays there. Only NVIDIA's compiler takes this assembly.
//
// From the host:
//   DOUBLE_PRECISION    whether the data is double or float

#if DOUBLE_PRECISION
#define PTX_REAL "f64"
#define IN_PTX_REGISTER "d"
#else
#define PTX_REAL "f32"
#define IN_PTX_REGISTER "f"
#endif

INLINE cx read_transient(global const cx *at) {
    real x, y;
    asm volatile("ld.global.cs.v2." PTX_REAL " {%0, %1}, [%2];" : "=" IN_PTX_REGISTER(x), "=" IN_PTX_REGISTER(y) : "l"(at));
    return (cx)(x, y);
}

INLINE real read_transient_real(global const real *at) {
    real x;
    asm volatile("ld.global.cs." PTX_REAL " %0, [%1];" : "=" IN_PTX_REGISTER(x) : "l"(at));
    return x;
}

INLINE void write_transient(global cx *at, cx z) {
    asm volatile("st.global.cs.v2." PTX_REAL " [%2], {%0, %1};" ::IN_PTX_REGISTER(z.x), IN_PTX_REGISTER(z.y), "l"(at));
}

INLINE void write_transient_real(global real *at, real x) {
    asm volatile("st.global.cs." PTX_REAL " [%1], %0;" ::IN_PTX_REGISTER(x), "l"(at));
}

#define READ_TRANSIENT(buffer, i) read_transient(buffer + (i))
#define READ_TRANSIENT_REAL(buffer, i) (cx)(read_transient_real(buffer + (i)), 0)
#define READ_PAIR_TRANSIENT_REAL read_transient
#define WRITE_TRANSIENT(buffer, i, z) write_transient(buffer + (i), z)
#define WRITE_TRANSIENT_REAL(buffer, i, z) write_transient_real(buffer + (i), (z).x)
#define WRITE_PAIR_TRANSIENT_REAL write_transient
#define WEIGH_TRANSIENT(z, weight) mul(z, read_transient(weight))
