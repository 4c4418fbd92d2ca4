#include "commands/trace/next_step.hpp"

#include <algorithm>

#include "util/lists.hpp"
#include "util/shell_quote.hpp"

namespace warpmend {
namespace {

bool names_a_command(const Finding& finding) {
  return std::ranges::any_of(finding.remedies,
                             [](const Remedy& remedy) { return remedy.command.starts_with("warpmend "); });
}

}  // namespace

NextStep step_after(const TraceReport& report, const TraceRequest& request) {
  const auto findings = mapped(report.findings, [](const TraceFinding& found) { return found.finding; });
  if (std::ranges::any_of(findings, names_a_command)) return {};
  if (report.could_not_tell) return check_machine();
  const auto program = shell_join(request.command);
  const auto error = std::ranges::find(findings, Severity::error, &Finding::severity);
  if (error == findings.end() && !report.doubts.empty()) return {};
  if (error == findings.end() && request.runs > 1) {
    return {"Hold another build's results to the noise of this one's:",
            "compare REFERENCE CANDIDATE --noise RUN RUN RUN"};
  }
  if (error == findings.end()) return {"See whether its runs agree:", "trace --repeat 3 -- " + program};
  if (error->basis == Basis::exit_status) return {"Find the cause in its output:", "explain LOG"};
  if (error->cause == Cause::no_kernel_image) return step_for_run(error->cause);
  if (step_for_run(error->cause).arguments == check_machine().arguments) return check_machine();
  if (!request.poison)
    return {"See whether it reads memory that nothing wrote:", "trace --poison -- " + program};
  return {"Once that is mended, see whether its runs agree:", "trace --repeat 3 -- " + program};
}

}  // namespace warpmend
