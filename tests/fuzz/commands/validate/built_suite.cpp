#include "commands/validate/built_suite.hpp"

#include "support/fuzz.hpp"

namespace warpmend {

FUZZ_TARGET(built_suite) {
  if (const auto manifest = TestManifest::parse("bugs", "name", std::string(input), "test.toml")) {
    for (const auto& rule : manifest->results) require(!contains(rule.file, "/"));
  }
  const auto suite = BuiltSuite::parse(input, "folder");
  if (!suite) return;
  for (const auto& test : suite->tests) {
    for (const auto& trial : test.trials) require(!trial.outcome.passed() || !contains(trial.program, "/"));
  }
}

}  // namespace warpmend
