#pragma once

#include <functional>
#include <span>
#include <string_view>

#include "catalog/data_folder.hpp"
#include "catalog/data_table.hpp"
#include "util/embedded.hpp"

namespace warpmend {

/// The files directly under data/.
std::span<const EmbeddedFile> built_in_tables();

/// Hands `load` the built-in file `name`, then each folder's file of that name.
Result<> load_data(std::string_view name, const DataFolders& folders,
                   const std::function<void(const DataTable&)>& load);

}  // namespace warpmend
