#pragma once

#include <string>
#include <vector>

#include "commands/validate/validation.hpp"

namespace warpmend {

struct BuiltTest {
  TestManifest manifest;
  /// Set, as a skip, when nothing was built.
  TestOutcome obstacle;
  /// A trial that passed was only built.
  std::vector<VariantTrial> trials;
  /// Of libraries that are too large to travel.
  Paths library_folders;
};

/// One toolchain's programs: a folder with build.json, bin/, lib/ and the sources in suite/. It can be moved.
struct BuiltSuite {
  Path folder;
  ValidatedToolchain toolchain;
  /// The major CUDA release that the driver must support; 0 for any.
  int cuda_major = 0;
  std::vector<BuiltTest> tests;

  Result<> save() const;
  /// From the text of a build.json.
  static Result<BuiltSuite> parse(std::string_view text, const Path& folder);
  /// Those in the folders below `folder`, or the one in itself.
  static Result<std::vector<BuiltSuite>> load_all(const Path& folder);
};

}  // namespace warpmend
