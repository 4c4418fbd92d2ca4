#include "compiler/device_targets.hpp"

#include <algorithm>

#include "util/format.hpp"
#include "util/lists.hpp"

namespace warpmend {

void DeviceTargets::add_with_ptx(Arch arch) {
  add_unique(compiled_for, arch);
  add_unique(code, DeviceCode{arch});
  add_unique(code, DeviceCode{arch, true});
}

std::vector<DeviceCode> TargetEdit::code() const {
  auto all = kept;
  for (const auto& each : added) add_unique(all, each);
  std::ranges::sort(all);
  return all;
}

Archs archs_of(const std::vector<DeviceCode>& code) {
  Archs archs;
  for (const auto& each : code) add_unique(archs, each.arch);
  return archs;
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

}  // namespace warpmend
