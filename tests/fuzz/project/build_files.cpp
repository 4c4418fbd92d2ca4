#include "edit/include_text.hpp"
#include "edit/patch.hpp"
#include "project/arch_text.hpp"
#include "project/cmake/cmake_cache.hpp"
#include "project/flag_text.hpp"
#include "project/switches.hpp"
#include "support/fuzz.hpp"

namespace warpmend {

FUZZ_TARGET(build_files) {
  const std::string text(input);
  const auto retargeted =
      retarget_file(text, {.removed = {{35}, {60}}, .added = {{{80}}, {{80}, true}}, .from_indirect = true});
  require(unified_diff({{"/a", {text, retargeted}}}, "/").empty() == (retargeted == text));
  require(contains(add_include(text, "cstdio"), "#include <cstdio>"));
  set_standard(text, {17});
  replace_flag(text, {"-O2", {}});
  link_with_nvcc(text);
  reroot_toolkit_paths(text, {.toolkit = {.root = "/new"}});
  CMakeCache(text).value("A");
  std::vector<Switch> switches;
  for (const auto* name : {"Makefile", "CMakeLists.txt", "meson_options.txt", "setup.py"})
    find_switches(name, text, switches);
}

}  // namespace warpmend
