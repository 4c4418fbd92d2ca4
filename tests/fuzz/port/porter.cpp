#include "support/fuzz.hpp"
#include "support/ported_text.hpp"

namespace warpmend {

FUZZ_TARGET(porter) {
  // The input is the compiler's messages too, so that a line may blame itself.
  const auto ported = ported_text(input, input);
  for (const auto& [path, edit] : ported.edits)
    require(edit.before != edit.after && !unified_diff({{path, edit}}, "/").empty());
  for (const auto& check : ported.checks) require(check.place.line <= lines_of(input).size());
}

FUZZ_TARGET(code_pattern) {
  const auto parts = split(input, "@");
  const auto pattern = parts.size() == 3 ? CodePattern::create(parts[0], parts[1]) : fail("");
  if (!pattern) return;
  const CompiledCode code(parts[2], {1});
  RangeEdits edits(parts[2]);
  for (const auto& match : pattern->find_all(code)) {
    require(match.tokens.holds(match.anchor));
    edits.add(pattern->edits_for(code, match, edits));
  }
  require(!edits.empty() || edits.applied() == parts[2]);
}

FUZZ_TARGET(preprocessed) {
  Survey survey(
      [&](const Path& file) {
        return file.extension() == ".cu" ? std::optional(std::string(input)) : std::nullopt;
      },
      {"A"});
  survey.add_unit({input, "/", true});
  for (const auto& [path, file] : survey.files()) require(file.shown_lines == file.shown_on_device);
}

}  // namespace warpmend
