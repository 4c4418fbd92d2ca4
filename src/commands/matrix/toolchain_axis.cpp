#include "commands/matrix/toolchain_axis.hpp"

#include "toolchain/bad_pairs.hpp"
#include "toolchain/system.hpp"
#include "util/format.hpp"

namespace warpmend {

std::vector<std::optional<ToolchainSpec>> toolchain_axis(const ProjectSettings& settings) {
  const auto read = [&](std::string_view key) {
    std::vector<ToolchainSpec> specs;
    for (const auto& text : settings.list(key)) {
      auto spec = ToolchainSpec::parse(text);
      if (!spec) settings.complain(key, spec.error().message);
      if (spec && !spec->compiler.empty()) spec->compiler = absolute_from(settings.folder(), spec->compiler);
      if (spec) specs.push_back(*spec);
    }
    return specs;
  };
  const auto toolchains = read("toolchains");
  const auto hosts = read("hosts");
  for (const auto& host : hosts) {
    if (!host.host || host.cuda)
      settings.complain("hosts", format("{} is no host compiler such as gcc@12", host.text()));
  }
  std::vector<std::optional<ToolchainSpec>> axis;
  for (auto spec : toolchains) {
    if (hosts.empty() || spec.host || !spec.cuda) {
      axis.emplace_back(spec);
      continue;
    }
    for (const auto& host : hosts) {
      spec.host = host.host;
      spec.host_version = host.host_version;
      axis.emplace_back(spec);
    }
  }
  if (axis.empty()) axis.assign(hosts.begin(), hosts.end());
  if (axis.empty()) axis.emplace_back();
  return axis;
}

std::optional<std::string> ToolchainFinder::why_it_fails(const ChosenToolchain& toolchain) const {
  if (!toolchain.toolkit || toolchain.host_leads) return std::nullopt;
  if (auto refusal = why_refused(*toolchain.toolkit, toolchain.host)) return refusal;
  auto glibc = headers_of(toolchain.host.cxx, loaded_).glibc;
  if (!glibc) glibc = describe_system(loaded_).glibc;
  for (const auto& pair : faults_->pairs) {
    if (is_bad_pair(pair, *toolchain.toolkit, toolchain.host, glibc))
      return format("{} does not work here: {}", toolchain.title(), pair.symptom);
  }
  return std::nullopt;
}

CellToolchain ToolchainFinder::find(const std::optional<ToolchainSpec>& spec, const Environment& usual,
                                    bool force) {
  CellToolchain found;
  auto wanted = loaded_;
  if (spec) {
    found.name = spec->text();
    if (!installed_) installed_ = find_toolchains(loaded_, *catalog_);
    const auto chosen = choose_toolchain(*spec, *installed_, *catalog_, loaded_);
    if (!chosen) return {.name = found.name, .not_run = {CellSkip::not_installed, chosen.error().message}};
    found.compilers = std::make_shared<const ChosenToolchain>(*chosen);
    found.plan.overrides.usual = CompilerChoice::of(*chosen);
    select_toolchain(wanted, *chosen);
    if (const auto reason = why_it_fails(*chosen); reason && force) {
      wanted.append("NVCC_APPEND_FLAGS", "-allow-unsupported-compiler");
    } else if (reason) {
      found.not_run = {CellSkip::known_bad, *reason};
    }
  }
  found.plan.set_environment(usual, wanted);
  return found;
}

}  // namespace warpmend
