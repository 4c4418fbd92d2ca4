#include "binary/verdict/requirements.hpp"
#include "cli/shared_options.hpp"
#include "diagnose/diagnosis.hpp"
#include "numerics/element_type.hpp"
#include "support/fuzz.hpp"

namespace warpmend {

FUZZ_TARGET(option_values) {
  static const auto catalog = Catalog::load({}).value();
  const std::string text(input);
  if (const auto time = parse_time("--timeout", text)) require(time->count() > 0);
  if (const auto driver = parse_driver(text)) require(driver->has_value() != text.empty());
  if (const auto requirements = parse_requirements({text}, catalog)) require(!requirements->empty());
  if (const auto arch = Arch::parse(text)) require(Arch::parse(arch->sm()) == arch);
  HostVersion::parse(text);
  ElementType::parse(text);
}

}  // namespace warpmend
