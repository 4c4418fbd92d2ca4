#pragma once

#include <string>
#include <string_view>

#include "diagnose/diagnoser.hpp"
#include "util/format.hpp"

namespace warpmend {

inline const Catalog& test_catalog() {
  static const auto catalog = Catalog::load({}).value();
  return catalog;
}

inline const Diagnoser& test_diagnoser() {
  static const auto diagnoser = Diagnoser::load(test_catalog(), {}).value();
  return diagnoser;
}

inline Diagnosis diagnosed(std::string_view log, const Context& known = {}) {
  return test_diagnoser().diagnose(log, known);
}

/// The causes of the error findings, each with its count: "missing-include*2 not-gpu-related*1".
inline std::string errors_of(const Diagnosis& diagnosis) {
  Strings errors;
  for (const auto& [finding, clues] : diagnosis.faults) {
    if (finding.severity == Severity::error)
      errors.push_back(format("{}*{}", id_of(finding.cause), finding.count));
  }
  return join(errors, " ");
}

inline std::string errors_in(std::string_view log, const Context& known = {}) {
  return errors_of(diagnosed(log, known));
}

}  // namespace warpmend
