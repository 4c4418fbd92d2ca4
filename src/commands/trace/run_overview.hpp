#pragma once

#include "commands/trace/trace_findings.hpp"
#include "commands/trace/traced_run.hpp"
#include "diagnose/diagnoser.hpp"
#include "toolchain/driver.hpp"

namespace warpmend {

/// The counts, what was not watched, the doubts, the last call and the libraries.
TraceReport overview_of(const TracedRun& run);

/// For a program that crashed, failed or was stopped.
std::optional<Finding> ending_finding(const TraceReport& report);

/// The driver cannot be loaded.
Finding no_driver(const Driver& driver);
/// Why no launch was watched, if that is not simply because the program made none.
std::optional<Finding> nothing_watched(const TracedRun& run, const Diagnoser& diagnoser,
                                       const Environment& environment);

}  // namespace warpmend
