#pragma once

#include "commands/trace/finding_context.hpp"
#include "diagnose/diagnoser.hpp"

namespace warpmend {

/// The CUDA errors that one process met, its slow kernels, and unwritten memory that it copied out.
TraceFindings process_faults(const FindingContext& context, const Diagnoser& diagnoser,
                             const Finished& program);

/// For a program that was stopped: the kernel that the process was waiting for, if there was one.
std::optional<TraceFinding> hung_kernel(const FindingContext& context, const Finished& program);

/// What the rules make of a driver's error.
Finding explained(const DriverError& error, const Diagnoser& diagnoser);

}  // namespace warpmend
