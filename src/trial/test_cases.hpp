#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "util/result.hpp"

namespace warpmend {

enum class CaseStatus : std::uint8_t { pass, fail, skipped };

/// One of the project's own tests.
struct CaseResult {
  std::string name;
  CaseStatus status = CaseStatus::pass;
  std::string message;
  double seconds = 0;
};

std::string_view id_of(CaseStatus status);

/// The tests in what CTest printed; none for any other text.
std::vector<CaseResult> cases_in_ctest_log(std::string_view log);
/// JUnit XML, or the Test.xml of `ctest -T test`.
Result<std::vector<CaseResult>> cases_in_xml(std::string_view xml);
/// Joins the results of tests with the same name. A failure outranks a pass, and a pass a skip.
void merge_cases(std::vector<CaseResult>& cases, const std::vector<CaseResult>& more);

}  // namespace warpmend
