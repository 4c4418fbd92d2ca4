// Names that Thrust has removed, with the meaning that they had.
#pragma once

#include <thrust/version.h>

//: unary_function binary_function
#if THRUST_VERSION >= 300000
namespace thrust {
template <class Argument, class Result>
struct unary_function {
  typedef Argument argument_type;
  typedef Result result_type;
};

template <class First, class Second, class Result>
struct binary_function {
  typedef First first_argument_type;
  typedef Second second_argument_type;
  typedef Result result_type;
};
}  // namespace thrust
#endif

//: identity
#if THRUST_VERSION >= 300000
namespace thrust {
// It converts to its type. cuda::std::identity does not, so that a sum of bytes could overflow.
template <class Value>
struct identity {
  typedef Value argument_type;
  typedef Value result_type;
  __host__ __device__ Value operator()(const Value& value) const { return value; }
};
}  // namespace thrust
#endif

//: pinned_allocator
#if THRUST_VERSION < 200000
#include <thrust/system/cuda/experimental/pinned_allocator.h>
#else
#include <cuda_runtime_api.h>
#include <thrust/system/cuda/execution_policy.h>

#include <new>

THRUST_NAMESPACE_BEGIN
namespace cuda_cub {
template <class Value>
struct pinned_allocator {
  typedef Value value_type;

  pinned_allocator() {}
  template <class Other>
  pinned_allocator(const pinned_allocator<Other>&) {}

  Value* allocate(size_t count) {
    void* memory = nullptr;
    if (cudaMallocHost(&memory, count * sizeof(Value)) != cudaSuccess) throw std::bad_alloc();
    return static_cast<Value*>(memory);
  }
  void deallocate(Value* memory, size_t) { cudaFreeHost(memory); }
  bool operator==(const pinned_allocator&) const { return true; }
  bool operator!=(const pinned_allocator&) const { return false; }
};
}  // namespace cuda_cub

namespace cuda {
namespace experimental {
using ::thrust::cuda_cub::pinned_allocator;
}
}  // namespace cuda

namespace system {
namespace cuda {
namespace experimental {
using ::thrust::cuda_cub::pinned_allocator;
}
}  // namespace cuda
}  // namespace system
THRUST_NAMESPACE_END
#endif
