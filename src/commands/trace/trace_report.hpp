#pragma once

#include <string>

#include "render/screen.hpp"
#include "commands/trace/trace_findings.hpp"

namespace warpmend {

std::string trace_json(const TraceReport& report);
std::string trace_screen(const TraceReport& report, Style style);

}  // namespace warpmend
