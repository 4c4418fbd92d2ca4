// Each program here is written for old tools, and exits with 0 if its numbers are right.
#pragma once
#include <stdio.h>
#include <stdlib.h>

#define EXPECT(condition) do { if (!(condition)) { printf("line %d: %s\n", __LINE__, #condition); exit(1); } } while (0)

#ifdef __CUDACC__
template <class T>
T* managed(int count) {
  T* memory = 0;
  EXPECT(cudaMallocManaged(&memory, count * sizeof(T)) == cudaSuccess);
  EXPECT(cudaMemset(memory, 0, count * sizeof(T)) == cudaSuccess && cudaDeviceSynchronize() == cudaSuccess);
  return memory;
}

inline void finish() { EXPECT(cudaGetLastError() == cudaSuccess && cudaDeviceSynchronize() == cudaSuccess); }
#endif
