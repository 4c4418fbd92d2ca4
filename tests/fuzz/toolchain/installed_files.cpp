#include "support/fuzz.hpp"
#include "support/temp_tree.hpp"
#include "toolchain/active_toolchain.hpp"
#include "toolchain/installed_libraries.hpp"
#include "toolchain/pytorch.hpp"
#include "toolchain/system.hpp"

namespace warpmend {

/// The input is each of the files that a version is read from.
FUZZ_TARGET(installed_files) {
  static const TempTree root;
  for (const auto* name : {"include/cuda_runtime_api.h", "include/nccl.h", "lib/libnccl.so",
                           "torch/version.py", "etc/os-release", "proc/driver/nvidia/version"})
    root.add(name, input);
  Environment environment;
  for (const auto* name : {"PATH", "PYTHONPATH", "WARPMEND_SYSTEM_ROOT"}) environment.set(name, root.path());

  runtime_headers_version(root / "include");
  require(find_installed_libraries({{root.path()}}).size() == 1);
  if (const auto torch = find_pytorch(environment)) require(!torch->version.empty());
  // This starts a process, which would take nearly all of the time.
  if (input.size() % 41 == 0) require(!contains(describe_system(environment).name, "\n"));
}

}  // namespace warpmend
