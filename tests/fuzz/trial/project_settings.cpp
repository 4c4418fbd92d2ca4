#include "commands/bisect/flag_changes.hpp"
#include "commands/matrix/conclusions.hpp"
#include "commands/matrix/toolchain_axis.hpp"
#include "support/fuzz.hpp"

namespace warpmend {

FUZZ_TARGET(project_settings) {
  const auto settings = ProjectSettings::parse(input, "warpmend.toml", "/nowhere");
  if (!settings) return;
  settings->commands();
  JudgingRules::from(*settings);
  require(!toolchain_axis(*settings).empty());
  const auto flags = split_arguments(settings->text("flags"));
  const auto others = split_arguments(settings->text("workarounds"));
  const FlagChanges changes(flags, others);
  if (changes.size() > 0) changes.flags_with({0});
  overridden_arguments({.program = "nvcc", .line = CompilerLine(others, CompilerKind::nvcc)},
                       {.flags = flags, .dropped_flags = others});
}

}  // namespace warpmend
