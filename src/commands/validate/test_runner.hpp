#pragma once

#include <functional>
#include <optional>

#include "commands/validate/built_suite.hpp"
#include "sandbox/sandbox_kind.hpp"
#include "toolchain/driver.hpp"
#include "util/clock.hpp"
#include "util/progress.hpp"

namespace warpmend {

struct RunContext {
  const Environment& environment;
  /// Null when programs are only built.
  const Driver* driver;
  int runs;
  Seconds time_limit;
  Path scratch;
  Progress& progress;
  /// Nothing while all the programs are warpmend's own.
  std::optional<SandboxKind> sandbox;
};

/// Builds a variant that is wanted only after a failure. Empty where no compiler is at hand.
using LateBuild = std::function<std::optional<VariantTrial>(BuildVariant)>;

/// Runs each variant of one test as often as asked, and after a failure the retry that finds the stage.
TestResult run_test(const BuiltSuite& suite, const BuiltTest& test, const RunContext& context,
                    const LateBuild& late_build);

}  // namespace warpmend
