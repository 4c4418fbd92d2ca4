// Programs that need more of a GPU than the simulated one has.
#pragma once

#include <cuda.h>

#include <thread>

#include "streams.cuh"

CASE(in_a_thread) {
  launch(twice, n, upload(ramp()));
  std::thread([] {
    float* values = upload(ramp(12));
    cudaDeviceSynchronize();
    launch_in(cudaStreamPerThread, root_in_place, n, values);
  }).join();
}

CASE(many_threads) {
  std::vector<std::thread> threads;
  for (int i = 0; i < 4; ++i) {
    threads.emplace_back([] {
      float* values = upload(ramp());
      cudaDeviceSynchronize();
      for (int round = 0; round < 3000; ++round) launch_in(cudaStreamPerThread, root_in_place, n, values);
    });
  }
  for (auto& thread : threads) thread.join();
}

CASE(in_a_built_graph) {
  float* good = upload(ramp());
  float* bad = upload(ramp(42));
  cudaGraph_t graph;
  cudaGraphNode_t child, node;
  cudaGraphCreate(&graph, 0);
  const auto stream = new_stream();
  cudaGraphAddChildGraphNode(&child, graph, nullptr, 0,
                             capture(stream, [&] { launch_in(stream, twice, n, good); }));
  void* arguments[] = {&good};
  const cudaKernelNodeParams parameters{
      reinterpret_cast<void*>(root_in_place), dim3(n / 256), dim3(256), 0, arguments, nullptr};
  cudaGraphAddKernelNode(&node, graph, &child, 1, &parameters);
  const auto executable = instantiate(graph);
  cudaGraphLaunch(executable, stream);
  arguments[0] = &bad;
  require(cudaGraphExecKernelNodeSetParams(executable, node, &parameters) == cudaSuccess);
  cudaGraphLaunch(executable, stream);
}

CASE(in_a_graphs_own_memory) {
  const auto stream = new_stream();
  float* in = upload(ramp(43));
  const auto executable = instantiate(capture(stream, [&] {
    float* scratch = nullptr;
    cudaMallocAsync(&scratch, n * sizeof(float), stream);
    launch_in(stream, root<float>, n, in, scratch);
    launch_in(stream, add_one, n, scratch, in);
    cudaFreeAsync(scratch, stream);
  }));
  cudaGraphLaunch(executable, stream);
  cudaStreamSynchronize(stream);
  cudaGraphExecDestroy(executable);
}

CASE(across_mappings) {
  cudaFree(nullptr);
  CUmemAllocationProp properties{CU_MEM_ALLOCATION_TYPE_PINNED, {}, {CU_MEM_LOCATION_TYPE_DEVICE, 0}};
  size_t size = 0;
  CUdeviceptr start = 0;
  cuMemGetAllocationGranularity(&size, &properties, CU_MEM_ALLOC_GRANULARITY_MINIMUM);
  cuMemAddressReserve(&start, 4 * size, 0, 0, 0);
  for (size_t offset = 0; offset < 2 * size; offset += size) {
    CUmemGenericAllocationHandle handle;
    const CUmemAccessDesc access{properties.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
    cuMemCreate(&handle, size, &properties, 0);
    cuMemMap(start + offset, size, 0, handle, 0);
    cuMemSetAccess(start + offset, size, &access, 1);
  }
  launch(root<float>, n, upload(ramp(3000)), reinterpret_cast<float*>(start + size) - 1000);
  cudaDeviceSynchronize();
  cuMemUnmap(start, size);
}

CASE(through_the_driver) {
  constexpr char ptx[] = R"(.version 7.0
.target sm_50
.address_size 64
.entry packed(.param .u32 index, .param .u64 out) {
  .reg .b32 i; .reg .b64 p, offset; .reg .f32 x;
  ld.param.u32 i, [index]; ld.param.u64 p, [out];
  mul.wide.u32 offset, i, 4; add.s64 p, p, offset;
  cvt.rn.f32.u32 x, i; neg.f32 x, x; sqrt.rn.f32 x, x;
  st.global.f32 [p], x;
  ret;
})";
  CUcontext context;
  CUmodule module;
  CUfunction function;
  struct {
    unsigned index;
    CUdeviceptr out;
  } arguments{66, 0};
  size_t size = sizeof arguments;
  void* extra[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, &arguments, CU_LAUNCH_PARAM_BUFFER_SIZE, &size,
                   CU_LAUNCH_PARAM_END};
  cuInit(0);
  cuDevicePrimaryCtxRetain(&context, 0);
  cuCtxSetCurrent(context);
  cuModuleLoadData(&module, std::vector<char>(ptx, ptx + sizeof ptx).data());
  cuModuleGetFunction(&function, module, "packed");
  cuMemAlloc(&arguments.out, 4096);
  cuLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, nullptr, nullptr, extra);
}

__device__ float table[n];
__global__ void fill_table(const float* in) { table[THREAD] = sqrtf(in[THREAD]); }
CASE(in_a_variable) { launch(fill_table, n, upload(ramp(88))); }

CASE(after_a_reset) {
  launch(twice, n, upload(ramp()));
  cudaDeviceReset();
  launch(root_in_place, n, upload(ramp(19)));
}

CASE(at_the_end_of_a_large_buffer) {
  constexpr int count = 200 << 20;
  float* values = allocate<float>(count);
  launch(fill, count, values, 4.0F);
  launch(fill, 1, values + count - 3, -4.0F);
  launch(root<float>, count, values, allocate<float>(count));
}

#ifdef __CUDACC_RDC__
__global__ void parent(float* values) { root_in_place<<<n / 256, 256>>>(values); }
CASE(in_a_nested_launch) { launch(parent, 1, upload(ramp(500))); }
#endif

__global__ void gate(volatile int* state) {
  for (const auto start = nanoseconds(); *state == 0;) {
    if (nanoseconds() - start > 5'000'000'000) *state = -1;
  }
}
// As benchmarks do to time a batch. The gate gives up if a launch waits for the GPU.
CASE(launches_behind_a_gate) {
  int* state = nullptr;
  cudaHostAlloc(&state, sizeof *state, cudaHostAllocMapped);
  float* values = upload(ramp());
  launch(lower, 256, values, 0.0F);
  cudaDeviceSynchronize();
  *state = 0;
  launch(gate, 1, state);
  for (int round = 0; round < 300; ++round) launch(lower, 256, values, static_cast<float>(round));
  require(*static_cast<volatile int*>(state) == 0);
  *state = 1;
  require(download(values)[0] == 1 - 299 * 150);
}
