#pragma once

#include <optional>
#include <string>

#include "toolchain/toolchain_spec.hpp"
#include "toolchain/toolchains.hpp"

namespace warpmend {

/// The installed compilers that a written toolchain stands for.
struct ChosenToolchain {
  std::string name;
  std::optional<Toolkit> toolkit;
  HostCompiler host;
  /// The host compiler compiles the device code too, as Clang and NVHPC can.
  bool host_leads = false;

  /// "CUDA 12.4.131 with GCC 12.2.0"
  std::string title() const;
};

/// Of several that fit, the first that was found. A toolkit alone gets a host compiler that it accepts. The
/// error says what is absent and how to get it.
Result<ChosenToolchain> choose_toolchain(const ToolchainSpec& spec, const Toolchains& installed,
                                         const Catalog& catalog, const Environment& environment);

/// Changes when any program of the toolchain does, or a variable that steers them.
std::string fingerprint_of(const ChosenToolchain& toolchain, const Environment& environment);

}  // namespace warpmend
