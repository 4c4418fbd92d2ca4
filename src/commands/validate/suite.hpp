#pragma once

#include <map>
#include <string>
#include <vector>

#include "commands/validate/test_manifest.hpp"
#include "os/files.hpp"

namespace warpmend {

/// Contents by their path below one folder.
using SourceFiles = std::map<std::string, std::string>;

struct SuiteTest {
  TestManifest manifest;
  SourceFiles files;

  /// Those that are compiled.
  Strings sources() const;
  /// Below the suite's folder.
  Path folder() const { return Path(manifest.group) / manifest.name; }
};

struct Suite {
  /// By group, then by name.
  std::vector<SuiteTest> tests;
  SourceFiles includes;

  /// The built-in tests, then those of each folder, where a test or header replaces one of the same name.
  /// `only` is as `is_selected` takes it.
  static Result<Suite> load(const Paths& folders, const Strings& only);
  Result<> write_to(const Path& folder) const;
};

/// Whether what `Suite::write_to` wrote holds only built-in files. Those tests write nothing but their
/// results.
bool is_built_in_suite(const Path& folder);

Result<> write_files(const SourceFiles& files, const Path& folder);

}  // namespace warpmend
