#include "commands/trace/trace_findings.hpp"

#include <algorithm>

namespace warpmend {

TraceOutcome TraceReport::outcome() const {
  if (could_not_tell) return TraceOutcome::could_not_tell;
  if (std::ranges::any_of(findings, &TraceFinding::is_error)) return TraceOutcome::problem;
  if (!doubts.empty()) return TraceOutcome::could_not_tell;
  return unwatched.empty() ? TraceOutcome::clean : TraceOutcome::partial;
}

}  // namespace warpmend
