// What the programs that `trace` is tested on share. They build with nvcc, and with the host's compiler for
// the simulated GPU.
#pragma once

#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_runtime_api.h>

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <vector>

#ifdef __CUDACC__
template <typename... Parameters, typename... Arguments>
void launch_in(cudaStream_t stream, void (*kernel)(Parameters...), int threads, Arguments... arguments) {
  const int block = threads < 256 ? threads : 256;
  kernel<<<(threads + 255) / 256, block, 0, stream>>>(arguments...);
}
#define THREAD static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x)
/// More than the tracer has room for at once.
constexpr int many_replays = 6000;
#else
#include "runtime_on_cpu.hpp"
constexpr int many_replays = 20;
#endif

template <typename Kernel, typename... Arguments>
void launch(Kernel kernel, int threads, Arguments... arguments) {
  launch_in(nullptr, kernel, threads, arguments...);
}

constexpr int n = 4096;

template <typename T>
T* allocate(size_t count = n) {
  void* memory = nullptr;
  cudaMalloc(&memory, count * sizeof(T));
  return static_cast<T*>(memory);
}

template <typename T>
T* upload(const std::vector<T>& values, T* target = nullptr) {
  if (!target) target = allocate<T>(values.size());
  cudaMemcpy(target, values.data(), values.size() * sizeof(T), cudaMemcpyHostToDevice);
  return target;
}

template <typename T>
std::vector<T> download(const T* source, size_t count = n) {
  std::vector<T> values(count);
  cudaMemcpy(values.data(), source, count * sizeof(T), cudaMemcpyDeviceToHost);
  return values;
}

/// From 1 to 2, with `odd` at `index`.
template <typename T = float>
std::vector<T> ramp(int index = -1, float odd = -1, int count = n) {
  std::vector<T> values;
  for (int i = 0; i < count; ++i)
    values.push_back(T(i == index ? odd : 1 + static_cast<float>(i % 997) / 997));
  return values;
}

struct Case {
  const char* name;
  void (*run)();
};
inline std::vector<Case> cases;

#define CASE(name)                                                   \
  void name();                                                       \
  const bool name##_listed = (cases.push_back({#name, name}), true); \
  void name()

template <typename T>
__global__ void root(const T* in, T* out) {
  out[THREAD] = T(sqrtf(static_cast<float>(in[THREAD])));
}
__global__ void root_in_place(float* values) { values[THREAD] = sqrtf(values[THREAD]); }
__global__ void twice(float* values) { values[THREAD] *= 2; }
__global__ void fill(float* values, float value) { values[THREAD] = value; }
__global__ void fill_integers(int* values, int value) { values[THREAD] = value; }
