#include "toolchain/toolchain_spec.hpp"

#include "support/fuzz.hpp"
#include "toolchain/driver.hpp"

namespace warpmend {

FUZZ_TARGET(toolchain_spec) {
  static const auto catalog = Catalog::load({}).value();
  if (const auto spec = ToolchainSpec::parse(input))
    require(ToolchainSpec::parse(spec->text()).value().text() == spec->text());
  if (const auto gpu = catalog.gpu_arch(input)) require(Arch::parse(gpu->sm()) == *gpu);
  parse_driver_probe(input);
}

}  // namespace warpmend
