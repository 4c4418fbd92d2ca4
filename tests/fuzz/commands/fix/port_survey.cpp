#include "commands/fix/propose/port_survey.hpp"

#include "support/fuzz.hpp"

void warpmend::fuzz_one(std::string_view input) {
  static ApiTable apis;
  static const bool loaded = apis.load({}).has_value();
  require(loaded);
  for (const auto& item : removed_apis_in(input, "a.cu", apis, {13, 0}))
    require(item.place.starts_with("a.cu:"));
}
