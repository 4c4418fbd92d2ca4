#include "binary/formats/zip.hpp"

#include <unzip.h>

#include <algorithm>
#include <cstring>
#include <memory>

#include "binary/formats/binary_file.hpp"
#include "os/mapped_file.hpp"
#include "util/format.hpp"

namespace warpmend {
namespace {

constexpr std::uint64_t largest_member = 8192 * mebibyte;
constexpr std::uint64_t largest_in_memory = 16 * mebibyte;
/// Libraries shrink to between a half and a tenth; a bomb, a thousandfold.
constexpr std::uint64_t most_expansion = 100;
constexpr std::uint64_t expansion_allowance = 256 * mebibyte;

/// Lets minizip read from memory.
struct ZipSource {
  std::string_view bytes;
  std::uint64_t position = 0;

  static ZipSource& of(voidpf stream) { return *static_cast<ZipSource*>(stream); }

  zlib_filefunc64_def functions() {
    zlib_filefunc64_def table{};
    table.opaque = this;
    table.zopen64_file = [](voidpf self, const void*, int) { return self; };
    table.zread_file = [](voidpf, voidpf stream, void* into, uLong size) -> uLong {
      auto& source = of(stream);
      const auto count = source.bytes.copy(static_cast<char*>(into), size, source.position);
      source.position += count;
      return count;
    };
    table.ztell64_file = [](voidpf, voidpf stream) -> ZPOS64_T { return of(stream).position; };
    table.zseek64_file = [](voidpf, voidpf stream, ZPOS64_T offset, int origin) -> long {
      auto& source = of(stream);
      if (origin == ZLIB_FILEFUNC_SEEK_CUR) offset += source.position;
      if (origin == ZLIB_FILEFUNC_SEEK_END) offset += source.bytes.size();
      if (offset > source.bytes.size()) return -1;
      source.position = offset;
      return 0;
    };
    table.zclose_file = [](voidpf, voidpf) { return 0; };
    table.zerror_file = [](voidpf, voidpf) { return 0; };
    return table;
  }
};

class ZipReader {
 public:
  ZipReader(unzFile zip, const Environment& environment, const ZipVisitor& visitor, std::uint64_t& allowance)
      : zip_(zip), environment_(environment), visitor_(visitor), allowance_(allowance) {}

  Result<> visit_all() {
    std::string name(4096, '\0');
    int status = unzGoToFirstFile(zip_);
    for (; status == UNZ_OK; status = unzGoToNextFile(zip_)) {
      unz_file_info64 member{};
      status = unzGetCurrentFileInfo64(zip_, &member, name.data(), name.size(), nullptr, 0, nullptr, 0);
      if (status != UNZ_OK) break;
      if (member.uncompressed_size == 0) continue;
      const auto member_name = name.substr(0, member.size_filename);
      if (const auto visited = visit(member_name, member); !visited) {
        visitor_.take(member_name, fail(visited.error()));
      }
    }
    if (status == UNZ_END_OF_LIST_OF_FILE) return {};
    return fail("truncated or damaged: the ZIP's list of members is garbled");
  }

 private:
  Result<std::string_view> read(std::size_t most) {
    const int count = unzReadCurrentFile(zip_, buffer_.data(), static_cast<unsigned>(most));
    if (count < 0) return fail("damaged: its compressed data is garbled");
    return std::string_view(buffer_.data(), count);
  }

  Result<> open(const unz_file_info64& member) {
    if ((member.flag & 1U) != 0) return fail("it is encrypted");
    if (member.compression_method != 0 && member.compression_method != Z_DEFLATED) {
      return fail(format("it uses ZIP method {}, and only deflate is read: unpack it and inspect the folder",
                         member.compression_method));
    }
    if (unzOpenCurrentFile(zip_) != UNZ_OK) return fail("damaged: its header contradicts the ZIP's list");
    return {};
  }

  Result<> reserve(std::uint64_t size) {
    if (size > largest_member) return fail(format("it unpacks to {} bytes, past the limit of 8 GiB", size));
    if (size > allowance_) {
      return fail(format("it unpacks to {} bytes, past the limit of {} times the ZIP's size plus 256 MiB",
                         size, most_expansion));
    }
    allowance_ -= size;
    return {};
  }

  Result<> visit(const std::string& name, const unz_file_info64& member) {
    if (auto opened = open(member); !opened) return opened;
    auto piece = read(telling_start);
    if (!piece) return fail(piece.error());
    if (!visitor_.wants(name, *piece)) return {};
    if (auto reserved = reserve(member.uncompressed_size); !reserved) return reserved;

    const auto hand_over = [&](std::string_view bytes) -> Result<> {
      if (bytes.size() != member.uncompressed_size || unzCloseCurrentFile(zip_) != UNZ_OK) {
        return fail("damaged: its checksum or size is wrong");
      }
      visitor_.take(name, bytes);
      return {};
    };
    if (member.uncompressed_size > largest_in_memory) {
      bool first = true;
      return MappedFile::spill(environment_,
                               [&] { return std::exchange(first, false) ? piece : read(buffer_.size()); })
          .and_then([&](const MappedFile& file) { return hand_over(file.bytes()); });
    }
    std::string content;
    for (; piece && !piece->empty(); piece = read(buffer_.size())) content += *piece;
    return piece ? hand_over(content) : fail(piece.error());
  }

  unzFile zip_;
  const Environment& environment_;
  const ZipVisitor& visitor_;
  std::uint64_t& allowance_;
  std::string buffer_ = std::string(mebibyte / 4, '\0');
};

}  // namespace

std::uint64_t unpacking_allowance(std::uint64_t zip_size) {
  return expansion_allowance + most_expansion * zip_size;
}

Result<> visit_zip(std::string_view bytes, const Environment& environment, const ZipVisitor& visitor,
                   std::uint64_t& allowance) {
  // A ZIP that starts with its closing record has no members, and minizip takes it for a broken one.
  if (bytes.starts_with("PK\5\6")) return {};
  ZipSource source{bytes};
  auto functions = source.functions();
  const std::unique_ptr<void, decltype(&unzClose)> zip(unzOpen2_64("", &functions), unzClose);
  if (!zip) return fail("truncated or damaged: the ZIP's list of members is missing");
  return ZipReader(zip.get(), environment, visitor, allowance).visit_all();
}

}  // namespace warpmend
