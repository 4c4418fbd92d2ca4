#include "driver.hpp"

#include <dlfcn.h>

#include "../old_glibc.h"

USE_OLD_VERSION(dlopen, dlopen);
USE_OLD_VERSION(dlsym, dlsym);
USE_OLD_VERSION(dladdr, dladdr);

namespace warpmend::tracer {

void* driver_symbol(const char* name) {
  static constinit std::atomic<void*> driver;
  if (!driver) driver = dlopen(wire::driver_link, RTLD_LAZY);
  return driver ? dlsym(driver, name) : nullptr;
}

// The driver has chosen the version and the kind of stream, and its exported name says which.
void* hook_for(void* function) {
  static constinit std::atomic<void*> tracer;
  Dl_info place{};
  if (!tracer && dladdr(&tracer, &place) != 0) tracer = dlopen(place.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
  if (!tracer || dladdr(function, &place) == 0 || place.dli_saddr != function) return function;
  void* own = dlsym(tracer, place.dli_sname);
  return own ? own : function;
}

bool is_captured(Handle stream) {
  int status = 0;
  // Asking about the legacy stream fails while another is captured, as would the program's own call.
  constexpr Status capture_implicit = 906;
  return cu::is_capturing(stream, &status) == capture_implicit || status != 0;
}

}  // namespace warpmend::tracer
