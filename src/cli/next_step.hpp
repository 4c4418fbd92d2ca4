#pragma once

#include <string>

#include "catalog/finding.hpp"
#include "render/screen.hpp"

namespace warpmend {

/// The command that a report ends with. It is empty where there is nothing to add.
struct NextStep {
  std::string purpose;
  /// What follows `warpmend`, quoted for the shell. Words in capitals are for the user to fill in.
  std::string arguments;
};

/// An error or a warning.
bool is_problem(const Finding& finding);
NextStep check_machine();
NextStep trace_program_step(std::string purpose);
/// For a fault that shows once the program is built; empty for a fault of the build.
NextStep step_for_run(Cause cause);

/// A report for the terminal, and the step below it unless a remedy has the same command.
std::string with_next_step(const std::string& report, const NextStep& step, Style style);

}  // namespace warpmend
