#include "catalog/data_files.hpp"

#include "util/lists.hpp"

namespace warpmend {
namespace {

constexpr int data_format_version = 1;

Result<> load_text(std::string_view text, std::string file_name,
                   const std::function<void(const DataTable&)>& load) {
  return DataTable::parse_versioned(text, std::move(file_name), data_format_version)
      .and_then([&](const auto& table) {
        load(table);
        return table.status();
      });
}

}  // namespace

Paths data_folders(const Environment& environment, const Path& project) {
  const Path configured = environment.get("XDG_CONFIG_HOME");
  Paths folders{"/etc/warpmend"};
  // Without a home, the path would lead into whatever folder we are in, and `validate` would run its code.
  if (const auto own = configured.empty() ? Path(environment.get("HOME")) / ".config" : configured;
      own.is_absolute())
    folders.push_back(own / "warpmend");
  append(folders, environment.paths("WARPMEND_DATA"));
  folders.push_back(project / ".warpmend");
  std::erase_if(folders, [](const Path& folder) { return !is_folder(folder); });
  return folders;
}

Result<> load_data(std::string_view name, const Paths& folders,
                   const std::function<void(const DataTable&)>& load) {
  for (const auto& file : built_in_tables()) {
    if (file.name != name) continue;
    if (auto loaded = load_text(file.content, "data/" + std::string(name), load); !loaded) return loaded;
  }
  for (const auto& folder : folders) {
    const auto path = folder / name;
    if (!path_exists(path)) continue;
    auto loaded = read_file(path).and_then([&](const auto& text) { return load_text(text, path, load); });
    if (!loaded) return loaded;
  }
  return {};
}

}  // namespace warpmend
