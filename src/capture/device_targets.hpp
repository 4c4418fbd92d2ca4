#pragma once

#include <string>
#include <vector>

#include "compiler/compiler_line.hpp"
#include "toolchain/toolkit.hpp"

namespace warpmend {

/// What a compile is asked to generate for the GPU.
struct DeviceTargets {
  std::vector<DeviceCode> code;
  /// The virtual architectures that the source is compiled for, ascending.
  Archs compiled_for;
  /// Nothing usable is named, so the toolkit's default applies.
  bool is_default = false;
  /// Something is named that is no list of architectures: native, all, or a malformed name.
  bool is_indirect = false;
};

/// `local_gpus` are what -arch=native would find.
DeviceTargets device_targets(const CompilerLine& line, const Toolkit& toolkit, const Archs& local_gpus);

/// "sm_80, sm_86 and compute_86"
std::string code_in_words(const std::vector<DeviceCode>& code);
/// sm_86 for machine code, compute_86 for PTX.
std::string target_name(const DeviceCode& code);

/// One -gencode option for each piece of `code`.
Strings gencode_flags(const std::vector<DeviceCode>& code);
/// The shortest nvcc options that generate `code`.
Strings nvcc_target_flags(const std::vector<DeviceCode>& code);

}  // namespace warpmend
