// The real driver, and as much of cuda.h as the tracer needs: warpmend builds without a toolkit.
#pragma once

#include <atomic>
#include <cstddef>

#include "reach.hpp"

namespace warpmend::tracer {

using wire::Address;
using Status = int;
/// A context, stream, module, function, graph or node.
using Handle = void*;

inline constexpr Status success = 0;
inline constexpr Status invalid_value = 1;
inline constexpr Status out_of_memory = 2;
inline constexpr Status deinitialised = 4;
inline constexpr Status not_found = 500;
inline constexpr Status not_ready = 600;

inline constexpr unsigned non_blocking = 1;

inline constexpr Address legacy_stream = 1;
inline constexpr Address per_thread_stream = 2;

inline Address number_of(const void* pointer) { return reinterpret_cast<Address>(pointer); }
inline Handle handle_of(Address number) { return reinterpret_cast<Handle>(number); }

void* driver_symbol(const char* name);
/// The tracer's hook for a function of the driver, or that function itself.
void* hook_for(void* function);

/// Needs no constructor to have run: another library's may call CUDA before the tracer's would.
template <typename Signature>
class Entry;

template <typename... Parameters>
class Entry<Status(Parameters...)> {
 public:
  constexpr explicit Entry(const char* name) : name_(name) {}

  bool exists() const { return function() != nullptr; }
  Status operator()(Parameters... arguments) const { return exists() ? function()(arguments...) : not_found; }

 private:
  using Function = Status (*)(Parameters...);

  Function function() const {
    if (!found_) found_ = reinterpret_cast<Function>(driver_symbol(name_));
    return found_;
  }

