#include "catalog/catalog.hpp"
#include "catalog/data_table.hpp"
#include "catalog/known_faults.hpp"
#include "catalog/known_libraries.hpp"
#include "diagnose/rules/api_table.hpp"
#include "support/fuzz.hpp"
#include "support/temp_tree.hpp"
#include "toolchain/data_folders.hpp"

namespace warpmend {

/// The input is each of the tables that a site or a user may extend.
FUZZ_TARGET(site_tables) {
  static const TempTree site;
  if (!DataTable::parse(input, "table.toml")) return;
  for (const auto* name : {"toolkits.toml", "gpus.toml", "bad-pairs.toml", "compiler-bugs.toml",
                           "libraries.toml", "apis.toml", "visual-studio.toml"})
    site.add(name, input);
  const DataFolders folders{data_folder_at(site.path())};
  if (const auto catalog = Catalog::load(folders)) {
    for (const auto& release : catalog->releases()) require(!release.archs.empty());
    static_cast<void>(catalog->gpu_arch("RTX 3090"));
  }
  if (const auto faults = KnownFaults::load(folders)) require(!faults->bugs.empty());
  if (const auto libraries = KnownLibraries::load(folders)) require(libraries->find("cublas") != nullptr);
  if (ApiTable apis; apis.load(folders)) require(apis.about("std::vector").contains("header"));
}

}  // namespace warpmend
