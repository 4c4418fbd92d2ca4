// Programs that need the simulated GPU, since a real one cannot be made small or old.
#pragma once

#include "streams.cuh"

CASE(memory_that_runs_out) {
  float* values = upload(ramp());
  launch(twice, n, values);
  require(allocate<char>(15 << 20) != nullptr);
  launch(twice, n, values);
}

void ask_for_kernel(const char* name) {
  void* function = nullptr;
  require(driver("cuModuleGetFunction", &function, nullptr, name) != 0);
  launch(twice, n, upload(ramp()));
}
CASE(kernel_that_nccl_does_without) { ask_for_kernel("nccl_for_a_newer_gpu"); }
CASE(kernel_that_the_gpu_lacks) { ask_for_kernel("own_for_a_newer_gpu"); }
