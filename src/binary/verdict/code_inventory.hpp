#pragma once

#include <optional>
#include <string>
#include <vector>

#include "binary/formats/binary_file.hpp"
#include "binary/formats/kernel.hpp"
#include "catalog/catalog.hpp"

namespace warpmend {

/// Containers that hold device code, were built for the same targets and lie in the same kind of place, so
/// that the driver treats them alike.
struct Build {
  std::vector<const Container*> containers;

  const Container& sample() const { return *containers.front(); }
  Placement placement() const { return sample().placement; }
  /// Ascending.
  std::vector<DeviceCode> code() const;
  /// How many major compute capabilities it has machine code for.
  std::size_t generations() const;
};

/// A file's device code, sorted into builds. A large library has thousands of containers but a few dozen
/// builds, so a verdict needs to unpack next to nothing. The file must outlive it.
class CodeInventory {
 public:
  static Result<CodeInventory> of(const BinaryFile& file, const Catalog& catalog);

  const BinaryFile& file() const { return *file_; }
  /// Those whose containers are all empty are left out.
  const std::vector<Build>& builds() const { return builds_; }
  const std::optional<Version>& toolkit() const { return toolkit_; }
  std::vector<DeviceCode> code() const;
  /// The mangled names of a build's kernels. Unpacks each of its containers, the first time.
  const Strings& kernels(const Build& build);

 private:
  explicit CodeInventory(const BinaryFile& file) : file_(&file) {}
  Result<bool> holds_code(const Build& build, const Catalog& catalog);
  void note_toolkit(const std::optional<Version>& version);

  const BinaryFile* file_;
  std::vector<Build> builds_;
  std::optional<Version> toolkit_;
  std::vector<std::optional<Strings>> kernels_;
};

/// "sm_80, sm_90 and compute_90 PTX"
std::string holdings_in_words(const std::vector<DeviceCode>& code);

}  // namespace warpmend
