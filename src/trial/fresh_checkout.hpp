#pragma once

#include "project/project.hpp"

namespace warpmend {

/// How a fresh checkout differs from the project as it lies now.
struct FreshCheckout {
  /// What builds have left: all that came since the survey, what CMake's and Meson's folders hold, and
  /// compiled files that git does not track.
  Paths absent;
  /// Compiled files that are there, but must count as out of date.
  Paths outdated;
};

/// `build_text` is the build's line and files.
FreshCheckout fresh_checkout(const Project& project, const Paths& neighbours, const std::string& build_text);

/// What `text` names of the files and folders beside the project, above it and in the home folder.
Paths neighbours_named_in(std::string_view text, const Project& project);

}  // namespace warpmend
