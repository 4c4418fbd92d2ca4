#include <cuda.h>
#include <nvToolsExt.h>
#include <texture_fetch_functions.h>
#include "check.h"

// cudaThreadSynchronize() in a comment stays, and so does disabled code.
#if 0
void old() { cudaThreadExit(); }
#endif
#define WAIT() cudaThreadSynchronize()

struct Cpu { int clockRate; };

__device__ double atomicAdd(double* address, double value) {
  unsigned long long old = *(unsigned long long*)address, assumed;
  do {
    assumed = old;
    old = atomicCAS((unsigned long long*)address, assumed, __double_as_longlong(value + __longlong_as_double(assumed)));
  } while (assumed != old);
  return __longlong_as_double(old);
}

__global__ void work(double* sum, float* out) {
  atomicAdd(sum, 0.5);
  out[0] = float2int(2.75f);
  out[1] = int2float(16777219);
  out[2] = saturate(7.0f);
  out[3] = int_as_float(0x40400000);
}

// Optimised, this would run on past its end.
template <class T> struct Gpu { int warm_up(); };
template <class T>
__attribute__((noinline)) int Gpu<T>::warm_up() {
  EXPECT(cudaFree(0) == cudaSuccess);
}

int main() {
  Gpu<int>().warm_up();
  cudaDeviceProp properties[1], *pointer = properties;
  EXPECT(cudaGetDeviceProperties(&properties[0], 0) == cudaSuccess);
  int clock = 0, memory_clock = 0;
  cudaDeviceGetAttribute(&clock, cudaDevAttrClockRate, 0);
  cudaDeviceGetAttribute(&memory_clock, cudaDevAttrMemoryClockRate, 0);
  Cpu cpu = {5};
  EXPECT(clock > 0 && properties[0].clockRate == clock && pointer->memoryClockRate == memory_clock && cpu.clockRate == 5);

  double* sum = managed<double>(1);
  float* out = managed<float>(4);
  EXPECT(cudaMemAdvise(out, 16, cudaMemAdviseSetPreferredLocation, cudaCpuDeviceId) == cudaSuccess);
  int preferred = 0;
  cudaMemRangeGetAttribute(&preferred, 4, cudaMemRangeAttributePreferredLocation, out, 16);
  EXPECT(preferred == cudaCpuDeviceId && cudaMemPrefetchAsync(sum, 8, 0, 0) == cudaSuccess);
  nvtxRangePushA("cudaThreadSynchronize");
  work<<<2, 64>>>(sum, out);
  nvtxRangePop();
  EXPECT(WAIT() == cudaSuccess);
  EXPECT(*sum == 64 && out[0] == 2 && out[1] == 16777220 && out[2] == 1 && out[3] == 3);

  cudaGraph_t graph;
  cudaGraphNode_t first, second;
  size_t edges = 0;
  cudaGraphCreate(&graph, 0);
  cudaGraphAddEmptyNode(&first, graph, 0, 0);
  cudaGraphAddEmptyNode(&second, graph, 0, 0);
  EXPECT(cudaGraphAddDependencies(graph, &first, &second, 1) == cudaSuccess);
  EXPECT(cudaGraphGetEdges(graph, 0, 0, &edges) == cudaSuccess && edges == 1);

  CUcontext context;
  unsigned flags = 0;
  EXPECT(cuCtxCreate(&context, CU_CTX_SCHED_YIELD, 0) == CUDA_SUCCESS);
  EXPECT(cuCtxGetFlags(&flags) == CUDA_SUCCESS && (flags & CU_CTX_SCHED_MASK) == CU_CTX_SCHED_YIELD);
}
