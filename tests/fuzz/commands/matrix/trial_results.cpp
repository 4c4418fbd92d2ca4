#include "commands/matrix/slurm.hpp"
#include "support/fuzz.hpp"
#include "trial/saved_forms.hpp"

namespace warpmend {

FUZZ_TARGET(trial_results) {
  parse_task_states(input);
  auto record = read_record(input).value_or(TrialRecord());
  merge_cases(record.cases, cases_in_ctest_log(input));
  if (const auto cases = cases_in_xml(input)) merge_cases(record.cases, *cases);
  require(read_record(record_text(record)).has_value());
}

}  // namespace warpmend
