#include "numerics/npz_file.hpp"

#include <unzip.h>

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
  NpzFile file;
  // A ZIP that starts with its closing record has no members, and minizip takes it for a broken one.
  constexpr std::size_t closing_size = 22;
  const auto start = read_start(path, closing_size + 1);
  if (start.starts_with("PK\5\6") && start.size() == closing_size) return file;
  if (!is_file(path)) return fail("an .npz file cannot be read from a pipe");
  auto* zip = unzOpen64(path.c_str());
  if (!zip) return fail("it is cut short or damaged: the list of its arrays is missing");
  file.zip_.reset(zip, unzClose);
  auto allowance = expansion_allowance + most_expansion * size_of_file(path);
  std::optional<std::string> repeated;
  int status = unzGoToFirstFile(zip);
  for (; status == UNZ_OK; status = unzGoToNextFile(zip)) {
    std::string name(4096, '\0');
    unz_file_info64 member{};
    status = unzGetCurrentFileInfo64(zip, &member, name.data(), name.size(), nullptr, 0, nullptr, 0);
    if (status != UNZ_OK) break;
    if (member.uncompressed_size > allowance) {
      return fail(
          format("it unpacks to over {} times its size plus 4 GiB; if it is meant to, unzip it and compare "
                 "the folders",
                 most_expansion));
    }
    allowance -= member.uncompressed_size;
    name.resize(std::min<std::size_t>(name.size(), member.size_filename));
    if (name.ends_with(".npy")) name.resize(name.size() - 4);
    if (name.ends_with('/') && member.uncompressed_size == 0) continue;
    if (!file.members_.emplace(name, unzGetOffset64(zip)).second) repeated = name;
  }
  if (status != UNZ_END_OF_LIST_OF_FILE) return fail("it is damaged: the list of its arrays is garbled");
  if (repeated) return fail(format("it has two arrays named \"{}\"", shortened(*repeated, 60)));
  return file;
}

Strings NpzFile::names() const {
  return mapped(members_, [](const auto& member) { return member.first; });
}

Result<ByteSource> NpzFile::member(const std::string& name) const {
  if (unzSetOffset64(zip_.get(), members_.at(name)) != UNZ_OK || unzOpenCurrentFile(zip_.get()) != UNZ_OK) {
    return fail("it is damaged, or packed with another method than deflate");
  }
  return [zip = zip_, buffer = std::string(mebibyte / 16, '\0'),
          ended = false]() mutable -> Result<std::string_view> {
    if (ended) return std::string_view();
    const int count = unzReadCurrentFile(zip.get(), buffer.data(), static_cast<unsigned>(buffer.size()));
    ended = count == 0;
    if (count < 0 || (ended && unzCloseCurrentFile(zip.get()) != UNZ_OK))
      return fail("it is damaged: its data does not match its checksum");
    return std::string_view(buffer.data(), count);
  };
}

}  // namespace warpmend
