#include "os/copying.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <array>
#include <memory>
#include <system_error>

#include "os/descriptor.hpp"
#include "util/format.hpp"

namespace warpmend {

namespace fs = std::filesystem;

std::uintmax_t size_of_file(const Path& file) {
  std::error_code error;
  const auto size = fs::file_size(file, error);
  return error ? 0 : size;
}

Result<> copy_with_time(const Path& from, const Path& to) {
  std::error_code error;
  fs::copy_file(from, to, error);
  if (!error) fs::permissions(to, fs::perms::owner_write, fs::perm_options::add, error);
  if (!error) fs::last_write_time(to, fs::last_write_time(from, error), error);
  if (error) return fail(format("cannot copy {} to {}: {}", from.string(), to.string(), error.message()));
  return {};
}

void backdate(const Path& file) {
  // Not zero, which Make and Ninja take for a missing file.
  constexpr std::array<timespec, 2> second_day_of_1970{{{86400, 0}, {86400, 0}}};
  utimensat(AT_FDCWD, file.c_str(), second_day_of_1970.data(), AT_SYMLINK_NOFOLLOW);
}

Result<std::function<bool(std::string_view)>> open_for_writing(const Path& file) {
  const auto output =
      std::make_shared<Descriptor>(open(file.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666));
  if (!*output) return fail(format("cannot write {}: {}", file.string(), last_system_error()));
  return [output](std::string_view bytes) { return write_all(output->get(), bytes); };
}

Result<> make_link(const Path& target, const Path& link) {
  std::error_code error;
  fs::create_symlink(target, link, error);
  if (error) return fail(format("cannot create the link {}: {}", link.string(), error.message()));
  return {};
}

Path link_target(const Path& link) {
  std::error_code ignored;
  return fs::read_symlink(link, ignored);
}

}  // namespace warpmend
