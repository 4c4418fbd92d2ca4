#pragma once

#include <optional>
#include <string>
#include <vector>

#include "catalog/architecture.hpp"
#include "catalog/data_folder.hpp"
#include "catalog/finding.hpp"
#include "util/version.hpp"

namespace warpmend {

struct VersionRange {
  std::optional<Version> first;
  std::optional<Version> first_after;

  bool is_everything() const { return !first && !first_after; }
  /// An unknown version is only in the range that holds everything.
  bool holds(const std::optional<Version>& version) const;
};

/// The fields are explained in data/bad-pairs.toml.
struct BadPair {
  std::string id;
  Cause cause = Cause::host_compiler_unsupported;
  VersionRange cuda;
  VersionRange gcc;
  VersionRange glibc;
  std::string processor;
  std::string header;
  std::string declares;
  std::string symptom;
  std::optional<Version> good_cuda;
  std::string otherwise;
  std::string source;
  std::string unverified;
};

/// The fields are explained in data/compiler-bugs.toml.
struct CompilerBug {
  std::string id;
  std::string compiler;
  VersionRange versions;
  Cause cause = Cause::compiler_bug;
  Archs warn_on;
  std::string effect;
  std::string remedy;
  std::string source;
};

/// From data/ and the folders that extend it, where an entry replaces one with the same id.
struct KnownFaults {
  std::vector<BadPair> pairs;
  std::vector<CompilerBug> bugs;

  static Result<KnownFaults> load(const DataFolders& folders);
};

}  // namespace warpmend
