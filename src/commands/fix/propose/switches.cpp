// A project's switch can pass any build by compiling less of it. So only those are offered that have to do
// with the very library or feature that failed, never one that turns CUDA off, and each says what it gives
// up.
#include <algorithm>
#include <array>

#include "commands/fix/propose/proposals.hpp"
#include "project/arch_text.hpp"
#include "util/format.hpp"
#include "util/lists.hpp"

namespace warpmend {
namespace {

constexpr std::size_t most_switches = 4;

struct Topic {
  std::string title;
  Strings words;
  bool is_precision = false;
};

std::vector<Topic> topics_of(const FixSituation& situation) {
  const auto& fault = situation.failure.first();
  const auto& clues = fault.clues;
  if (!clues.library.empty() || !clues.header.empty()) {
    const auto* known =
        situation.machine.libraries().find(clues.header.empty() ? clues.library : clues.header);
    const auto name =
        clues.library.empty() ? Path(*Path(clues.header).begin()).stem().string() : clues.library;
    if (situation.cause() == Cause::toolkit_not_found || name.size() < 3) return {};
    if (situation.cause() != Cause::toolkit_too_old)
      return {{known ? known->title : name, {known ? known->name : lower(name)}}};
  }
  if (!has(std::array{Cause::arch_feature_missing, Cause::toolkit_too_old}, situation.cause())) return {};
  std::vector<Topic> topics{{"bf16", {"bf16", "bfloat"}, true},
                            {"fp16", {"fp16", "half", "f16"}, true},
                            {"fp8", {"fp8", "e4m3", "e5m2"}, true},
                            {"fp4", {"fp4", "e2m1"}, true},
                            {"double precision", {"double", "fp64"}, true},
                            {"tensor cores", {"mma", "tensor"}},
                            {"asynchronous copies", {"async"}},
                            {"clusters", {"cluster"}}};
  const auto text = lower(fault.finding.summary + join(clues.names, " ") +
                          join(mapped(fault.finding.evidence, &Evidence::text), " "));
  const auto without_bf16 = replace_all(text, "bf16", "");
  std::erase_if(topics, [&](const Topic& topic) {
    return std::ranges::none_of(
        topic.words, [&](const auto& word) { return contains(word == "f16" ? without_bf16 : text, word); });
  });
  return topics;
}

/// 0 when the switch is named or set after the topic, 1 when it only guards or describes it, else nothing.
std::optional<int> remoteness(const Switch& which, const std::string& value, const Topic& topic) {
  const auto names = [&](const std::string& text) {
    return std::ranges::any_of(topic.words, [&](const auto& word) { return contains(text, word); });
  };
  if (names(lower(which.name + " " + value))) return 0;
  if (names(lower(which.description)) || names(which.guarded_text)) return 1;
  return std::nullopt;
}

bool is_off_limits(const std::string& name) {
  static const Pattern turns_cuda_off(
      R"((?:\w+_)?(?:CUDA|GPU|NVCC)(?:_ENABLED?|_SUPPORT)?|\w*CPU_?ONLY|\w*ONLY_?CPU)");
  static const Pattern not_a_feature(
      R"(OS|\w*(?:DEBUG|RELEASE|BUILD_TYPE|UNAME\w*|_PATH|_DIR|_HOME|_ROOT|FLAGS))");
  const auto capitals = replace_all(upper(name), "-", "_");
  return (turns_cuda_off.matches_whole(capitals) && !contains(capitals, "MULTI")) ||
         not_a_feature.matches_whole(capitals) || is_architecture_name(name);
}

bool takes_away(const std::string& name, const std::string& value) {
  static const Pattern negative(R"((?i)(?:^|_)(?:NO|DISABLE|WITHOUT|SKIP)_)");
  return negative.found_in(name) == means_on(value);
}

void add_flips(const Switch& which, const std::string& current, const Topic& topic, Candidates& found) {
  const auto distance = remoteness(which, current, topic);
  if (!distance || is_off_limits(which.name)) return;
  for (const auto& value : which.alternatives_to(current)) {
    const bool is_choice = !means_on(value) && !means_on(current);
    const bool removes = is_choice || takes_away(which.name, value);
    if (!removes && *distance > 0) continue;
    auto consequence =
        removes ? "builds without " + topic.title : format("changes how {} is used", topic.title);
    found.push_back({.title = which.name + "=" + value,
                     .changes = {SetSwitch{which.name, value}},
                     .cost = cost::lost_feature + *distance + (removes ? 0 : 8),
                     .consequence = topic.is_precision ? "changes the precision, and so the results"
                                                       : std::move(consequence)});
  }
}

}  // namespace

void propose_switches(const FixSituation& situation, Candidates& candidates) {
  Candidates found;
  for (const auto& topic : topics_of(situation)) {
    for (const auto& which : situation.adapter.switches())
      add_flips(which, situation.adapter.switch_value(situation.recipe, which), topic, found);
  }
  std::ranges::stable_sort(found, {}, &FixCandidate::cost);
  found.resize(std::min(found.size(), most_switches));
  append(candidates, found);
}

}  // namespace warpmend
