#include "commands/validate/build_failure.hpp"

#include <algorithm>

#include "trial/full_disk.hpp"
#include "util/format.hpp"
#include "util/pattern.hpp"

namespace warpmend {
namespace {

constexpr std::size_t longest_excerpt = 3000;

std::string telling_line(std::string_view log) {
  static const Pattern complaint(R"((?i)error|fatal|fault|undefined|unresolved|cannot|not found)");
  const auto lines = lines_of(trim(log));
  const auto found = std::ranges::find_if(lines, [](auto line) { return complaint.found_in(line); });
  if (lines.empty()) return "it printed nothing";
  return shortened(join(split(found == lines.end() ? lines.back() : *found), " "), 240);
}

}  // namespace

TestOutcome judge_failed_build(const Finished& finished, const Diagnoser& diagnoser, const Context& context) {
  if (!finished.ran_to_end() || finished.ending == Ending::signalled)
    return {.status = TestStatus::crash, .reason = "the compiler " + finished.describe()};
  static const Pattern missing_tool(
      R"(Executable "[^"]*" doesn't exist|cannot execute '|(?m:^sh: .*not found))");
  if (missing_tool.found_in(finished.output))
    return TestOutcome::skipped(SkipKind::blocked,
                                "a part of the compiler is missing: " + telling_line(finished.output));
  // nvcc passes on the status of a shell whose child died of a signal.
  bool crashed = finished.status > 128 && finished.status < 160;
  bool starved = finished.status == 137 || !full_disk_line(finished.output).empty();
  for (const auto& fault : diagnoser.diagnose(finished.output, context).faults) {
    if (fault.finding.severity != Severity::error) continue;
    crashed = crashed || fault.finding.cause == Cause::compiler_crash;
    starved = starved || fault.finding.cause == Cause::build_out_of_memory;
  }
  const auto line = telling_line(finished.output);
  if (starved) return TestOutcome::skipped(SkipKind::blocked, "the build ran out of memory or disk: " + line);
  return {.status = crashed ? TestStatus::crash : TestStatus::fail,
          .reason = format("the compiler {}: {}", crashed ? "crashed" : "rejects it", line)};
}

std::string stage_in_log(std::string_view log) {
  static const Pattern named(
      R"((?m)(?:^|['/ ])(ptxas|cicc|cudafe\+\+|nvlink|fatbinary|cc1plus|lto1|mkoffload|collect2)\b[^\n]*?(?:died|fatal|error|fault))");
  const auto match = named.find(log);
  return match ? replace_all((*match)[1], "collect2", "the linker") : "";
}

std::string log_excerpt(std::string_view output) {
  if (output.size() <= longest_excerpt) return std::string(output);
  return format("{}\n{}", shortened(output, longest_excerpt / 2),
                output.substr(output.size() - longest_excerpt / 2));
}

}  // namespace warpmend
