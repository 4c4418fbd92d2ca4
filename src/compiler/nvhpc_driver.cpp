#include "compiler/driver.hpp"
#include "util/format.hpp"
#include "util/lists.hpp"

namespace warpmend {
namespace {

/// -gpu takes a list of many things, of which those that start with cc are targets.
Strings gpu_choices(const CompilerLine& line) { return split(join(line.values("-gpu"), ","), ","); }

Strings capabilities(const Archs& archs) {
  return mapped(archs, [](Arch arch) { return "cc" + arch.digits(); });
}

class NvhpcDriver final : public CompilerDriver {
 public:
  CompilerKind kind() const override { return CompilerKind::nvhpc; }

  Strings target_flags(const std::vector<DeviceCode>& code) const override {
    return {"-gpu=" + join(capabilities(archs_of(code)), ",")};
  }

  Strings offloading_flags(const Offloading& wanted) const override {
    Strings flags{
        format("{}={}", wanted.is_openacc ? "-acc" : "-mp", wanted.targets.empty() ? "multicore" : "gpu")};
    auto choices = capabilities(wanted.targets);
    if (wanted.toolkit) choices.push_back("cuda" + wanted.toolkit->version.release().text());
    if (!wanted.targets.empty()) flags.push_back("-gpu=" + join(choices, ","));
    return flags;
  }

  void set_targets(CompilerLine& line, const std::vector<DeviceCode>& code) const override {
    auto choices = capabilities(archs_of(code));
    for (const auto& choice : gpu_choices(line)) {
      if (!choice.starts_with("cc")) choices.push_back(choice);
    }
    line.remove({"-gpu"});
    line.add({"-gpu=" + join(choices, ",")});
  }

 private:
  void read_targets(const CompilerLine& line, const TargetDefaults& /*defaults*/,
                    DeviceTargets& targets) const override {
    for (const auto& choice : gpu_choices(line)) {
      if (!choice.starts_with("cc")) continue;
      if (const auto arch = Arch::parse(choice.substr(2)))
        targets.add_with_ptx(*arch);
      else
        targets.is_indirect = true;
    }
  }
};

}  // namespace

const CompilerDriver& nvhpc_driver() {
  static const NvhpcDriver driver;
  return driver;
}

}  // namespace warpmend
