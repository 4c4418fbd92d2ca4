#include "compiler/driver.hpp"
#include "util/format.hpp"
#include "util/lists.hpp"

namespace warpmend {
namespace {

/// GCC writes PTX, for one of a few architectures, and the driver compiles it for the GPU at hand.
Strings gcc_offload(const Version& gcc, const Archs& targets) {
  if (targets.empty()) return {"-foffload=disable"};
  if (gcc < Version{12})
    return {"-foffload=nvptx-none=-lm", "-fcf-protection=none", "-fno-stack-protector", "-no-pie"};
  int isa = 53;
  for (const int known : {70, 75, 80}) {
    if (known <= targets.front().number) isa = known;
  }
  return {"-foffload=nvptx-none",  format("-foffload-options=-misa=sm_{}", isa),
          "-foffload-options=-lm", "-fcf-protection=none",
          "-fno-stack-protector",  "-no-pie"};
}

class GccDriver final : public CompilerDriver {
 public:
  CompilerKind kind() const override { return CompilerKind::gcc; }

  Strings target_flags(const std::vector<DeviceCode>& /*code*/) const override { return {}; }

  Strings offloading_flags(const Offloading& wanted) const override {
    Strings flags{wanted.is_openacc ? "-fopenacc" : "-fopenmp"};
    append(flags, gcc_offload(wanted.compiler, wanted.targets));
    return flags;
  }

 private:
  void read_targets(const CompilerLine& /*line*/, const TargetDefaults& /*defaults*/,
                    DeviceTargets& /*targets*/) const override {}
};

}  // namespace

const CompilerDriver& gcc_driver() {
  static const GccDriver driver;
  return driver;
}

}  // namespace warpmend
