#pragma once

#include <functional>
#include <span>
#include <string_view>

#include "util/embedded.hpp"
#include "os/files.hpp"
#include "catalog/data_table.hpp"

namespace warpmend {

/// The files directly under data/.
std::span<const EmbeddedFile> built_in_tables();

/// The existing folders that extend data/, weakest first: /etc/warpmend, the user's configuration folder,
/// those in WARPMEND_DATA, and the project's .warpmend.
Paths data_folders(const Environment& environment, const Path& project);

/// Hands `load` the built-in file `name`, then each folder's file of that name.
Result<> load_data(std::string_view name, const Paths& folders,
                   const std::function<void(const DataTable&)>& load);

}  // namespace warpmend
