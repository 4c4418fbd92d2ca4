#pragma once

#include "cli/next_step.hpp"
#include "commands/trace/trace.hpp"

namespace warpmend {

NextStep step_after(const TraceReport& report, const TraceRequest& request);

}  // namespace warpmend
