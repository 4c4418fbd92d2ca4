#pragma once

#include <string>

#include "commands/doctor/checkup.hpp"
#include "binary/verdict/inspection.hpp"
#include "diagnose/diagnosis.hpp"
#include "commands/bisect/bisect.hpp"
#include "commands/matrix/matrix.hpp"
#include "commands/validate/validation.hpp"
#include "numerics/comparison.hpp"
#include "commands/fix/fix.hpp"
#include "render/screen.hpp"
#include "commands/trace/trace.hpp"

namespace warpmend {

/// The command that a report ends with. It is empty where there is nothing to add.
struct NextStep {
  std::string purpose;
  /// What follows `warpmend`, quoted for the shell. Words in capitals are for the user to fill in.
  std::string arguments;
};

NextStep step_after(const Diagnosis& diagnosis);
NextStep step_after(const FixReport& report, const FixRequest& request);
NextStep step_after(const Checkup& checkup);
NextStep step_after(const Toolchains& toolchains);
NextStep step_after(const Inspection& inspection, const Questions& questions, const Strings& paths);
NextStep step_after(const TraceReport& report, const TraceRequest& request);
NextStep step_after(const Comparison& comparison);
NextStep step_after(const Validation& validation, const std::string& built_into);
/// `shared` is the options given that `matrix` and `bisect` both take, as a part of a shell line.
NextStep step_after(const Matrix& matrix, const std::string& shared, bool lists_setups);
NextStep step_after(const Bisection& bisection, const BisectArguments& ends, const std::string& shared);

/// A report for the terminal, and the step below it unless a remedy has the same command.
std::string with_next_step(const std::string& report, const NextStep& step, Style style);

}  // namespace warpmend
