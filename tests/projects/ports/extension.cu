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

TORCH_LIBRARY(old, library) { library.def("plus_two", plus_two); }
