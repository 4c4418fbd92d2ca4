// Names that CUB 3 removed, with the meaning that they had.
#pragma once

#include <cub/version.cuh>

#if CUB_VERSION >= 300000
//: CUB_MAX
// A NaN in the first place stays. cuda::maximum and cuda::minimum would drop it.
#define CUB_MAX(a, b) (((b) > (a)) ? (b) : (a))

//: CUB_MIN
#define CUB_MIN(a, b) (((b) < (a)) ? (b) : (a))

//: CUB2_OPERATOR
#define CUB2_OPERATOR(name, result) \
  namespace cub { \
  struct name { \
    template <class Left, class Right> \
    __host__ __device__ auto operator()(const Left& a, const Right& b) const { \
      return result; \
    } \
  }; \
  }

//: Sum
CUB2_OPERATOR(Sum, a + b)
//: Difference
CUB2_OPERATOR(Difference, a - b)
//: Division
CUB2_OPERATOR(Division, a / b)
//: Equality
CUB2_OPERATOR(Equality, a == b)
//: Inequality
CUB2_OPERATOR(Inequality, a != b)
//: Max
CUB2_OPERATOR(Max, CUB_MAX(a, b))
//: Min
CUB2_OPERATOR(Min, CUB_MIN(a, b))
//: LaneId WarpId

#ifdef __CUDACC__
namespace cub {
__device__ inline unsigned LaneId() {
  unsigned lane;
  asm("mov.u32 %0, %%laneid;" : "=r"(lane));
  return lane;
}

__device__ inline unsigned WarpId() {
  unsigned warp;
  asm("mov.u32 %0, %%warpid;" : "=r"(warp));
  return warp;
}
}  // namespace cub
#endif
//: FpLimits

#include <cuda/std/limits>

namespace cub {
template <class Number>
struct FpLimits {
  __host__ __device__ static Number Max() { return ::cuda::std::numeric_limits<Number>::max(); }
  __host__ __device__ static Number Lowest() { return ::cuda::std::numeric_limits<Number>::lowest(); }
};
}  // namespace cub
//: TransformInputIterator

#include <thrust/iterator/transform_iterator.h>

namespace cub {
// The value's type is kept, since it may be wider than what the function returns.
template <class Value, class Function, class Input, class Offset = ptrdiff_t>
using TransformInputIterator = ::thrust::transform_iterator<Function, Input, Value, Value>;
}  // namespace cub
//: CountingInputIterator

#include <thrust/iterator/counting_iterator.h>

namespace cub {
template <class Value, class Offset = ptrdiff_t>
using CountingInputIterator = ::thrust::counting_iterator<Value>;
}
//: ConstantInputIterator

#include <thrust/iterator/constant_iterator.h>

namespace cub {
template <class Value, class Offset = ptrdiff_t>
using ConstantInputIterator = ::thrust::constant_iterator<Value>;
}
//: DiscardOutputIterator

#include <thrust/iterator/discard_iterator.h>

namespace cub {
template <class Offset = ptrdiff_t>
using DiscardOutputIterator = ::thrust::discard_iterator<>;
}
//:
#endif
