#pragma once

#include <string>
#include <string_view>

#include "trial/trial.hpp"

namespace warpmend {

/// For another process of the same warpmend. JSON that keeps bytes that are not UTF-8.
std::string pack(const CompilerOverride& overrides);
std::string pack(const TrialPlan& plan);
Result<CompilerOverride> unpack_override(std::string_view bytes);
Result<TrialPlan> unpack_plan(std::string_view bytes);

/// JSON with a version.
std::string record_text(const TrialRecord& record);
Result<TrialRecord> read_record(std::string_view text);

}  // namespace warpmend
