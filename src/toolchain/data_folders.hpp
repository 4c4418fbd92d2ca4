#pragma once

#include "catalog/data_folder.hpp"
#include "util/environment.hpp"

namespace warpmend {

/// Those that exist of /etc/warpmend, the user's configuration folder, the folders in WARPMEND_DATA, and the
/// project's .warpmend.
DataFolders data_folders(const Environment& environment, const Path& project);
DataFolder data_folder_at(const Path& folder);

}  // namespace warpmend
