#include "project/inventory.hpp"

#include <algorithm>

#include "util/lists.hpp"
#include "util/text.hpp"

namespace warpmend {
namespace {

/// What CMake adds when it is configured in the source folder itself.
bool is_generated_in_source(const Path& entry) {
  return has(Strings{"CMakeCache.txt", "CMakeFiles", "cmake_install.cmake", "build.ninja", ".ninja_log",
                     ".ninja_deps"},
             entry.filename());
}

/// False when there are too many entries.
bool walk(const Path& folder, Inventory& found, bool descend) {
  const auto entries = list_folder(folder);
  if (!found.folders.empty() && is_borrowed(folder, entries)) {
    found.borrowed.push_back(folder);
    return true;
  }
  found.folders.push_back(folder);
  const bool configured = has(entries, folder / "CMakeCache.txt") || has(entries, folder / "meson-private");
  if (configured && !has(entries, folder / "CMakeLists.txt")) return true;
  for (const auto& entry : entries) {
    if (configured && is_generated_in_source(entry)) continue;
    if (is_link(entry) || !is_folder(entry)) {
      found.files.push_back(entry);
    } else if (!descend) {
      found.borrowed.push_back(entry);
    } else if (found.files.size() + found.folders.size() > Inventory::most_entries ||
               !walk(entry, found, true)) {
      return false;
    }
  }
  return true;
}

}  // namespace

bool is_borrowed(const Path& folder, const Paths& entries) {
  const auto holds = [&](std::string_view name) { return has(entries, folder / name); };
  return has(Strings{".git", "node_modules", ".cache"}, folder.filename()) || holds("conda-meta") ||
         holds("pyvenv.cfg") || (holds("nvvm") && holds("bin"));
}

bool is_configured_folder(const Path& folder) {
  return is_file(folder / "CMakeCache.txt") || is_folder(folder / "meson-private");
}

bool Inventory::holds(const Path& path) const {
  return std::ranges::any_of(roots, [&](const Path& root) { return is_within(path, root); });
}

void Inventory::add_root(const Path& root, const Path& home) {
  const auto covers_root = [&](const Path& folder) { return is_within(root, folder); };
  if (!is_folder(root) || has(roots, root) || (holds(root) && std::ranges::none_of(borrowed, covers_root)))
    return;
  Inventory found;
  const bool shared_place = root == home || root == root.root_path() || root == "/tmp";
  if (shared_place || !walk(root, found, true)) {
    found = {};
    walk(root, found, false);
  }
  // What is listed already was listed before any build ran, and stays as it was.
  const auto listed = [&](const Path& path) {
    return std::ranges::any_of(roots,
                               [&](const Path& old) { return is_within(old, root) && is_within(path, old); });
  };
  std::erase(borrowed, root);
  for (auto [to, from] :
       {std::pair{&folders, &found.folders}, {&files, &found.files}, {&borrowed, &found.borrowed}}) {
    std::erase_if(*from, listed);
    append(*to, *from);
  }
  roots.push_back(root);
}

}  // namespace warpmend
