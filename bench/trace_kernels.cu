// Workloads for bench_trace.py: `trace_kernels KIND LAUNCHES` prints what it measured as JSON.
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <map>
#include <string>

__global__ void triad(float* out, const float* a, const float* b, float share) {
  const size_t i = blockIdx.x * size_t{blockDim.x} + threadIdx.x;
  out[i] = a[i] + share * b[i];
}

__global__ void scale(float4* values) {
  float4& v = values[blockIdx.x * size_t{blockDim.x} + threadIdx.x];
  v = {v.x * 0.5F, v.y * 0.5F, v.z * 0.5F, v.w * 0.5F};
}

__global__ void iterate(float* out, const float* in, int rounds) {
  const size_t i = blockIdx.x * size_t{blockDim.x} + threadIdx.x;
  float x = in[i];
  for (int round = 0; round < rounds; ++round) x = fmaf(x, -x, 0.25F);
  out[i] = x;
}

// Its reach depends on memory, so the whole allocation is scanned.
__global__ void touch_anywhere(float* values) { values[static_cast<int>(values[0])] *= 1; }

static long resident_kilobytes() {
  std::ifstream status("/proc/self/status");
  std::string word;
  while (status >> word && word != "VmRSS:") {
  }
  long size = 0;
  status >> size;
  return size;
}

int main(int, char** arguments) {
  const std::string kind = arguments[1];
  const int launches = atoi(arguments[2]);
  const std::map<std::string, size_t> counts{
      {"launch", 256},       {"changing-launch", 256},   {"arena", size_t{6} << 30},
      {"compute", 1 << 20},  {"short-compute", 1 << 23}, {"memory", 1 << 26},
      {"in-place", 1 << 26}, {"scan", 1 << 28},          {"copy", 1 << 28}};
  const size_t count = counts.at(kind);
  const unsigned blocks = count / 256;
  float* buffers[3]{};
  for (int i = 0; i < (kind == "arena" ? 1 : 3); ++i) {
    cudaMalloc(&buffers[i], count * sizeof(float));
    cudaMemset(buffers[i], 0x3c, count * sizeof(float));
  }
  float* a = buffers[0];
  float* b = buffers[1];
  float* c = buffers[2];
  const auto step = [&](int i) {
    if (kind == "launch" || kind == "memory") triad<<<blocks, 256>>>(i % 2 ? a : b, i % 2 ? b : a, c, 0.5F);
    if (kind == "changing-launch") triad<<<blocks, 256>>>(a, b, c, static_cast<float>(i));
    if (kind == "in-place") scale<<<blocks / 4, 256>>>(reinterpret_cast<float4*>(a));
    if (kind == "compute") iterate<<<blocks, 256>>>(a, b, 20000);
    if (kind == "short-compute") iterate<<<blocks, 256>>>(i % 2 ? a : b, i % 2 ? b : a, 500);
    // Next to nothing, so that all the time is the scan's.
    if (kind == "scan") touch_anywhere<<<1, 1>>>(buffers[i % 3]);
    if (kind == "arena") scale<<<1, 256>>>(reinterpret_cast<float4*>(a) + i % 2 * 256);
    if (kind == "copy") cudaMemcpyAsync(a, b, count * sizeof(float), cudaMemcpyDeviceToDevice);
  };
  for (int i = 0; i < 3; ++i) step(i);
  cudaDeviceSynchronize();

  long early_memory = 0;
  const auto start = std::chrono::steady_clock::now();
  for (int i = 0; i < launches; ++i) {
    step(i);
    if (i == launches / 10) early_memory = resident_kilobytes();
  }
  if (cudaDeviceSynchronize() != cudaSuccess) return 1;
  const std::chrono::duration<double> took = std::chrono::steady_clock::now() - start;
  size_t free = 0;
  size_t total = 0;
  cudaMemGetInfo(&free, &total);
  printf(R"({"seconds_each": %g, "bytes": %zu, "gpu_used": %zu, "host_growth_kb": %ld})"
         "\n",
         took.count() / launches, count * sizeof(float), total - free, resident_kilobytes() - early_memory);
}
