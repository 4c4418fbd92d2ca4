#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace warpmend {

enum class JunitOutcome : std::uint8_t { passed, failure, error, skipped };

struct JunitCase {
  std::string suite;
  std::string group;
  std::string name;
  JunitOutcome outcome = JunitOutcome::passed;
  std::string message;
  std::string output;
  double seconds = 0;
};

/// Redacted. Suites stand in the order of their first case.
std::string junit_xml(std::string_view title, const std::vector<JunitCase>& cases);

}  // namespace warpmend
