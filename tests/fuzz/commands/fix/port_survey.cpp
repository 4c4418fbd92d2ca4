#include "commands/fix/propose/port_survey.hpp"

#include "support/fuzz.hpp"

namespace warpmend {

FUZZ_TARGET(port_survey) {
  static ApiTable apis;
  static const bool loaded = apis.load({}).has_value();
  require(loaded);
  for (const auto& item : removed_apis_in(input, "a.cu", apis, {13, 0}))
    require(item.place.starts_with("a.cu:"));
}

}  // namespace warpmend
