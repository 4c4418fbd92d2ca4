#include "catalog/known_libraries.hpp"

#include "catalog/data_files.hpp"
#include "util/lists.hpp"

namespace warpmend {

Result<KnownLibraries> KnownLibraries::load(const DataFolders& folders) {
  KnownLibraries known;
  const auto add = [&](const DataTable& file) {
    for (const auto& table : file.tables("library")) {
      const auto name = table.text("name");
      std::erase_if(known.libraries_, [&](const auto& old) { return old.name == name; });
      known.libraries_.push_back(
          {name, table.text("title"), table.texts("headers"), table.texts("links"), table.text("package")});
    }
  };
  return load_data("libraries.toml", folders, add).map([&] { return known; });
}

const KnownLibrary* KnownLibraries::find(std::string_view word) const {
  const auto wanted = lower(word);
  for (const auto& library : libraries_) {
    if (library.name == wanted || has(mapped(library.links, lower), wanted) ||
        has(mapped(library.headers, lower), wanted)) {
      return &library;
    }
  }
  return nullptr;
}

}  // namespace warpmend
