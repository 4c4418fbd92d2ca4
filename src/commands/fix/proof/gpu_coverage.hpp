#pragma once

#include <optional>
#include <vector>

#include "capture/captured_build.hpp"
#include "commands/fix/search/machine_view.hpp"
#include "commands/fix/search/trials.hpp"

namespace warpmend {

/// A target GPU that a passing build has no code for.
struct Shortfall {
  Fault fault;
  /// A compile that leaves the GPU out; none when the build was up to date.
  std::optional<CompileCall> call;
  /// What the built files hold, when there is no such call to ask.
  std::vector<DeviceCode> code;
};

/// Checks, GPU by GPU, both what each compile asked for and what `built_files` really hold, and notes it in
/// `proof`. With `is_a_fix`, PTX in relocatable code does not count: it runs, but only once the driver has
/// compiled and linked it.
std::optional<Shortfall> check_gpu_coverage(const std::vector<const CompileCall*>& compiles,
                                            const Paths& built_files, const Workspace* workspace,
                                            bool is_a_fix, const MachineView& machine, Proof& proof);

}  // namespace warpmend
