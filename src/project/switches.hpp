#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "os/files.hpp"
#include "util/text.hpp"

namespace warpmend {

/// One of a project's own settings: a CMake or Meson option, a Make variable, an environment variable it
/// reads.
struct Switch {
  std::string name;
  /// Its default, as written.
  std::string value;
  std::string description;
  /// The values that the project declares for it or compares it with.
  Strings choices;
  /// The lines that it turns on or off, in lower case.
  std::string guarded_text;

  /// The values worth trying when it is now `current`.
  Strings alternatives_to(std::string_view current) const;
};

/// Adds the switches that one build file declares or tests. Its name tells the language.
void find_switches(const Path& file, std::string_view text, std::vector<Switch>& switches);

/// ON, 1, true, yes, enabled.
bool means_on(std::string_view value);

}  // namespace warpmend
