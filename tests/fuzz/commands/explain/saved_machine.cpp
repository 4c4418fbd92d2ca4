#include "commands/explain/saved_machine.hpp"

#include "support/fuzz.hpp"

namespace warpmend {

FUZZ_TARGET(saved_machine) {
  const auto machine = parse_saved_machine(input);
  if (!machine) return;
  for (const auto& finding : machine->findings) require(finding.remedies.empty());
}

}  // namespace warpmend
