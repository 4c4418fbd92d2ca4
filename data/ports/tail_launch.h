// From CUDA 12 on, a kernel cannot wait for the kernels that it has launched. What it would have done after
// the wait runs in a tail launch, which starts once they have all ended.
#pragma once

#ifdef __CUDACC__
template <class Work>
__global__ void run_in_tail_launch(Work work) {
  work();
}

template <class Work>
__device__ void after_child_kernels(Work work) {
#if CUDART_VERSION >= 12000
  run_in_tail_launch<<<1, 1, 0, cudaStreamTailLaunch>>>(work);
#else
  cudaDeviceSynchronize();
  work();
#endif
}
#endif
