#include "commands/fix/saved_patch.hpp"

#include "os/cache_files.hpp"
#include "util/digest.hpp"
#include "util/format.hpp"

namespace warpmend {

Result<Path> save_patch(const Recipe& recipe, const Environment& environment) {
  const auto folder = cache_folder(environment) / "patches";
  if (!folder.is_absolute()) return fail("there is no home folder");
  for (const auto& old : list_folder(folder)) drop_if_unused(old);
  const auto patch = recipe.patch();
  // Named by its content, so that a line from an earlier report still applies the patch that it showed.
  const auto file = folder / format("{}.patch", digest_of({patch}).substr(0, 10));
  return make_folders(folder).and_then([&] { return write_file(file, patch); }).map([&] {
    return Path(file);
  });
}

}  // namespace warpmend
