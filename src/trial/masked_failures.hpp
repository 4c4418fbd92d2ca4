#pragma once

#include <string>
#include <vector>

#include "capture/captured_build.hpp"
#include "project/project.hpp"

namespace warpmend {

/// What failed in a build that exited with status 0: behind `| tee`, in a script without `set -e`, in a loop.
struct MaskedFailures {
  /// Neither configure probes, nor compiles that succeeded on another try.
  std::vector<CompileCall> compiles;
  /// Make's or Ninja's own last word, for a step that was no compile.
  std::string complaint;

  explicit operator bool() const { return !compiles.empty() || !complaint.empty(); }
  /// "the compile of k.cu failed"
  std::string in_words() const;
};

MaskedFailures masked_failures(const CapturedBuild& build, const Project& project);

/// A compile that only asks what the toolchain can do, so that it may fail or differ.
bool is_probe(const CompileCall& call, std::string_view log, const Project& project);

}  // namespace warpmend
