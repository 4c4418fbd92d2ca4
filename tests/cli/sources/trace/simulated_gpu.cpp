// A libcuda that runs kernels on the processor, at once, and the scan kernel from its own source. Like a
// driver before 550, it does not tell a kernel's parameters.
#include <dlfcn.h>
#include <sched.h>

#include <chrono>
#include <csetjmp>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <string>
#include <utility>

#include "simulated_graphs.hpp"
#include "trace/scan_ending.hpp"

using namespace warpmend::wire;

namespace {

struct OneThread {
  unsigned thread() const { return 0; }
  unsigned threads() const { return 1; }
  bool all(bool holds) const { return holds; }
  void flush() const { __sync_synchronize(); }
  bool claim(Word& flag) const { return std::exchange(flag, 1) == 0; }
  std::uint64_t nanoseconds() const {
    sched_yield();
    return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
  }
};

std::map<void*, size_t> allocations;
int fault = 0;
sigjmp_buf after_fault;

}  // namespace

int run_kernel(const Function& function, unsigned threads, void** arguments) {
  if (function.run) {
    if (sigsetjmp(after_fault, 1) != 0) return fault = 700, 0;
    signal(SIGSEGV, [](int) { siglongjmp(after_fault, 1); });
    function.run(arguments, threads);
    signal(SIGSEGV, SIG_DFL);
    return 0;
  }
  const Job* elsewhere = *static_cast<Job**>(arguments[1]);
  const Job& job = elsewhere ? *elsewhere : *static_cast<Job*>(arguments[0]);
  for (unsigned thread = 0; thread < threads; ++thread) scan_thread(job, thread, threads);
  if (job.ends_step || job.sends_buffers) end_job(OneThread{}, job);
  return 0;
}

extern "C" {

int cuGetProcAddress_v2(const char* name, void** function, int, unsigned long, void*) {
  Dl_info place{};
  dladdr(&fault, &place);
  return *function = dlsym(dlopen(place.dli_fname, RTLD_NOW), name), 0;
}
int simulate_with(Function* function, const std::function<void(void**, unsigned)>* run,
                  const std::vector<size_t>* sizes) {
  return function->run = *run, function->parameter_sizes = *sizes, 0;
}

int cuInit(unsigned) { return getenv("NO_GPU") ? 100 : 0; }
int cuDeviceGetCount(int* count) { return *count = 1, 0; }
int cuDeviceGet(int* device, int) { return *device = 0, 0; }
int cuDeviceGetName(char* name, int, int) { return strcpy(name, "Simulated GPU"), 0; }
int cuDeviceGetAttribute(int* value, int attribute, int) {
  return *value = attribute == 75 ? 8 : attribute == 16, 0;
}
int cuCtxGetId(void*, unsigned long long* id) { return *id = 1, 0; }
int cuCtxGetCurrent(void** context) { return *context = &fault, 0; }
int cuCtxSynchronize() { return fault; }

int cuGetErrorName(int status, const char** name) {
  return *name = status == 700   ? "CUDA_ERROR_ILLEGAL_ADDRESS"
                 : status == 209 ? "CUDA_ERROR_NO_BINARY_FOR_GPU"
                 : status == 100 ? "CUDA_ERROR_NO_DEVICE"
                                 : "CUDA_ERROR_INVALID_VALUE",
         0;
}
int cuGetErrorString(int status, const char** text) { return cuGetErrorName(status, text); }

int cuMemAlloc_v2(void** at, size_t size) {
  size_t used = size;
  for (const auto& [start, bytes] : allocations) used += bytes;
  if (getenv("GPU_MEBIBYTES") && used > std::stoul(getenv("GPU_MEBIBYTES")) << 20U) return 2;
  *at = memset(aligned_alloc(512, (size + 511) / 512 * 512), 0, size);
  return allocations[*at] = size, 0;
}
int cuMemAllocManaged(void** at, size_t size, unsigned) { return cuMemAlloc_v2(at, size); }
int cuMemAllocAsync(void** at, size_t size, void*) { return cuMemAlloc_v2(at, size); }
int cuMemFree_v2(void* at) { return allocations.erase(at), free(at), 0; }
int cuMemFreeAsync(void* at, void*) { return cuMemFree_v2(at); }
int cuMemHostRegister_v2(void*, size_t, unsigned) { return 0; }
int cuMemHostGetDevicePointer_v2(void** device, void* host, unsigned) { return *device = host, 0; }
int cuMemcpy(void* to, const void* from, size_t size) { return memcpy(to, from, size), fault; }
int cuMemsetD8_v2(void* to, unsigned char value, size_t size) { return memset(to, value, size), fault; }
int cuMemsetD16Async(unsigned short* to, unsigned short value, size_t count, void*) {
  return std::fill_n(to, count, value), fault;
}
int cuMemcpyHtoDAsync_v2(void* to, const void* from, size_t size, void*) { return cuMemcpy(to, from, size); }
int cuMemcpyWithAttributesAsync(void* to, const void* from, size_t size, void*, void*) {
  return cuMemcpy(to, from, size);
}
int cuMemsetD8Async(void* to, unsigned char value, size_t size, void* stream) {
  if (!capture_of(stream)) return cuMemsetD8_v2(to, value, size);
  return capture_of(stream)->add(Node::fill)->target =
             {reinterpret_cast<Address>(to), size, value, 1, size, 1},
         0;
}

int cuModuleLoad(void** module, const char*) { return *module = new char, 0; }
int cuModuleLoadData(void** module, const void*) {
  return *module = new char, getenv("CUDA_DISABLE_PTX_JIT") ? 223 : 0;
}
int cuModuleGetFunction(Function** function, void*, const char* name) {
  if (strstr(name, "for_a_newer_gpu")) return 209;
  return *function = new Function{name, {}, {sizeof(Job), sizeof(Job*)}}, 0;
}
int cuLaunchKernel(Function* function, unsigned blocks, unsigned, unsigned, unsigned threads, unsigned,
                   unsigned, unsigned, void* stream, void** arguments, void**) {
  if (fault != 0) return fault;
  if (!function->run && getenv("REFUSE_SCANS")) return 400;
  if (auto* capture = capture_of(stream))
    return capture->add(Node::kernel)->set_launch({function, {blocks, 1, 1}, {threads, 1, 1}, 0, arguments}),
           0;
  return threads > 1024 ? 1 : run_kernel(*function, blocks * threads, arguments);
}
}
