#include "toolchain/toolchain_spec.hpp"

#include "support/fuzz.hpp"
#include "toolchain/driver.hpp"

void warpmend::fuzz_one(std::string_view input) {
  static const auto catalog = Catalog::load({}).value();
  if (const auto spec = ToolchainSpec::parse(input))
    require(ToolchainSpec::parse(spec->text()).value().text() == spec->text());
  if (const auto gpu = catalog.gpu_arch(input)) require(Arch::parse(gpu->sm()) == *gpu);
  parse_driver_probe(input);
}
