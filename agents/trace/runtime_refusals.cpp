#include "runtime_refusals.hpp"

#include <dlfcn.h>
#include <link.h>

#include <cstdio>
#include <cstring>

#include "../old_glibc.h"
#include "tracer.hpp"

USE_OLD_VERSION(dlopen, dlopen);
USE_OLD_VERSION(dlsym, dlsym);

namespace warpmend::tracer {
namespace {

constinit std::atomic<int> newest_version;

/// The start of CUpti_CallbackData.
struct CallbackData {
  int at_exit;
  const char* function;
  const void* parameters;
  const int* status;
  const char* symbol;
};

void on_launch(void* /*context*/, int /*domain*/, unsigned /*id*/, const CallbackData* call) {
  constexpr int invalid_configuration = 9;
  Tracer* tracer = call->at_exit != 0 && *call->status == invalid_configuration ? Tracer::get() : nullptr;
  if (!tracer) return;
  tracer->report_error(call->function, invalid_configuration, call->symbol ? call->symbol : "",
                       "cudaErrorInvalidConfiguration", "invalid configuration argument");
}

bool subscribe(void* cupti) {
  constexpr int runtime_domain = 2;
  auto* start =
      reinterpret_cast<int (*)(void**, decltype(&on_launch), void*)>(dlsym(cupti, "cuptiSubscribe"));
  auto* enable =
      reinterpret_cast<int (*)(unsigned, void*, int, unsigned)>(dlsym(cupti, "cuptiEnableCallback"));
  void* subscriber = nullptr;
  if (!start || !enable || start(&subscriber, on_launch, nullptr) != 0) return false;
  // cudaLaunchKernel, cudaLaunchCooperativeKernel and cudaLaunchKernelExC, each in both variants.
  for (const unsigned id : {211U, 214U, 269U, 270U, 430U, 431U}) enable(1, subscriber, runtime_domain, id);
  return true;
}

}  // namespace

void note_runtime_version(int version) {
  if (version > newest_version) newest_version = version;
}

void watch_runtime_refusals(Tracer& tracer) {
  static constinit std::atomic<bool> tried;
  if (newest_version == 0 || newest_version >= 13000 || tried.exchange(true)) return;
  // It serves one subscriber, and a program that has loaded it may want to be that one. Under CUDA 11
  // its name differs with each release.
  const bool is_taken =
      dl_iterate_phdr([](dl_phdr_info* library, std::size_t,
                         void*) { return strstr(library->dlpi_name, "libcupti.so") ? 1 : 0; },
                      nullptr) != 0;
  for (int i = 0; !is_taken && i < wire::most_cupti_links; ++i) {
    std::array<char, 64> name{};
    snprintf(name.data(), name.size(), "%s%d", wire::cupti_link, i);
    if (void* cupti = dlopen(name.data(), RTLD_LAZY); cupti != nullptr && subscribe(cupti)) return;
  }
  tracer.link.report_gap(wire::refused_launches_gap);
}

}  // namespace warpmend::tracer
