// Three calibration tests for `orchestrate ncu-capture`. docs/ncu.md says how to build and run it.

#include <cuda_runtime.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <initializer_list>

namespace {

constexpr int kThreads = 256;
constexpr int kBlocksPerMultiprocessor = 16;
constexpr int kSweeps = 20;
constexpr unsigned kBins = 4096;
constexpr size_t kMebi = size_t{1} << 20;

void Check(cudaError_t status) {
  if (status == cudaSuccess) return;
  std::fprintf(stderr, "CUDA error: %s\n", cudaGetErrorString(status));
  std::exit(1);
}

template <typename T>
class DeviceArray {
 public:
  explicit DeviceArray(size_t count) {
    Check(cudaMalloc(&data_, count * sizeof(T)));
    Check(cudaMemset(data_, 0, count * sizeof(T)));
  }
  DeviceArray(const DeviceArray&) = delete;
  DeviceArray& operator=(const DeviceArray&) = delete;
  ~DeviceArray() { cudaFree(data_); }
  T* data() const { return data_; }

 private:
  T* data_ = nullptr;
};

__device__ size_t FirstIndex() { return size_t{blockIdx.x} * blockDim.x + threadIdx.x; }
__device__ size_t GridStride() { return size_t{gridDim.x} * blockDim.x; }

}  // namespace

// ncu-capture finds these three by their names.

__global__ void dram_triad(float* a, const float* b, const float* c, size_t count) {
  for (size_t i = FirstIndex(); i < count; i += GridStride()) a[i] = b[i] + 3.0f * c[i];
}

__global__ void l2_sweep_kernel(const float4* data, float* sums, size_t count, int sweeps) {
  float sum = 0;
  for (int sweep = 0; sweep < sweeps; ++sweep) {
    // __ldcg goes past L1, which would otherwise serve the small sizes.
    for (size_t i = FirstIndex(); i < count; i += GridStride()) {
      const float4 value = __ldcg(data + i);
      sum += value.x + value.y + value.z + value.w;
    }
  }
  sums[FirstIndex()] = sum;
}

__global__ void histogram_kernel(unsigned* bins, const unsigned* keys, size_t count) {
  for (size_t i = FirstIndex(); i < count; i += GridStride()) {
    const unsigned scattered = (keys[i] + static_cast<unsigned>(i)) * 2654435761u;
    atomicAdd(bins + (scattered >> 16) % kBins, 1u);
  }
}

namespace {

struct Row {
  const char* test;
  const char* mode;
  size_t bytes;
  size_t elements;
  int iters;
};

class Bench {
 public:
  Bench() {
    Check(cudaGetDeviceProperties(&gpu_, 0));
    std::printf("GPU: %s, L2 MB=%.1f\n", gpu_.name, L2Mebibytes());
    std::puts("test,mode,bytes,elements,blocks,threads,iters,stride,time_ms,eff_GBs,L2_bytes,L2_MB");
  }

  void DramTest() const {
    for (const size_t count : {4 * kMebi, 16 * kMebi, 64 * kMebi}) {
      const DeviceArray<float> a(count), b(count), c(count);
      Time({"dram_test", "triad", 3 * count * sizeof(float), count, 1},
           [&] { dram_triad<<<Blocks(), kThreads>>>(a.data(), b.data(), c.data(), count); });
    }
  }

  void L2Sweep() const {
    const DeviceArray<float> sums(size_t{kThreads} * Blocks());
    for (const int eighths : {1, 2, 4, 8, 16, 32}) {
      const size_t count = size_t{1} * gpu_.l2CacheSize * eighths / 8 / sizeof(float4);
      const DeviceArray<float4> data(count);
      Time({"l2_sweep", "read", kSweeps * count * sizeof(float4), 4 * count, kSweeps},
           [&] { l2_sweep_kernel<<<Blocks(), kThreads>>>(data.data(), sums.data(), count, kSweeps); });
    }
  }

  void Histogram() const {
    const DeviceArray<unsigned> bins(kBins);
    for (const size_t count : {4 * kMebi, 16 * kMebi, 64 * kMebi}) {
      const DeviceArray<unsigned> keys(count);
      Time({"histogram", "uniform", count * sizeof(unsigned), count, 1},
           [&] { histogram_kernel<<<Blocks(), kThreads>>>(bins.data(), keys.data(), count); });
    }
  }

 private:
  int Blocks() const { return gpu_.multiProcessorCount * kBlocksPerMultiprocessor; }
  double L2Mebibytes() const { return static_cast<double>(gpu_.l2CacheSize) / kMebi; }

  // The first launch warms up, and the second is timed.
  template <typename Launch>
  void Time(const Row& row, Launch launch) const {
    cudaEvent_t start, end;
    Check(cudaEventCreate(&start));
    Check(cudaEventCreate(&end));
    launch();
    Check(cudaEventRecord(start));
    launch();
    Check(cudaGetLastError());
    Check(cudaEventRecord(end));
    Check(cudaEventSynchronize(end));
    float milliseconds = 0;
    Check(cudaEventElapsedTime(&milliseconds, start, end));
    Check(cudaEventDestroy(start));
    Check(cudaEventDestroy(end));
    std::printf("%s,%s,%zu,%zu,%d,%d,%d,1,%.4f,%.3f,%d,%.1f\n", row.test, row.mode, row.bytes, row.elements,
                Blocks(), kThreads, row.iters, milliseconds, row.bytes / (milliseconds * 1e6),
                gpu_.l2CacheSize, L2Mebibytes());
    std::fflush(stdout);
  }

  cudaDeviceProp gpu_{};
};

}  // namespace

int main(int argc, char** argv) {
  const char* test = argc > 1 ? argv[1] : "all";
  const auto wants = [&](const char* name) { return !std::strcmp(test, name) || !std::strcmp(test, "all"); };
  if (argc > 2 || !(wants("dram_test") || wants("l2_sweep") || wants("histogram"))) {
    std::fprintf(stderr, "usage: %s [all|dram_test|l2_sweep|histogram]\n", argv[0]);
    return 2;
  }
  const Bench bench;
  if (wants("dram_test")) bench.DramTest();
  if (wants("l2_sweep")) bench.L2Sweep();
  if (wants("histogram")) bench.Histogram();
  return 0;
}
