#include "numerics/npz_file.hpp"

#include "os/copying.hpp"
#include "util/format.hpp"
#include "util/lists.hpp"

namespace warpmend {
namespace {

// Arrays of zeros shrink a thousandfold as a bomb does, but are compared quickly.
constexpr std::uint64_t most_expansion = 200;
constexpr std::uint64_t expansion_allowance = 4096 * mebibyte;

}  // namespace

Result<NpzFile> NpzFile::open(const Path& path) {
  if (!is_file(path)) return fail("an .npz file cannot be read from a pipe");
  auto zip = ZipFile::open(path);
  if (!zip || !zip->status()) return fail(zip ? zip->status().error() : zip.error());
  NpzFile file;
  auto allowance = expansion_allowance + most_expansion * size_of_file(path);
  for (const auto& member : zip->members()) {
    if (member.size > allowance) {
      return fail(
          format("it unpacks to over {} times its size plus 4 GiB; if it is meant to, unzip it and compare "
                 "the folders",
                 most_expansion));
    }
    allowance -= member.size;
  }
  for (const auto& member : zip->members()) {
    if (member.name.ends_with('/') && member.size == 0) continue;
    const auto name = member.name.substr(0, member.name.size() - (member.name.ends_with(".npy") ? 4 : 0));
    if (!file.members_.emplace(name, member).second)
      return fail(format("it has two arrays named \"{}\"", shortened(name, 60)));
  }
  file.zip_ = std::move(*zip);
  return file;
}

Strings NpzFile::names() const {
  return mapped(members_, [](const auto& member) { return member.first; });
}

Result<ByteSource> NpzFile::member(const std::string& name) const { return zip_.read(members_.at(name)); }

}  // namespace warpmend
