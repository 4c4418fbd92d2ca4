#pragma once

#include <optional>
#include <string>

#include "os/files.hpp"

namespace warpmend {

/// The value of a variable such as CUDACXX or CXX, in which options may follow the program.
struct CompilerVariable {
  std::string name;
  /// With the space before them.
  std::string options;

  explicit CompilerVariable(const std::string& value);
};

/// The program that such a variable names.
std::optional<Path> compiler_named_by(std::string_view variable, const Environment& environment);

}  // namespace warpmend
