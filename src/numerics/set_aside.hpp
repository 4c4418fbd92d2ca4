#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "catalog/finding.hpp"

namespace warpmend {

/// What was not compared for one reason. Reports say "Set aside 3 lines of the reference that match
/// --ignore".
struct SetAside {
  std::string noun;
  std::string reason;
  std::uint64_t count = 0;
  /// The first few.
  std::vector<Evidence> examples;

  void add(std::string_view text, std::uint64_t line = 0);
};

/// The entry for that reason, which is added if it is new. Valid until `all` changes.
SetAside& set_aside(std::vector<SetAside>& all, std::string_view noun, std::string_view reason);

}  // namespace warpmend
