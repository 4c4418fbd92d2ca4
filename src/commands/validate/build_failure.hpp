#pragma once

#include <string>
#include <string_view>

#include "commands/validate/validation.hpp"
#include "diagnose/diagnoser.hpp"
#include "os/process.hpp"

namespace warpmend {

/// A crash or hang of the compiler is `crash`, valid code that it rejects is `fail`, and want of
/// memory, disk or one of the compiler's programs is a skip.
TestOutcome judge_failed_build(const Finished& finished, const Diagnoser& diagnoser, const Context& context);

/// The part of the compiler that a log of a failed build names: ptxas, cicc. Empty when it names none.
std::string stage_in_log(std::string_view log);

/// The end of what a program printed, for a report.
std::string log_excerpt(std::string_view output);

}  // namespace warpmend
