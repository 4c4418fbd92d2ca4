#include "check.h"

__device__ int count_of(bool flag) { return __popc(__ballot(flag)); }  // to check

__device__ unsigned votes(int flag) {
  unsigned all;
  asm volatile("{.reg .pred p; setp.ne.s32 p, %1, 0; vote.ballot.b32 %0, p;}" : "=r"(all) : "r"(flag));  // to check
  return all;
}

__global__ void work(int* out, int size) {
  for (int i = threadIdx.x; i < size; i += 32) out[i] = count_of(true) + votes(i < 2);
  __syncthreads();
}

__global__ void in_step(volatile float* shared) {
  shared[threadIdx.x] += shared[threadIdx.x + 16];  // to check
}

int main() {
  int* out = managed<int>(40);
  work<<<1, 32>>>(out, 40);
  finish();
  EXPECT(out[0] == 35 && out[31] == 35 && out[32] == 8 && out[39] == 8);
}
