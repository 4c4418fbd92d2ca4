#include "commands/explain/saved_machine.hpp"

#include "support/fuzz.hpp"

namespace warpmend {

void fuzz_one(std::string_view input) {
  const auto machine = parse_saved_machine(input);
  if (!machine) return;
  for (const auto& finding : machine->findings) require(finding.remedies.empty());
}

}  // namespace warpmend
