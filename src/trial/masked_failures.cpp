#include "trial/masked_failures.hpp"

#include <algorithm>
#include <span>

#include "os/copying.hpp"
#include "util/format.hpp"
#include "util/pattern.hpp"

namespace warpmend {
namespace {

constexpr std::uintmax_t largest_probe = 2048;

bool repeats(const CompileCall& later, const CompileCall& failed) {
  return later.status == 0 && later.output() == failed.output() &&
         (failed.line.sources().empty() || later.source_paths() == failed.source_paths());
}

std::string last_complaint(std::string_view log) {
  static const Pattern gave_up(
      R"((?m)^(?:g?make(?:\[\d+\])?: \*\*\* (?:\[.*\] \S+ \d+\r?$|No rule to make target .*needed by.*)|ninja: build stopped.*))");
  static const Pattern tidying(R"((?:clean|uninstall|clobber)\w*\])");
  for (const auto& match : gave_up.find_all(log)) {
    if (!tidying.found_in(match[0])) return std::string(trim(match[0]));
  }
  return "";
}

}  // namespace

bool is_probe(const CompileCall& call, std::string_view log, const Project& project) {
  static const Pattern telling_name(
      R"((?i)probe|conftest|feature|(?:^|[/_-])(?:try|has|have|check|detect)[_-]|/checks/)");
  static const Pattern throwaway_name(R"((?i)test|check|te?mp|dummy|config)");
  if (call.is_query() || call.output() == "/dev/null") return true;
  const bool is_hidden = call.failed() && !call.was_shown_in(log);
  const auto is_probing = [&](const std::string& input) {
    const auto file = real_path(call.folder / input);
    const auto name = file.lexically_relative(project.folder).string();
    const bool is_small = size_of_file(file) <= largest_probe;
    if (is_small && telling_name.found_in(name)) return true;
    if (project.owns(file)) return is_hidden && is_small && throwaway_name.found_in(name);
    const bool is_generated = is_source_file_name(input) && (project.inventory.holds(file) || !is_file(file));
    const bool is_temporary =
        is_within(file, call.environment->get("TMPDIR")) || file.parent_path() == "/tmp";
    return (is_hidden && is_generated) || is_temporary ||
           (is_small && throwaway_name.found_in(file.filename().native()));
  };
  const auto sources = call.line.sources();
  return std::ranges::all_of(sources.empty() ? call.line.values("") : sources, is_probing);
}

MaskedFailures masked_failures(const CapturedBuild& build, const Project& project) {
  MaskedFailures masked;
  bool tried_again = false;
  for (std::size_t i = 0; i < build.calls.size(); ++i) {
    const auto& call = build.calls[i];
    if (!call.failed() || is_probe(call, build.finished.output, project)) continue;
    const bool succeeded_later =
        std::ranges::any_of(std::span(build.calls).subspan(i + 1),
                            [&](const CompileCall& later) { return repeats(later, call); });
    if (!succeeded_later) masked.compiles.push_back(call);
    tried_again = tried_again || succeeded_later;
  }
  if (!tried_again) masked.complaint = last_complaint(build.finished.output);
  return masked;
}

std::string MaskedFailures::in_words() const {
  if (compiles.empty()) return format("a step failed ({})", shortened(complaint, 160));
  const auto sources = compiles.front().source_paths();
  return sources.empty() ? format("the link of {} failed", compiles.front().output().filename().string())
                         : format("the compile of {} failed", sources.front().filename().string());
}

}  // namespace warpmend
