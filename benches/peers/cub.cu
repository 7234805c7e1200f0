// CUB's histograms and a plain read of device memory, for cub.py.
// The overloads that take plain arrays are the ones that every version of CUB has.
#define CCCL_IGNORE_DEPRECATED_API
#include <cstdint>
#include <cub/device/device_histogram.cuh>

// As in CUB, a call without scratch only sets *scratch_bytes. Each channel's counts follow the last one's.
template <typename Sample, typename Level, int CHANNELS>
int histogram(void *scratch, size_t *scratch_bytes, const void *samples, int pixels, unsigned *counts,
              int bins, Level top) {
    unsigned *histograms[CHANNELS];
    int levels[CHANNELS];
    Level lows[CHANNELS], tops[CHANNELS];
    for (int c = 0; c < CHANNELS; c++) {
        histograms[c] = counts + c * bins;
        levels[c] = bins + 1;
        lows[c] = 0;
        tops[c] = top;
    }
    return cub::DeviceHistogram::MultiHistogramEven<CHANNELS, CHANNELS>(
        scratch, *scratch_bytes, static_cast<const Sample *>(samples), histograms, levels, lows, tops, pixels);
}

#define EXPORT(name, Sample, Level, channels, top)                                                          \
    extern "C" int name(void *scratch, size_t *scratch_bytes, const void *samples, int pixels,              \
                        unsigned *counts, int bins) {                                                       \
        return histogram<Sample, Level, channels>(scratch, scratch_bytes, samples, pixels, counts, bins, top); \
    }

EXPORT(u8, uint8_t, int, 1, 256)
EXPORT(rgb8, uint8_t, int, 3, 256)
EXPORT(u16, uint16_t, int, 1, 65536)
EXPORT(f32, float, float, 1, 1.0f)

constexpr int THREADS = 256, LOADS = 4;

// Adds up the input's 32-bit words, each block into one of 1024 sums.
__global__ void add_up(const uint4 *__restrict__ input, unsigned *sums) {
    const uint4 *mine = input + size_t{blockIdx.x} * THREADS * LOADS + threadIdx.x;
    unsigned sum = 0;
    for (int k = 0; k < LOADS; k++) {
        const uint4 words = mine[k * THREADS];
        sum += words.x + words.y + words.z + words.w;
    }
    for (int lanes = 16; lanes > 0; lanes /= 2) sum += __shfl_down_sync(~0u, sum, lanes);
    if (threadIdx.x % 32 == 0) atomicAdd(sums + blockIdx.x % 1024, sum);
}

// `bytes` is a whole number of MiB.
extern "C" int plain_read(const uint4 *input, size_t bytes, unsigned *sums) {
    add_up<<<bytes / (sizeof(uint4) * THREADS * LOADS), THREADS>>>(input, sums);
    return cudaGetLastError();
}
