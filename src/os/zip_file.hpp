#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "util/byte_source.hpp"
#include "util/path.hpp"

namespace warpmend {

struct ZipMember {
  std::string name;
  /// Once unpacked.
  std::uint64_t size = 0;
  unsigned method = 0;
  bool is_encrypted = false;
  /// Where it is listed, as minizip counts.
  std::uint64_t place = 0;
};

/// A ZIP file, wheel or .npz, whose members are unpacked as they are read.
class ZipFile {
 public:
  /// Small, since it often shows that the rest is not wanted.
  static constexpr std::size_t first_piece_size = 8192;

  static Result<ZipFile> open(const Path& path);
  /// `bytes` must outlive the result.
  static Result<ZipFile> in_memory(std::string_view bytes);

  /// As far as their list can be read.
  const std::vector<ZipMember>& members() const { return members_; }
  /// An error when that list is garbled after those.
  const Result<>& status() const { return status_; }
  /// One member can be read at a time. Its checksum and size are checked at its end.
  Result<ByteSource> read(const ZipMember& member) const;

 private:
  static Result<ZipFile> list(std::shared_ptr<void> zip);

  std::shared_ptr<void> zip_;
  std::vector<ZipMember> members_;
  Result<> status_;
};

}  // namespace warpmend
