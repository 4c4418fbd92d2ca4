#include "toolchain/active_toolchain.hpp"

#include <algorithm>

#include "os/process.hpp"
#include "util/pattern.hpp"

namespace warpmend {
namespace {

std::string group_in(const Pattern& pattern, std::string_view text) {
  const auto match = pattern.find(text);
  return match ? std::string((*match)[1]) : "";
}

const Toolkit* toolkit_on_path(const Toolchains& toolchains, const Environment& environment) {
  // Those on PATH come first, in its order, but the first there may be one that does not run.
  const bool is_there = find_program("nvcc", environment) && toolchains.toolkits.front().origin == "PATH";
  return is_there ? toolchains.toolkits.data() : nullptr;
}

/// Which variables and flags choose the host compiler differs between releases, so nvcc is asked.
void ask_nvcc(ActiveToolchain& active, const Environment& environment) {
  static const Pattern search_path(R"(#\$ PATH=(.*))");
  static const Pattern preprocessor(R"(#\$ (.*?) -.* -E -x c\+\+)");
  static const Pattern absent(R"((?m)^(\S.*): No such file or directory)");
  const auto finished = run({.arguments = {active.toolkit.nvcc, "--dryrun", "-E", "-x", "cu", "/dev/null"},
                             .environment = environment});
  active.hangs = finished && finished->ending == Ending::timed_out;
  if (active.hangs) return;
  const auto steps = finished ? finished->output : "";
  auto inner = environment;
  if (const auto path = group_in(search_path, steps); !path.empty()) inner.set("PATH", path);
  inner.prepend("PATH", active.toolkit.nvcc.parent_path());

  active.host_command = replace_all(group_in(preprocessor, steps), "\"", "");
  if (active.host_command.empty()) active.host_command = group_in(absent, steps);
  if (active.host_command.empty()) active.host_command = "gcc";
  if (const auto program = find_program(active.host_command, inner)) {
    active.host = describe_host_compiler(*program, environment);
    if (active.host) active.host_headers = headers_of(*program, environment);
  }
  active.ptxas = real_path(find_program("ptxas", inner).value_or(Path()));
  if (!active.ptxas.empty()) active.ptxas_version = tool_version(active.ptxas, environment);
}

}  // namespace

HostHeaders headers_of(const Path& compiler, Environment environment) {
  static const Pattern listed(R"((?s)#include <\.\.\.> search starts here:\n(.*?)End of search list)");
  static const Pattern glibc_minor(R"(#define __GLIBC_MINOR__ (\d+))");
  for (const auto* name : {"CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH"}) environment.unset(name);
  environment.set("LC_ALL", "C");
  const auto finished =
      run({.arguments = {compiler, "-v", "-E", "-dM", "-include", "features.h", "-x", "c++", "/dev/null"},
           .environment = environment});
  if (!finished) return {};
  HostHeaders headers;
  for (const auto& line : split(group_in(listed, finished->output), "\n"))
    headers.folders.push_back(real_path(trim(line)));
  if (const auto minor = parse_int(group_in(glibc_minor, finished->output)))
    headers.glibc = Version{2, *minor};
  return headers;
}

std::optional<Version> tool_version(const Path& program, const Environment& environment) {
  static const Pattern version_line(R"(release [\d.]+, V([\d.]+))");
  return Version::parse(group_in(version_line, output_of({program, "--version"}, environment)));
}

std::optional<Version> runtime_headers_version(const Path& folder) {
  static const Pattern definition(R"(#define CUDART_VERSION\s+(\d+))");
  const auto number =
      parse_int(group_in(definition, read_start(folder / "cuda_runtime_api.h", mebibyte / 16)));
  return number ? std::optional(Version{*number / 1000, *number % 1000 / 10}) : std::nullopt;
}

std::optional<Version> runtime_library_version(const Path& folder) {
  // Longer names say more: libcudart.so.12.4.127 beside the link libcudart.so.12.
  std::optional<Version> best;
  for (const auto& file : glob_in(folder, "libcudart.so*")) {
    const auto version =
        Version::parse(replace_all(real_path(file).filename().native(), "libcudart.so.", ""));
    if (version && file.filename() == "libcudart.so") return version;
    if (version && (!best || version->size() > best->size())) best = version;
  }
  return best;
}

std::optional<ActiveToolchain> active_toolchain(const Toolchains& toolchains,
                                                const Environment& environment) {
  if (toolchains.toolkits.empty()) return std::nullopt;
  const auto* on_path = toolkit_on_path(toolchains, environment);
  const auto named = std::ranges::find(toolchains.toolkits, "CUDACXX", &Toolkit::origin);
  const auto& fallback = named == toolchains.toolkits.end() ? toolchains.toolkits.front() : *named;
  ActiveToolchain active{.toolkit = on_path ? *on_path : fallback, .is_on_path = on_path != nullptr};
  ask_nvcc(active, environment);
  return active;
}

}  // namespace warpmend
