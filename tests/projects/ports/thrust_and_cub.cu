#include <cub/block/block_reduce.cuh>
#include <thrust/functional.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/system/cuda/experimental/pinned_allocator.h>
#include <thrust/tuple.h>
#include <math.h>
#include <vector>
#include "check.h"

struct Twice : thrust::unary_function<unsigned char, unsigned char> {
  __host__ __device__ result_type operator()(unsigned char value) const { return 2 * value; }
};

__global__ void work(float* out) {
  typedef cub::BlockReduce<float, 8, cub::BLOCK_REDUCE_WARP_REDUCTIONS, 4> Reduce;
  __shared__ Reduce::TempStorage storage;
  const float sum = Reduce(storage).Reduce(float(cub::LaneId()), cub::Sum());
  if (threadIdx.x + threadIdx.y > 0) return;
  out[0] = sum;
  out[1] = cub::Max()(NAN, 1.0f);
  out[2] = cub::Min()(NAN, 1.0f);
  out[3] = CUB_MAX(1.0f, NAN);
  out[4] = cub::FpLimits<float>::Lowest();
}

int main() {
  float* out = managed<float>(5);
  work<<<1, dim3(8, 4)>>>(out);
  finish();
  EXPECT(out[0] == 496 && isnan(out[1]) && isnan(out[2]) && out[3] == 1 && out[4] < -1e38f);

  std::vector<unsigned char, thrust::cuda::experimental::pinned_allocator<unsigned char> > bytes(2, 100);
  cub::TransformInputIterator<int, Twice, unsigned char*> doubled(bytes.data(), Twice());
  auto total = *doubled;
  total += doubled[1];
  auto widened = thrust::identity<int>()(bytes[0]);
  widened *= 3;
  EXPECT(total == 400 && widened == 300 && thrust::make_tuple(1, 2).get<1>() == 2);
}
