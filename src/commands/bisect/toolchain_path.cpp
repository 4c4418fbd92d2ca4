#include "commands/bisect/toolchain_path.hpp"

#include <algorithm>

#include "catalog/data_files.hpp"
#include "toolchain/installer.hpp"
#include "util/lists.hpp"

namespace warpmend {
namespace {

using Versions = std::vector<Version>;

/// Those of `known` that lie between the two, in order from `from`, and then `to`.
Versions steps(Versions known, const Version& from, const Version& to) {
  if (from == to) return {};
  std::erase_if(
      known, [&](const Version& each) { return each <= std::min(from, to) || each >= std::max(from, to); });
  std::ranges::sort(known);
  known.erase(std::ranges::unique(known).begin(), known.end());
  if (to < from) std::ranges::reverse(known);
  known.push_back(to);
  return known;
}

Versions installable_releases(const Catalog& catalog) {
  Versions releases;
  for (const auto& release : catalog.releases()) {
    if (release.installable) releases.push_back(release.version.release());
  }
  return releases;
}

Version release_of(const HostCompiler& host) {
  return host.family == HostFamily::nvhpc ? host.version.release() : Version{host.version.major_part()};
}

}  // namespace

const Toolchains& ToolchainSupply::installed() {
  if (!installed_) installed_ = find_toolchains(*environment_, *catalog_);
  return *installed_;
}

Result<std::shared_ptr<const ChosenToolchain>> ToolchainSupply::get(const ToolchainSpec& spec) {
  const auto choose = [&](const ToolchainSpec& wanted) {
    return choose_toolchain(wanted, installed(), *catalog_, *environment_);
  };
  for (const auto& part : {ToolchainSpec{.cuda = spec.cuda},
                           ToolchainSpec{.host = spec.host, .host_version = spec.host_version}}) {
    if (!may_install_ || (!part.cuda && !part.host) || choose(part)) continue;
    const auto done =
        plan_installation(part, {}, {}, *environment_).and_then([&](const std::vector<Installation>& plan) {
          return install(plan.front(), *environment_, *progress_);
        });
    if (!done) return fail(done.error());
    installed_.reset();
  }
  return choose(spec).map(
      [](ChosenToolchain chosen) { return std::make_shared<const ChosenToolchain>(std::move(chosen)); });
}

std::vector<ToolchainSpec> ToolchainSupply::between(const ChosenToolchain& good, const ChosenToolchain& bad) {
  if (good.toolkit.has_value() != bad.toolkit.has_value() || good.host_leads != bad.host_leads) return {};
  auto toolkits = mapped(installed().toolkits, [](const Toolkit& each) { return each.version.release(); });
  Versions hosts;
  for (const auto& host : installed().host_compilers) {
    if (host.family == bad.host.family) hosts.push_back(release_of(host));
  }
  if (may_install_) append(toolkits, installable_releases(*catalog_));
  const auto [oldest, newest] = std::minmax({good.host.version.major_part(), bad.host.version.major_part()});
  for (int major = oldest; major < newest && may_install_ && bad.host.family != HostFamily::nvhpc; ++major)
    hosts.push_back({major});

  ToolchainSpec now{
      .host = good.host.family, .host_version = release_of(good.host), .host_leads = good.host_leads};
  if (good.toolkit) now.cuda = good.toolkit->version.release();
  const bool names_host = good.host.cxx != bad.host.cxx || contains(good.name + bad.name, "+");
  std::vector<ToolchainSpec> path;
  const auto change_toolkit = [&] {
    for (const auto& version :
         good.toolkit ? steps(toolkits, *now.cuda, bad.toolkit->version.release()) : Versions()) {
      now.cuda = version;
      path.push_back(names_host ? now : ToolchainSpec{.cuda = version});
    }
  };
  const auto change_host = [&] {
    const bool is_akin = good.host.family == bad.host.family;
    for (const auto& version :
         is_akin ? steps(hosts, now.host_version, release_of(bad.host)) : Versions{release_of(bad.host)}) {
      now.host = bad.host.family;
      now.host_version = version;
      path.push_back(now);
    }
  };
  // The host compiler changes under the newer toolkit, which accepts more of them.
  const bool rises = good.toolkit && good.toolkit->version < bad.toolkit->version;
  if (rises) change_toolkit();
  change_host();
  if (!rises) change_toolkit();
  if (!path.empty()) path.pop_back();
  return path;
}

Strings ToolchainSupply::absent_between(const ChosenToolchain& good, const ChosenToolchain& bad) const {
  if (!good.toolkit || !bad.toolkit || may_install_) return {};
  auto absent =
      steps(installable_releases(*catalog_), good.toolkit->version.release(), bad.toolkit->version.release());
  std::erase_if(absent, [&](const Version& release) {
    return std::ranges::any_of(installed_->toolkits,
                               [&](const Toolkit& each) { return each.version.release() == release; });
  });
  return mapped(absent, &Version::text);
}

}  // namespace warpmend
