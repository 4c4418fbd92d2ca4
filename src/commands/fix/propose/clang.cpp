#include <algorithm>

#include "commands/fix/propose/proposals.hpp"
#include "util/format.hpp"
#include "util/lists.hpp"

namespace warpmend {
namespace {

constexpr std::size_t most_compilers = 3;

/// The newest first, and one of each release.
std::vector<HostCompiler> installed_of(const FixSituation& situation, HostFamily family) {
  auto hosts = accepted_hosts(situation, std::nullopt);
  std::erase_if(hosts, [&](const HostCompiler& host) { return host.family != family; });
  return hosts;
}

void propose_standard_libraries(const FixSituation& situation, Candidates& candidates) {
  static const Pattern in_the_library(
      R"((?m)^\S*/include/c\+\+/\S* (?:fatal )?error|'(?:c\w+|new|limits)' file not found)");
  const auto& call = *situation.failure.subject;
  if (!in_the_library.found_in(call.messages)) return;
  if (call.line.last("-stdlib") == "libc++") {
    candidates.push_back({.title = "GCC's standard library",
                          .changes = {ReplaceFlag{"-stdlib=libc++", {}}},
                          .cost = cost::lost_feature,
                          .consequence = "cannot be linked with libraries that use libc++"});
    return;
  }
  for (const auto& gcc : installed_of(situation, HostFamily::gcc)) {
    const auto folder = gcc_install_folder(gcc.cxx, situation.project.environment);
    if (!folder) continue;
    candidates.push_back({.title = format("the standard library of {} ({})", gcc.title(), folder->string()),
                          .changes = {AddCudaFlags{call.driver().standard_library_flags(
                              *folder, situation.failure.host->version)}},
                          .cost = invites_guesses(situation) ? cost::guess : cost::host_compiler,
                          .would_show = invites_guesses(situation)
                                            ? std::optional(Cause::host_compiler_unsupported)
                                            : std::nullopt});
  }
}

void propose_newer_clangs(const FixSituation& situation, Candidates& candidates) {
  auto clangs = installed_of(situation, HostFamily::clang);
  std::erase_if(clangs,
                [&](const HostCompiler& each) { return each.version <= situation.failure.host->version; });
  clangs.resize(std::min(clangs.size(), most_compilers));
  for (const auto& clang : clangs) {
    candidates.push_back(
        {.title = format("{} ({})", clang.title(), clang.cxx.string()),
         .changes = {UseHostCompiler{.compiler = clang, .behind_nvcc = false, .for_all_sources = true}},
         .cost = cost::host_compiler + 1});
  }
}

}  // namespace

void propose_for_clang(const FixSituation& situation, Candidates& candidates) {
  const auto& failure = situation.failure;
  if (!failure.is_without_nvcc() || !failure.host || failure.host->family != HostFamily::clang) return;
  const auto cause = situation.cause();
  if (cause == Cause::host_compiler_unsupported || cause == Cause::host_compiler_missing ||
      invites_guesses(situation))
    propose_standard_libraries(situation, candidates);
  if (cause == Cause::host_compiler_unsupported || cause == Cause::arch_too_new)
    propose_newer_clangs(situation, candidates);
}

}  // namespace warpmend
