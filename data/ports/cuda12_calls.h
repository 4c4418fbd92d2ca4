// Calls whose parameters changed in CUDA 13, in the form that they had before.
#pragma once

//: create_cuda_context
#include <cuda.h>

static inline CUresult create_cuda_context(CUcontext* context, unsigned flags, CUdevice device) {
#if CUDA_VERSION >= 13000
  return cuCtxCreate(context, 0, flags, device);
#else
  return cuCtxCreate(context, flags, device);
#endif
}

//: HAS_CUDA13_CALLS
#include <cuda_runtime_api.h>

#if defined(__cplusplus) && CUDART_VERSION >= 13000
#define HAS_CUDA13_CALLS
#endif

//: location_of_device
#ifdef HAS_CUDA13_CALLS
static inline cudaMemLocation location_of_device(int device) {
  cudaMemLocation location = {cudaMemLocationTypeDevice, {device}};
  if (device == cudaCpuDeviceId) location.type = cudaMemLocationTypeHost;
  return location;
}
#endif

//: cudaMemPrefetchAsync
#ifdef HAS_CUDA13_CALLS
static inline cudaError_t cudaMemPrefetchAsync(const void* memory, size_t bytes, int device,
                                               cudaStream_t stream = 0) {
  return cudaMemPrefetchAsync(memory, bytes, location_of_device(device), 0, stream);
}
#endif

//: cudaMemAdvise
#ifdef HAS_CUDA13_CALLS
static inline cudaError_t cudaMemAdvise(const void* memory, size_t bytes, cudaMemoryAdvise advice,
                                        int device) {
  return cudaMemAdvise(memory, bytes, advice, location_of_device(device));
}
#endif

//: cudaGraphAddDependencies
#ifdef HAS_CUDA13_CALLS
static inline cudaError_t cudaGraphAddDependencies(cudaGraph_t graph, const cudaGraphNode_t* from,
                                                   const cudaGraphNode_t* to, size_t count) {
  return cudaGraphAddDependencies(graph, from, to, nullptr, count);
}
#endif

//: cudaGraphRemoveDependencies
#ifdef HAS_CUDA13_CALLS
static inline cudaError_t cudaGraphRemoveDependencies(cudaGraph_t graph, const cudaGraphNode_t* from,
                                                      const cudaGraphNode_t* to, size_t count) {
  return cudaGraphRemoveDependencies(graph, from, to, nullptr, count);
}
#endif

//: cudaGraphGetEdges
#ifdef HAS_CUDA13_CALLS
static inline cudaError_t cudaGraphGetEdges(cudaGraph_t graph, cudaGraphNode_t* from, cudaGraphNode_t* to,
                                            size_t* count) {
  return cudaGraphGetEdges(graph, from, to, nullptr, count);
}
#endif

//: cudaGraphNodeGetDependencies
#ifdef HAS_CUDA13_CALLS
static inline cudaError_t cudaGraphNodeGetDependencies(cudaGraphNode_t node, cudaGraphNode_t* nodes,
                                                       size_t* count) {
  return cudaGraphNodeGetDependencies(node, nodes, nullptr, count);
}
#endif

//: cudaGraphNodeGetDependentNodes
#ifdef HAS_CUDA13_CALLS
static inline cudaError_t cudaGraphNodeGetDependentNodes(cudaGraphNode_t node, cudaGraphNode_t* nodes,
                                                         size_t* count) {
  return cudaGraphNodeGetDependentNodes(node, nodes, nullptr, count);
}
#endif

//: cudaGraphAddNode
#ifdef HAS_CUDA13_CALLS
static inline cudaError_t cudaGraphAddNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                           const cudaGraphNode_t* after, size_t count,
                                           cudaGraphNodeParams* parameters) {
  return cudaGraphAddNode(node, graph, after, nullptr, count, parameters);
}
#endif
