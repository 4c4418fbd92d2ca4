#include "capture/device_targets.hpp"

#include <algorithm>

#include "util/format.hpp"
#include "util/lists.hpp"
#include "util/pattern.hpp"

namespace warpmend {
namespace {

/// Adds each sm_N, lto_N and compute_N that `list` names.
void add_code(DeviceTargets& targets, std::string_view list) {
  static const Pattern name(R"((sm|lto|compute)_(\w*))");
  for (const auto& match : name.find_all(list)) {
    const auto arch = Arch::parse(match[2]);
    if (arch) add_unique(targets.code, DeviceCode{*arch, match[1] == "compute"});
    targets.is_indirect = targets.is_indirect || !arch;
  }
}

void add_both(DeviceTargets& targets, Arch arch) {
  add_unique(targets.compiled_for, arch);
  add_unique(targets.code, DeviceCode{arch});
  add_unique(targets.code, DeviceCode{arch, true});
}

void add_arch_option(DeviceTargets& targets, const CompilerLine& line, const Toolkit& toolkit,
                     const Archs& local_gpus) {
  const auto value = line.last("-arch");
  if (const auto arch = Arch::parse(value)) {
    add_unique(targets.compiled_for, *arch);
    for (const auto& list : line.values("-code")) add_code(targets, list);
    if (line.has_any({"-code"})) return;
    if (!value.starts_with("compute_")) add_unique(targets.code, DeviceCode{*arch});
    add_unique(targets.code, DeviceCode{*arch, true});
    // Beside sm_90a or sm_100f, nvcc also compiles PTX for the plain architecture.
    add_unique(targets.compiled_for, arch->plain());
    add_unique(targets.code, DeviceCode{arch->plain(), true});
    return;
  }
  targets.is_indirect = true;
  for (const auto arch : value == "native" ? local_gpus : toolkit.archs) {
    if (value == "native" || value == "all" ||
        (value == "all-major" && (arch.number % 10 == 0 || arch == toolkit.archs.front()))) {
      add_unique(targets.compiled_for, arch);
      add_unique(targets.code, DeviceCode{arch});
    }
  }
  if (value.starts_with("all") && !targets.code.empty()) {
    add_unique(targets.code, DeviceCode{{targets.code.back().arch.number / 10 * 10}, true});
  }
}

}  // namespace

DeviceTargets device_targets(const CompilerLine& line, const Toolkit& toolkit, const Archs& local_gpus) {
  static const Pattern virtual_arch(R"(arch=\W*(compute_\w*))");
  DeviceTargets targets;
  for (const auto& value : line.values("-gencode")) {
    const auto match = virtual_arch.find(value);
    if (const auto arch = match ? Arch::parse((*match)[1]) : std::nullopt)
      add_unique(targets.compiled_for, *arch);
    add_code(targets, virtual_arch.replace(value, [](const Match&) { return ""; }));
  }
  for (const auto& name : split(join(line.values("--offload-arch"), ","), ",")) {
    if (const auto arch = Arch::parse(name)) add_both(targets, *arch);
  }
  if (line.has_any({"-arch"})) add_arch_option(targets, line, toolkit, local_gpus);
  if (targets.code.empty() && toolkit.default_arch.number != 0) {
    targets.is_default = true;
    add_both(targets, toolkit.default_arch);
  }
  std::ranges::sort(targets.code);
  std::ranges::sort(targets.compiled_for);
  return targets;
}

std::string target_name(const DeviceCode& code) { return code.is_ptx ? code.arch.compute() : code.arch.sm(); }

std::string code_in_words(const std::vector<DeviceCode>& code) {
  return list_in_words(mapped(code, target_name), 8);
}

Strings gencode_flags(const std::vector<DeviceCode>& code) {
  return mapped(code, [](const DeviceCode& each) {
    return format("-gencode=arch={},code={}", each.arch.compute(), target_name(each));
  });
}

Strings nvcc_target_flags(const std::vector<DeviceCode>& code) {
  const bool one_arch = !code.empty() && std::ranges::all_of(code, [&](const auto& each) {
    return each.arch == code.front().arch;
  });
  // -arch=sm_90a would also compile for plain compute_90, which lacks the very features that are wanted.
  if (one_arch && code.front().arch.suffix != 0)
    return {"-arch=" + code.front().arch.compute(), "-code=" + code.front().arch.sm()};
  return one_arch ? Strings{"-arch=" + code.front().arch.sm()} : gencode_flags(code);
}

}  // namespace warpmend
