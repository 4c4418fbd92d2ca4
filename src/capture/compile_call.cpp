#include "capture/compile_call.hpp"

#include <algorithm>

#include "util/lists.hpp"
#include "util/pattern.hpp"

namespace warpmend {

bool CompileCall::reads_cuda() const {
  const auto sources = line.sources();
  if (sources.empty()) return false;
  return line.last("-x").starts_with("cu") || line.has_any({"-cuda", "-acc"}) ||
         std::ranges::any_of(sources, [](const auto& name) {
           return name.ends_with(".cu") || name.ends_with(".ptx") || name.ends_with(".cuf");
         });
}

bool CompileCall::is_query() const {
  static const Pattern check(
      R"(CMakeFiles/(?:[\d.]+[\w-]*/|CMakeTmp|CMakeScratch)|cmTC_|__cmake_|conftest\.|meson-private|sanitycheck|^(?:-|/dev/null)$)");
  const auto inputs = line.values("");
  return inputs.empty() || line.has_any({"-dryrun", "--version"}) || check.found_in(folder.native() + "/") ||
         std::ranges::any_of(inputs, [](const auto& input) { return check.found_in(input); });
}

Paths CompileCall::source_paths() const {
  return mapped(line.sources(), [&](const std::string& source) { return absolute_from(folder, source); });
}

Path CompileCall::output() const {
  const auto sources = line.sources();
  if (line.has_any({"-o"})) return absolute_from(folder, line.last("-o"));
  if (line.links() || sources.empty()) return folder / "a.out";
  return absolute_from(folder / line.last("-odir"), Path(sources.front()).filename().replace_extension(".o"));
}

bool CompileCall::was_shown_in(std::string_view log) const {
  return std::ranges::any_of(split(messages, "\r\n"), [&](const std::string& each) {
    return trim(each).size() > 8 && contains(log, trim(each));
  });
}

}  // namespace warpmend
