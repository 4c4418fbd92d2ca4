// Runs the case that its argument names.
#include "sound.cuh"
#include "streams.cuh"
#include "survival.cuh"
#ifdef __CUDACC__
#include "gpu_only.cuh"
#else
#include "simulated_only.hpp"
#endif

/// Python calls it too.
extern "C" int run_case(const char* name) {
  for (const auto& each : cases) {
    if (strcmp(each.name, name) != 0) continue;
    each.run();
    return 0;
  }
  return 2;
}

int main(int count, char** arguments) { return count == 2 ? run_case(arguments[1]) : 2; }
