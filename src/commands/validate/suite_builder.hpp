#pragma once

#include <map>
#include <string>

#include "commands/validate/build_cache.hpp"
#include "commands/validate/built_suite.hpp"
#include "commands/validate/suite.hpp"
#include "diagnose/diagnoser.hpp"
#include "os/process.hpp"
#include "toolchain/chosen_toolchain.hpp"
#include "util/progress.hpp"

namespace warpmend {

/// What the builds of all toolchains share. It must outlive them.
struct BuildContext {
  const Suite& suite;
  const Toolchains& installed;
  const Diagnoser& diagnoser;
  const BuildCache& cache;
  const Environment& environment;
  /// For the compilers' temporary files.
  Path scratch;
  Progress& progress;
};

/// Builds the suite with one toolchain, into one folder.
class SuiteBuilder {
 public:
  SuiteBuilder(ChosenToolchain toolchain, Archs gpus, Path folder, const BuildContext& context);

  /// Writes the sources and runtime libraries, and settles which tests can be built. None has a trial yet.
  Result<BuiltSuite> prepare();
  /// For `context.suite.tests[test]`. Nothing for a variant that it does not have. Safe to call from several
  /// threads.
  std::optional<VariantTrial> build(std::size_t test, BuildVariant variant) const;

 private:
  struct Plan {
    TestOutcome obstacle;
    Archs targets;
    Strings library_arguments;
    Paths library_folders;
  };

  Plan plan_for(const TestManifest& test);
  Result<> add_library(const std::string& name, Plan& plan) const;
  /// Builds an empty program, so that a toolchain that cannot work at all does not fail every test.
  const TestOutcome& probe(ProgrammingModel model, const Archs& targets);
  std::optional<VariantTrial> compile(const SuiteTest& test, const Plan& plan, BuildVariant variant) const;
  Result<Finished> run_compiler(Strings arguments, const Path& sources, const Path& program) const;

  ChosenToolchain toolchain_;
  Archs gpus_;
  Path folder_;
  const BuildContext& context_;
  std::string fingerprint_;
  std::vector<Plan> plans_;
  std::map<std::pair<ProgrammingModel, bool>, TestOutcome> probes_;
};

}  // namespace warpmend
