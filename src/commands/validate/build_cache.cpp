#include "commands/validate/build_cache.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "os/cache_files.hpp"
#include "os/copying.hpp"
#include "util/format.hpp"
#include "util/lists.hpp"

namespace warpmend {

std::string digest_of(const Strings& parts) {
  std::string all;
  for (const auto& part : parts) all.append(format("{}:", part.size())).append(part);
  const auto hash = XXH3_128bits(all.data(), all.size());
  return format("{:016x}{:016x}", hash.high64, hash.low64);
}

std::string fingerprint_of(const ChosenToolchain& toolchain, const Environment& environment) {
  Paths files{toolchain.host.cxx};
  if (const auto& toolkit = toolchain.toolkit) {
    for (const auto* name : {"nvcc", "ptxas", "nvlink", "cudafe++", "../nvvm/bin/cicc"})
      files.push_back(toolkit->nvcc.parent_path() / name);
    files.push_back(toolkit->include_folder / "cuda_runtime_api.h");
  }
  Strings parts{toolchain.title()};
  append(parts, mapped(files, stamp_of));
  for (const auto* name : {"NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS", "PTXAS_FLAGS", "CUDAFE_FLAGS", "CPATH",
                           "CPLUS_INCLUDE_PATH", "LIBRARY_PATH", "COMPILER_PATH"}) {
    parts.push_back(environment.get(name));
  }
  return digest_of(parts);
}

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
