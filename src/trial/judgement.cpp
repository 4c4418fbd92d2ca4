#include "trial/judgement.hpp"

#include "numerics/compare.hpp"
#include "util/format.hpp"

namespace warpmend {

Finding root_cause(const Diagnoser& diagnoser, std::string_view log, const std::string& failure,
                   const ChosenToolchain* toolchain) {
  Context context{.failed = true};
  if (toolchain) {
    context.host = HostVersion{toolchain->host.family, toolchain->host.version};
    if (toolchain->toolkit) context.cuda = toolchain->toolkit->version;
  }
  for (auto& fault : diagnoser.diagnose(log, context).faults) {
    if (fault.finding.severity == Severity::error && fault.finding.cause != Cause::log_incomplete)
      return std::move(fault.finding);
  }
  Finding finding{.confidence = Confidence::low,
                  .rule = "command-failed",
                  .summary = failure + ".",
                  .count = 1,
                  .basis = Basis::exit_status};
  const auto lines = lines_of(log);
  for (auto at = lines.size() - std::min<std::size_t>(lines.size(), 3); at < lines.size(); ++at)
    finding.evidence.push_back({shortened(lines[at], 240), at + 1});
  return finding;
}

OutputVerdict judge_outputs(const Path& reference, const Path& candidate, const CompareOptions& options) {
  const auto comparison = compare_results(reference, candidate, options);
  if (comparison && comparison->agreement != Agreement::different) return {comparison->agreement};
  if (comparison && !comparison->findings.empty())
    return {Agreement::different, comparison->findings.front()};
  return {Agreement::different, Finding{.rule = "outputs-differ",
                                        .summary = comparison ? "The outputs differ."
                                                              : format("The outputs cannot be compared: {}.",
                                                                       comparison.error().message)}};
}

std::string time_left_in_words(double seconds_so_far, std::size_t done, std::size_t left) {
  if (done == 0 || left == 0) return "";
  return format(", about {} left",
                duration_in_words(seconds_so_far / static_cast<double>(done) * static_cast<double>(left)));
}

}  // namespace warpmend
