#include "commands/validate/validate_report.hpp"
#include "commands/validate/validation_findings.hpp"
#include "commands/validate/validation_summary.hpp"
#include "support/fuzz.hpp"

namespace warpmend {

FUZZ_TARGET(saved_validation) {
  const auto saved = parse_saved_validation(input);
  if (!saved) return;
  auto merged = merge_validations({*saved, *saved});
  apply_baseline(merged, *saved);
  merged.findings = findings_of(merged);
  require(parse_saved_validation(validation_json(merged)).has_value());
  require(!contains(validation_screen(merged, {}), "\x1b"));
  require(!contains(validation_html(merged) + validation_junit(merged), "<script"));
}

}  // namespace warpmend
