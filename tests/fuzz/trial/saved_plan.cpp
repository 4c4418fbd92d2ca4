#include "commands/validate/build_failure.hpp"
#include "support/fuzz.hpp"
#include "trial/saved_forms.hpp"

namespace warpmend {

FUZZ_TARGET(saved_plan) {
  if (const auto plan = unpack_plan(input)) require(unpack_plan(pack(*plan)).has_value());
  if (const auto overrides = unpack_override(input)) require(unpack_override(pack(*overrides)) == *overrides);
  require(stage_in_log(input).size() <= 10);
}

}  // namespace warpmend
