#pragma once

#include <string>

#include "commands/trace/trace_findings.hpp"
#include "render/screen.hpp"

namespace warpmend {

std::string trace_json(const TraceReport& report);
std::string trace_screen(const TraceReport& report, Style style);

}  // namespace warpmend
