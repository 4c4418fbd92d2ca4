#include "commands/toolchain/toolchain_report.hpp"

#include "cli/toolchain_json.hpp"
#include "util/format.hpp"
#include "util/lists.hpp"

namespace warpmend {
namespace {

std::string limits_of(const Toolkit& toolkit) {
  Strings limits;
  if (!toolkit.archs.empty())
    limits.push_back(format("{} to {}", toolkit.archs.front().sm(), toolkit.archs.back().digits()));
  if (toolkit.max_gcc) limits.push_back(format("GCC <= {}", *toolkit.max_gcc));
  return join(limits, ", ");
}

}  // namespace

std::string toolchains_screen(const Toolchains& toolchains, Style style) {
  std::vector<Strings> rows{{"Toolchain", "Version", "Supports", "Found by", "Compiler"}};
  for (const auto& toolkit : toolchains.toolkits) {
    rows.push_back(
        {spec_of(toolkit), toolkit.version.text(), limits_of(toolkit), toolkit.origin, toolkit.nvcc});
  }
  for (const auto& host : toolchains.host_compilers) {
    rows.push_back({spec_of(host), host.version.text(), "", host.origin, host.cxx});
  }
  Screen screen(style);
  if (rows.size() > 1) screen.table(rows);
  if (toolchains.toolkits.empty()) {
    screen.label("Note").prose(
        "No CUDA toolkit was found. Name its folder in WARPMEND_TOOLCHAINS, or get one:");
    screen.verbatim("warpmend toolchain install cuda@12.9");
  }
  return screen.text();
}

}  // namespace warpmend
