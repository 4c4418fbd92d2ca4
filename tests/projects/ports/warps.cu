#include "check.h"

#define SUM_OF(value) for (int step = 16; step > 0; step /= 2) value += __shfl_xor(value, step)

__device__ double __shfl_up(double value, unsigned delta, int width = 32) {
  return __hiloint2double(__shfl_up(__double2hiint(value), delta, width), __shfl_up(__double2loint(value), delta, width));
}

__device__ float2 __shfl(float2 value, int lane) { return make_float2(__shfl(value.x, lane), __shfl(value.y, lane)); }

__device__ unsigned scan(unsigned value) {
  for (int step = 1; step < 32; step *= 2) {
    asm("{.reg .u32 r; .reg .pred p;"
        "shfl.up.b32 r|p, %1, %2, 0;"
        "@p add.u32 r, r, %1; mov.u32 %0, r;}" : "=r"(value) : "r"(value), "r"(step));
  }
  return value;
}

__global__ void work(int* out) {
  const int lane = threadIdx.x;
  out += 32 * 0 + lane;
  int sum = lane;
  SUM_OF(sum);
  out[0] = sum;
  // With a width, a rename alone would compile with every argument in the wrong place.
  out[32] = __shfl_down(lane, 1, 16);
  out[64] = scan(1);
  out[96] = __shfl_up(lane + 0.5, 1) + __shfl(make_float2(lane, 100 * lane), 3).y;
  if (lane < 20) {
    if (lane % 2)
      out[128] = __ballot(true);
    else
      out[128] = __all(lane % 2 == 0);
  }
  // The lanes that skip the branch wait here, so a full mask above would hang.
  __syncthreads();
  if (lane >= 8) return;
  out[160] = __ballot(lane > 3);
}

int main() {
  int* out = managed<int>(192);
  work<<<1, 32>>>(out);
  finish();
  for (int lane = 0; lane < 32; ++lane) {
    EXPECT(out[lane] == 496 && out[32 + lane] == (lane % 16 == 15 ? lane : lane + 1) && out[64 + lane] == lane + 1);
    EXPECT(out[96 + lane] == 300 + (lane > 0 ? lane - 1 : 0));
    EXPECT(out[128 + lane] == (lane >= 20 ? 0 : lane % 2 ? 0xaaaaa : 1) && out[160 + lane] == (lane < 8 ? 0xf0 : 0));
  }
}
