#include <ATen/Dispatch.h>
#include <ATen/core/Tensor.h>
#include <THC/THC.h>
#include <torch/library.h>

extern THCState* state;

template <class T>
__global__ void add_one(const T* in, T* out, int64_t size) {
  const int64_t i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < size) out[i] = in[i] + 1;
}

at::Tensor plus_two(at::Tensor in) {
  AT_CHECK(in.type().is_cuda(), "wants a CUDA tensor");
  at::Tensor out = in.clone();
  void* middle = THCudaMalloc(state, in.nbytes());
  const int64_t blocks = THCCeilDiv(in.numel(), int64_t(256));
  AT_DISPATCH_FLOATING_TYPES(in.type(), "plus_two", [&] {
    add_one<<<blocks, 256, 0, THCState_getCurrentStream(state)>>>(in.data<scalar_t>(), (scalar_t*)middle, in.numel());
    add_one<<<blocks, 256, 0, THCState_getCurrentStream(state)>>>((scalar_t*)middle, out.data<scalar_t>(), in.numel());
  });
  THCudaFree(state, middle);
  THCudaCheck(cudaGetLastError());
  return out;
}

// Both are 2 by 3, by rows. The result is a times b's transpose, plus the sums of a's rows in its first row.
at::Tensor products(at::Tensor a, at::Tensor b) {
  CHECK_EQ(a.size(1), 3);
  at::Tensor out = a.new_zeros({2, 2}), ones = a.new_ones({3});
  float *left = a.data<float>(), *right = b.data<float>(), *result = out.data<float>();
  if (a.is_cuda()) {
    THCudaBlas_Sgemm(state, 't', 'n', 2, 2, 3, 1, right, 3, left, 3, 0, result, 2);
    THCudaBlas_Sgemv(state, 't', 3, 2, 1, left, 3, ones.data<float>(), 1, 1, result, 1);
  } else {
    THFloatBlas_gemm('t', 'n', 2, 2, 3, 1, right, 3, left, 3, 0, result, 2);
    THFloatBlas_gemv('t', 3, 2, 1, left, 3, ones.data<float>(), 1, 1, result, 1);
  }
  return out;
}

TORCH_LIBRARY(old, library) { library.def("plus_two", plus_two).def("products", products); }
