#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "catalog/data_folder.hpp"
#include "util/text.hpp"

namespace warpmend {

struct KnownLibrary {
  std::string name;
  /// "cuBLAS"
  std::string title;
  Strings headers;
  /// As -l takes them.
  Strings links;
  /// On conda-forge.
  std::string package;
};

/// NVIDIA's libraries, from data/libraries.toml and the folders that extend it.
class KnownLibraries {
 public:
  static Result<KnownLibraries> load(const DataFolders& folders);

  const std::vector<KnownLibrary>& all() const { return libraries_; }
  /// By its name, a link name or a header, in any case; null when unknown.
  const KnownLibrary* find(std::string_view word) const;

 private:
  std::vector<KnownLibrary> libraries_;
};

}  // namespace warpmend
