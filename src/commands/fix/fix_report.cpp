#include "commands/fix/fix_report.hpp"

#include <algorithm>

#include "util/enums.hpp"
#include "util/format.hpp"

namespace warpmend {

std::string_view id_of(FixOutcome outcome) {
  switch (outcome) {
    case FixOutcome::already_builds: return "already-builds";
    case FixOutcome::fixed: return "fixed";
    case FixOutcome::no_fix: return "no-fix";
  }
  unreachable();
}

bool FixReport::succeeded() const {
  if (outcome != FixOutcome::already_builds) return outcome == FixOutcome::fixed;
  return std::ranges::none_of(findings,
                              [](const Finding& finding) { return finding.severity == Severity::error; });
}

std::string proof_in_words(const Proof& proof) {
  auto words = "built in " + duration_in_words(proof.took.count());
  if (!proof.gpus.empty()) {
    words += ", can run on " + archs_in_words(proof.gpus);
    if (proof.driver_for_ptx)
      words += format(" (from PTX, with driver {} or newer)", proof.driver_for_ptx->major_part());
    if (!proof.partly_unserved.empty()) words += ", except for " + list_in_words(proof.partly_unserved);
  } else if (!proof.code.empty()) {
    words += " for " + code_in_words(proof.code);
  }
  return words + (proof.tested ? "; works: the test passed" : "");
}

}  // namespace warpmend
