// Fills `count` elements of TYPE from element `first` on.
kernel void fill(global TYPE *data, ulong first, ulong count, TYPE value) {
    const size_t i = get_global_id(0);
    if (i < count) data[first + i] = value;
}
