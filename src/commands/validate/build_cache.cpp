#include "commands/validate/build_cache.hpp"

#include "os/cache_files.hpp"
#include "os/copying.hpp"

namespace warpmend {

Result<> copy_program(const Path& from, const Path& to) {
  return read_file(from, 1024 * mebibyte)
      .and_then([&](const std::string& bytes) { return write_file(to, bytes); })
      .and_then([&] { return make_executable(to); });
}

BuildCache::BuildCache(const Environment& environment) {
  const auto folder = cache_folder(environment) / "validate";
  if (!folder.is_absolute() || !make_folders(folder)) return;
  folder_ = folder;
  for (const auto& entry : list_folder(folder_)) drop_if_unused(entry);
}

bool BuildCache::fetch(const std::string& key, const Path& program) const {
  return !folder_.empty() && size_of_file(folder_ / key) > 0 && copy_program(folder_ / key, program);
}

void BuildCache::store(const std::string& key, const Path& program) const {
  if (!folder_.empty()) std::ignore = copy_program(program, folder_ / key);
}

}  // namespace warpmend
