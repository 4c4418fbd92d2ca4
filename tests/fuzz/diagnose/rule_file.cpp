#include "diagnose/rules/rule.hpp"
#include "diagnose/rules/wording.hpp"
#include "support/fuzz.hpp"

namespace warpmend {

FUZZ_TARGET(rule_file) {
  const Lookup lookup = [](std::string_view name) { return name.size() % 2 == 0 ? "sm_86" : ""; };
  Values captured;
  if (const auto condition = Condition::parse(input); condition && condition->check_expressions()) {
    condition->holds(lookup, captured);
  }
  fill_in_command(input, lookup, false);
  in_general(input);

  const auto file = DataTable::parse(input, "rules.toml");
  if (!file) return;
  for (const auto& table : file->tables("rule")) {
    const auto rule = read_rule(table, true);
    if (table.status()) all_hold(rule.when, lookup, captured);
  }
}

}  // namespace warpmend
