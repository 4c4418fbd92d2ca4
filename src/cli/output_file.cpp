#include "cli/output_file.hpp"

#include "os/scratch.hpp"
#include "util/format.hpp"
#include "util/lists.hpp"

namespace warpmend {
namespace {

Path resolved(const Path& file) { return real_path(current_folder() / file); }

}  // namespace

Result<> check_output_file(const Path& file, const Paths& inputs) {
  if (file.empty()) return {};
  const auto refuse = [&](std::string_view why) {
    return fail(format("cannot write {}: {}", file.string(), why));
  };
  if (is_link(resolved(file))) return refuse("it is a link that leads to no file");
  if (path_exists(file) && !is_file(file)) return refuse("it is not a regular file");
  if (!is_folder(resolved(file).parent_path())) return refuse("its folder does not exist");
  if (has(mapped(inputs, resolved), resolved(file))) return refuse("that would overwrite an input");
  // Better now than after hours of work.
  if (!Scratch::create_in(resolved(file).parent_path())) return refuse("no file can be made in its folder");
  return {};
}

Result<> write_output_file(const Path& file, std::string_view content) {
  return write_file(resolved(file), content);
}

}  // namespace warpmend
