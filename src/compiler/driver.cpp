#include "compiler/driver.hpp"

#include <algorithm>

#include "util/enums.hpp"
#include "util/lists.hpp"

namespace warpmend {

const CompilerDriver& CompilerDriver::of(CompilerKind kind) {
  switch (kind) {
    case CompilerKind::nvcc: return nvcc_driver();
    case CompilerKind::clang: return clang_driver();
    case CompilerKind::nvhpc: return nvhpc_driver();
    case CompilerKind::gcc: return gcc_driver();
  }
  unreachable();
}

const CompilerDriver& CompilerDriver::of(HostFamily family) {
  if (family == HostFamily::clang) return clang_driver();
  return family == HostFamily::nvhpc ? nvhpc_driver() : gcc_driver();
}

const CompilerDriver& CompilerDriver::of(const Path& program) {
  const auto name = program.filename().string();
  if (name == "nvcc") return nvcc_driver();
  if (contains(name, "clang")) return clang_driver();
  return has(Strings{"nvc", "nvc++", "nvfortran", "pgcc", "pgc++", "pgfortran"}, name) ? nvhpc_driver()
                                                                                       : gcc_driver();
}

Strings CompilerDriver::response_files(const CompilerOption& option) const {
  return option.name.empty() && option.value.starts_with('@') ? Strings{option.value.substr(1)} : Strings();
}

DeviceTargets CompilerDriver::targets(const CompilerLine& line, const TargetDefaults& defaults) const {
  DeviceTargets targets;
  read_targets(line, defaults, targets);
  if (targets.code.empty() && defaults.default_arch.number != 0) {
    targets.is_default = true;
    targets.add_with_ptx(defaults.default_arch);
  }
  std::ranges::sort(targets.code);
  std::ranges::sort(targets.compiled_for);
  return targets;
}

std::optional<Strings> CompilerDriver::from_nvcc(const Strings& option, bool /*compiles_cuda*/) const {
  if (const auto passed = CompilerLine(option, CompilerKind::nvcc).last("-Xcompiler"); !passed.empty())
    return split(passed, ", ");
  return is_for_nvcc_only(option.front()) ? std::nullopt : std::optional(option);
}

void CompilerDriver::set_targets(CompilerLine& line, const std::vector<DeviceCode>& code) const {
  line.remove_with(trait::names_targets);
  line.add(target_flags(code));
}

void CompilerDriver::set_toolkit(CompilerLine& line, const ToolkitPlace& toolkit) const {
  line.remove({"--cuda-path"});
  line.add(toolkit_flags(toolkit));
}

void CompilerDriver::set_host(CompilerLine& line, const Path& cxx) const {
  line.remove({"-ccbin"});
  line.add(host_flags(cxx));
}

void CompilerDriver::stop_after(CompilerLine& line, Stage /*stage*/) const {
  if (line.links()) line.add({"-c"});
}

std::vector<Strings> flag_groups(const Strings& flags) {
  std::vector<Strings> groups;
  for (const auto& option : CompilerLine(flags, CompilerKind::nvcc).options()) {
    if (groups.empty() || !option.name.empty()) groups.emplace_back();
    append(groups.back(), option.words);
  }
  return groups;
}

}  // namespace warpmend
