#include "check.h"

__global__ void slow_fill(int* values, int value) {
  for (const long long start = clock64(); clock64() - start < 1000000;) {}
  values[threadIdx.x] = value;
}

__global__ void sum_of_children(int* values, int* sum) {
  if (threadIdx.x == 0) {
    int total = 100;
    slow_fill<<<1, 32>>>(values, 2);
    cudaDeviceSynchronize();  // to check
    for (int i = 0; i < 32; ++i) total += values[i];
    *sum = total;
  }
}

__global__ void only_waits(int* values) {
  slow_fill<<<1, 32>>>(values, 5);
  cudaDeviceSynchronize();
}

int main() {
  int *values = managed<int>(32), *sum = managed<int>(1);
  sum_of_children<<<1, 32>>>(values, sum);
  only_waits<<<1, 1>>>(values);
  cudaDeviceSynchronize();
  finish();
  EXPECT(*sum == 164 && values[31] == 5);
}
