#pragma once

#include <string>
#include <vector>

#include "commands/validate/validation.hpp"

namespace warpmend {

/// One for each test that fails, whatever the number of toolchains; then disagreements; then what was
/// skipped. What the baseline had is only a note.
std::vector<Finding> findings_of(const Validation& validation);

/// "nvcc from 12.6 to just before 13.3"
std::string affected_in_words(const CompilerBug& bug);

}  // namespace warpmend
