#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "trial/chance.hpp"
#include "trial/settings.hpp"

namespace warpmend {

enum class Symptom : std::uint8_t { none, build_failed, test_failed, output_changed, untestable };
enum class BisectOutcome : std::uint8_t { found, good_end_fails, bad_end_passes, could_not_tell };

std::string_view id_of(Symptom symptom);
std::string_view id_of(BisectOutcome outcome);

struct BisectEnd {
  std::optional<ToolchainSpec> toolchain;
  Strings flags;
  std::string commit;
};

/// The options that only `bisect` has, as typed.
struct BisectArguments {
  std::string good, bad, good_flags, bad_flags, toolchain, bundle;
  bool install = false;
};

struct BisectRequest {
  ProjectCommands commands;
  CompareOptions compare;
  BisectEnd good;
  BisectEnd bad;
  /// Set when the ends are commits.
  Path repository;
  bool may_install = false;
  int least_runs = 1;
  double confidence = 0.95;
  Path bundle;

  static Result<BisectRequest> read(const BisectArguments& given, const ProjectSettings& settings,
                                    const Environment& environment);
};

/// What is empty was not found, or does not differ.
struct BisectCulprit {
  std::string toolchain;
  std::string last_good_toolchain;
  std::string commit;
  /// Its short name and subject.
  std::string commit_title;
  /// "ptxas" or "front-end".
  std::string stage;
  /// What the bad side has, and what it lacks.
  Strings flags;
  Strings missing_flags;
  Strings files;
  /// The same files. Those of one group fail only together.
  std::vector<Strings> file_groups;
  /// Toolchains or commits that may be the first bad one too, but could not be tested.
  Strings candidates;
};

/// How to compile some files so that the bad side passes.
struct BisectWorkaround {
  /// Empty for the whole build.
  Strings files;
  Strings flags;
  Strings dropped_flags;
  std::string toolchain;

  /// "Compile a.cu with -Xptxas -O0"
  std::string in_words() const;
};

struct Bisection {
  BisectOutcome outcome = BisectOutcome::could_not_tell;
  Symptom symptom = Symptom::none;
  /// How the end that fails does so.
  std::string problem;
  std::string good;
  std::string bad;
  BisectCulprit culprit;
  /// Only one that was seen to work.
  std::optional<BisectWorkaround> workaround;
  /// How far the search could not go, and why.
  Strings notes;
  std::optional<RunCount> intermittent;
  double confidence = 0;
  std::size_t builds = 0;
  std::size_t test_runs = 0;
  std::size_t sources = 0;
  std::optional<SandboxKind> sandbox;
  Path bundle;
  std::vector<Finding> findings;
};

Result<Bisection> bisect(const BisectRequest& request, std::optional<SandboxKind> sandbox,
                         const Environment& environment, Progress& progress);

}  // namespace warpmend
