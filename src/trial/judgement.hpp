#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "diagnose/diagnoser.hpp"
#include "numerics/comparison.hpp"
#include "toolchain/chosen_toolchain.hpp"

namespace warpmend {

/// The root cause of a failed step, by the rule engine. `failure` is a sentence such as "The test exited with
/// status 1", and stands in where the log names no cause.
Finding root_cause(const Diagnoser& diagnoser, std::string_view log, const std::string& failure,
                   const ChosenToolchain* toolchain);

struct OutputVerdict {
  Agreement agreement = Agreement::identical;
  /// Why they differ, if they do.
  std::optional<Finding> finding;
};

/// Two folders of outputs. What cannot be read as results differs.
OutputVerdict judge_outputs(const Path& reference, const Path& candidate, const CompareOptions& options);

/// ", about 3 min left"; empty while there is nothing to go by.
std::string time_left_in_words(double seconds_so_far, std::size_t done, std::size_t left);

}  // namespace warpmend
