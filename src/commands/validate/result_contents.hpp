#pragma once

#include <string>
#include <vector>

#include "commands/validate/validation.hpp"

namespace warpmend {

struct ContentAgreement {
  Agreement agreement = Agreement::identical;
  /// About the file that agrees least.
  std::string detail;
};

/// Fails on a file that is absent, or too large to travel in a report.
Result<std::vector<ResultContent>> read_contents(const std::vector<ResultRule>& rules, const Path& folder);
/// By the reference's rules. A file that cannot be read as results differs.
ContentAgreement compare_contents(const std::vector<ResultContent>& reference,
                                  const std::vector<ResultContent>& candidate, const Path& scratch);

/// Compares each test's results across the toolchains that passed it, with the one that most agree with.
std::vector<CrossCheck> cross_check(const Validation& validation, const Path& scratch);

}  // namespace warpmend
