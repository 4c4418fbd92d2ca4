#include <utility>

#include "diagnose/diagnoser.hpp"
#include "support/fuzz.hpp"

namespace warpmend {

FUZZ_TARGET(log) {
  static const auto catalog = Catalog::load({}).value();
  static const auto diagnoser = Diagnoser::load(catalog, {}).value();
  auto rest = input;
  const auto diagnosis = diagnoser.diagnose_stream([&] { return std::exchange(rest, {}); }, {});
  if (!diagnosis) return;
  for (const auto& fault : diagnosis->faults) {
    require(!fault.finding.evidence.empty());
    for (const auto& evidence : fault.finding.evidence) require(evidence.line <= diagnosis->lines);
  }
  require(diagnoser.diagnose(input, {.failed = true}).faults.at(0).finding.severity == Severity::error);
}

}  // namespace warpmend
