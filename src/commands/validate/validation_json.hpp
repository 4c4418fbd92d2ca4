#pragma once

#include <algorithm>

#include "commands/validate/validation.hpp"
#include "util/format.hpp"
#include "util/json.hpp"

// What build.json and the report share. Readers throw Malformed or a JSON exception.
#include "util/enums.hpp"

namespace warpmend {

/// Of an enum whose last value is `last`.
template <typename Enum>
Enum enum_from_id(const std::string& id, Enum last) {
  if (const auto value = enum_with_id(id, last)) return *value;
  throw Malformed(format("\"{}\" is no known value", shortened(id, 40)));
}

/// Adds `status`, `reason` and, for a skip, `skipped_as`.
void add_outcome(Json& json, const TestOutcome& outcome);
TestOutcome outcome_in(const Json& json);
Json trials_json(const std::vector<VariantTrial>& trials);
std::vector<VariantTrial> trials_in(const Json& json);
Json toolchain_json(const ValidatedToolchain& toolchain);
ValidatedToolchain toolchain_in(const Json& json);

}  // namespace warpmend
