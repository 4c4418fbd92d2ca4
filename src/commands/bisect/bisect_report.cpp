#include "commands/bisect/bisect_report.hpp"

#include <cmath>

#include "render/findings_screen.hpp"
#include "render/report_json.hpp"
#include "util/format.hpp"

namespace warpmend {
namespace {

template <typename Value>
void add_if_any(Json& json, const char* key, const Value& value) {
  if (!value.empty()) json[key] = value;
}

void add_culprit(Screen& screen, const BisectCulprit& culprit) {
  if (!culprit.toolchain.empty())
    screen.label("Broken", Tone::bad)
        .prose(format("from {} on; {} is good", culprit.toolchain, culprit.last_good_toolchain));
  if (!culprit.commit.empty()) screen.label("Commit", Tone::bad).prose(culprit.commit_title);
  if (!culprit.stage.empty()) screen.label("Stage").prose(replace_all(culprit.stage, "-", " "));
  if (!culprit.flags.empty()) screen.label("Flags").verbatim(join(culprit.flags, " "));
  if (!culprit.missing_flags.empty()) screen.label("Lacks").verbatim(join(culprit.missing_flags, " "));
  for (const auto& group : culprit.file_groups) {
    if (&group == culprit.file_groups.data()) screen.label(culprit.files.size() > 1 ? "Files" : "File");
    screen.verbatim(join(group, " together with "));
  }
}

}  // namespace

std::string bisection_screen(const Bisection& bisection, Style style) {
  Screen screen(style);
  add_culprit(screen, bisection.culprit);
  if (!screen.text().empty()) screen.blank();
  add_findings(screen, bisection.findings);
  if (bisection.builds == 0) return screen.text();
  screen.blank().label("Took").prose(
      format("{} and {}", counted(bisection.builds, "build"), counted(bisection.test_runs, "test run")) +
      (bisection.sandbox ? format(", {}", sandbox_in_words(*bisection.sandbox)) : ""));
  if (const auto& seen = bisection.intermittent; seen && bisection.outcome == BisectOutcome::found) {
    screen.prose(format(
        "The fault is intermittent: it showed in {} of {} runs. The answer holds with {:.1f}% confidence.",
        seen->failures, seen->runs, std::floor(1000 * bisection.confidence) / 10));
  }
  if (!bisection.bundle.empty()) screen.label("Bundle").verbatim(bisection.bundle.native());
  return screen.text();
}

std::string bisection_json(const Bisection& bisection) {
  auto report = start_report(bisection.findings);
  report["outcome"] = id_of(bisection.outcome);
  report["symptom"] = id_of(bisection.symptom);
  const auto& found = bisection.culprit;
  auto culprit = Json::object();
  add_if_any(culprit, "toolchain", found.toolchain);
  add_if_any(culprit, "last_good_toolchain", found.last_good_toolchain);
  add_if_any(culprit, "commit", found.commit);
  add_if_any(culprit, "stage", found.stage);
  add_if_any(culprit, "flags", found.flags);
  add_if_any(culprit, "missing_flags", found.missing_flags);
  add_if_any(culprit, "files", found.files);
  add_if_any(culprit, "file_groups", found.file_groups);
  add_if_any(culprit, "candidates", found.candidates);
  report["culprit"] = culprit;
  if (const auto& workaround = bisection.workaround) {
    auto& json =
        report["workaround"] = {{"summary", workaround->in_words()}, {"status", id_of(Verdict::verified)}};
    add_if_any(json, "files", workaround->files);
    add_if_any(json, "flags", workaround->flags);
    add_if_any(json, "dropped_flags", workaround->dropped_flags);
    add_if_any(json, "toolchain", workaround->toolchain);
  }
  if (bisection.sandbox) report["sandbox"] = id_of(*bisection.sandbox);
  report["builds"] = bisection.builds;
  report["test_runs"] = bisection.test_runs;
  report["sources"] = bisection.sources;
  if (const auto& seen = bisection.intermittent)
    report["intermittent"] = {
        {"runs", seen->runs}, {"failed", seen->failures}, {"confidence", bisection.confidence}};
  add_if_any(report, "bundle", bisection.bundle.native());
  return dump_report(report);
}

}  // namespace warpmend