  const char* name_;
  mutable std::atomic<Function> found_{};
};

using wire::Extent;

struct LaunchAttribute {
  int id;
  std::array<std::uint64_t, 8> value;
};

struct LaunchConfig {
  Extent grid;
  Extent block;
  unsigned shared_bytes;
  Handle stream;
  const LaunchAttribute* attributes;
  unsigned attribute_count;
};

struct KernelNode {
  Handle function;
  Extent grid;
  Extent block;
  unsigned shared_bytes;
  void** arguments;
  void** extra;
  /// From version 2 on.
  Handle kernel;
  Handle context;
};

/// One end of a CUDA_MEMCPY3D.
struct CopyEnd {
  std::size_t x, y, z, level;
  int memory_type;
  const void* host;
  Address device;
  Handle array;
  void* reserved;
  std::size_t pitch, height;
};

struct Copy3d {
  CopyEnd from, to;
  std::size_t width, height, depth;
};

struct Copy2d {
  struct End {
    std::size_t x, y;
    int memory_type;
    const void* host;
    Address device;
    Handle array;
    std::size_t pitch;
  };
  End from, to;
  std::size_t width, height;
};

struct MemsetNode {
  Address target;
  std::size_t pitch;
  unsigned value, element_size;
  std::size_t width, height;
};

struct AllocationNode {
  std::array<std::uint64_t, 11> pool;
  const void* access;
  std::size_t access_count, bytes;
  Address address;
};

namespace cu {

template <typename Signature>
using Function = const Entry<Signature>;

inline constinit Function<Status(Handle*)> current_context{"cuCtxGetCurrent"};
inline constinit Function<Status(Handle)> push_context{"cuCtxPushCurrent_v2"};
inline constinit Function<Status(Handle*)> pop_context{"cuCtxPopCurrent_v2"};
inline constinit Function<Status(Handle, unsigned long long*)> context_id{"cuCtxGetId"};
inline constinit Function<Status(int*)> current_device{"cuCtxGetDevice"};
inline constinit Function<Status(int, unsigned*, int*)> primary_context_state{"cuDevicePrimaryCtxGetState"};
inline constinit Function<Status(int*, int, int)> device_attribute{"cuDeviceGetAttribute"};
inline constinit Function<Status(Status, const char**)> error_name{"cuGetErrorName"};
inline constinit Function<Status(Status, const char**)> error_text{"cuGetErrorString"};

inline constinit Function<Status(Address*, std::size_t)> allocate{"cuMemAlloc_v2"};
inline constinit Function<Status(Address)> release{"cuMemFree_v2"};
inline constinit Function<Status(void*, std::size_t, unsigned)> register_host{"cuMemHostRegister_v2"};
inline constinit Function<Status(Address*, void*, unsigned)> device_pointer{"cuMemHostGetDevicePointer_v2"};
inline constinit Function<Status(void*, int, Address)> pointer_attribute{"cuPointerGetAttribute"};
inline constinit Function<Status(Address, unsigned short, std::size_t, Handle)> fill{"cuMemsetD16Async"};
inline constinit Function<Status(Address, const void*, std::size_t, Handle)> upload{"cuMemcpyHtoDAsync_v2"};

inline constinit Function<Status(Handle*, unsigned)> create_stream{"cuStreamCreate"};
inline constinit Function<Status(Handle)> synchronize{"cuStreamSynchronize"};
inline constinit Function<Status(Handle)> query{"cuStreamQuery"};
inline constinit Function<Status(Handle, int*)> is_capturing{"cuStreamIsCapturing"};
inline constinit Function<Status(Handle, unsigned*)> stream_flags{"cuStreamGetFlags"};
inline constinit Function<Status(Handle, int*, void*, Handle*, const Handle**, std::size_t*)> capture_info{
    "cuStreamGetCaptureInfo_v2"};
inline constinit Function<Status(Handle, int*, void*, Handle*, const Handle**, const void**, std::size_t*)>
    capture_info_with_data{"cuStreamGetCaptureInfo_v3"};
inline constinit Function<Status(Handle, Handle*)> green_context{"cuStreamGetGreenCtx"};
inline constinit Function<Status(int*)> exchange_capture_mode{"cuThreadExchangeStreamCaptureMode"};
inline constinit Function<Status(Handle, Address, std::uint32_t, unsigned)> wait_for_value{
    "cuStreamWaitValue32_v2"};

inline constinit Function<Status(Handle*, const void*)> load_module{"cuModuleLoadData"};
inline constinit Function<Status(Handle*, Handle, const char*)> module_function{"cuModuleGetFunction"};
inline constinit Function<Status(Address*, std::size_t*, Handle, const char*)> module_variable{
    "cuModuleGetGlobal_v2"};
inline constinit Function<Status(Address*, std::size_t*, Handle, const char*)> library_variable{
    "cuLibraryGetGlobal"};
inline constinit Function<Status(const char**, Handle)> function_name{"cuFuncGetName"};
inline constinit Function<Status(const char**, Handle)> kernel_name{"cuKernelGetName"};
inline constinit Function<Status(Handle, std::size_t, std::size_t*, std::size_t*)> function_parameter{
    "cuFuncGetParamInfo"};
inline constinit Function<Status(Handle, std::size_t, std::size_t*, std::size_t*)> kernel_parameter{
    "cuKernelGetParamInfo"};
inline constinit Function<Status(Handle, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,
                                 Handle, void**, void**)>
    launch{"cuLaunchKernel"};
inline constinit Function<Status(const LaunchConfig*, Handle, void**, void**)> launch_with_attributes{
    "cuLaunchKernelEx"};

inline constinit Function<Status(Handle, Handle*, std::size_t*)> graph_nodes{"cuGraphGetNodes"};
inline constinit Function<Status(Handle, Handle*, Handle*, std::size_t*)> graph_edges{"cuGraphGetEdges"};
inline constinit Function<Status(Handle, Handle*, Handle*, std::uint64_t*, std::size_t*)>
    graph_edges_with_data{"cuGraphGetEdges_v2"};
inline constinit Function<Status(Handle, int*)> node_type{"cuGraphNodeGetType"};
inline constinit Function<Status(Handle, KernelNode*)> kernel_node{"cuGraphKernelNodeGetParams_v2"};
inline constinit Function<Status(Handle, Copy3d*)> copy_node{"cuGraphMemcpyNodeGetParams"};
inline constinit Function<Status(Handle, MemsetNode*)> memset_node{"cuGraphMemsetNodeGetParams"};
inline constinit Function<Status(Handle, AllocationNode*)> allocation_node{"cuGraphMemAllocNodeGetParams"};
inline constinit Function<Status(Handle, Handle*)> child_graph{"cuGraphChildGraphNodeGetGraph"};
inline constinit Function<Status(Handle*, Handle, const Handle*, std::size_t, const KernelNode*)>
    add_kernel_node{"cuGraphAddKernelNode_v2"};
inline constinit Function<Status(Handle, const Handle*, const Handle*, std::size_t)> add_edges{
    "cuGraphAddDependencies"};
inline constinit Function<Status(Handle)> destroy_node{"cuGraphDestroyNode"};
inline constinit Function<Status(Handle, int, void*)> kernel_node_attribute{"cuGraphKernelNodeGetAttribute"};
inline constinit Function<Status(Handle*, unsigned)> create_graph{"cuGraphCreate"};
inline constinit Function<Status(Handle*, Handle)> clone_graph{"cuGraphClone"};
inline constinit Function<Status(Handle)> destroy_graph{"cuGraphDestroy"};
inline constinit Function<Status(Handle*, Handle, std::uint64_t)> instantiate{"cuGraphInstantiateWithFlags"};
inline constinit Function<Status(Handle, Handle, void*)> update_executable{"cuGraphExecUpdate_v2"};
inline constinit Function<Status(Handle, Handle, const KernelNode*)> set_kernel_node{
    "cuGraphExecKernelNodeSetParams_v2"};
inline constinit Function<Status(Handle, Handle)> launch_graph{"cuGraphLaunch"};
inline constinit Function<Status(Handle)> destroy_executable{"cuGraphExecDestroy"};

}  // namespace cu

/// While one stream is captured into a graph, the driver forbids allocating and waiting in any other.
class OutsideCapture {
 public:
  OutsideCapture() { cu::exchange_capture_mode(&mode_); }
  OutsideCapture(const OutsideCapture&) = delete;
  ~OutsideCapture() { cu::exchange_capture_mode(&mode_); }

 private:
  int mode_ = 2;  // CU_STREAM_CAPTURE_MODE_RELAXED
};

/// Work sent to such a stream does not run now.
bool is_captured(Handle stream);

}  // namespace warpmend::tracer
