#include "toolchain/compiler_variable.hpp"

#include <algorithm>

#include "util/text.hpp"

namespace warpmend {

CompilerVariable::CompilerVariable(const std::string& value) {
  const auto end = is_program(value) ? value.size() : std::min(value.find(" -"), value.size());
  name = trim(std::string_view(value).substr(0, end));
  options = value.substr(end);
}

std::optional<Path> compiler_named_by(std::string_view variable, const Environment& environment) {
  return find_program(CompilerVariable(environment.get(variable)).name, environment);
}

}  // namespace warpmend
