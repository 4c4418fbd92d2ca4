#pragma once

#include <functional>
#include <string_view>
#include <utility>

#include "os/files.hpp"

namespace warpmend {

/// A file's content in memory, without the heap: only the pages that are read are loaded.
class MappedFile {
 public:
  /// The error names the cause but not the path.
  static Result<MappedFile> open(const Path& path);
  /// Maps a nameless temporary file that holds all that `next_piece` yields before its first empty piece.
  static Result<MappedFile> spill(const Environment& environment,
                                  const std::function<Result<std::string_view>()>& next_piece);

  MappedFile(MappedFile&& other) noexcept : bytes_(std::exchange(other.bytes_, {})) {}
  MappedFile& operator=(MappedFile&& other) noexcept {
    std::swap(bytes_, other.bytes_);
    return *this;
  }
  ~MappedFile();

  std::string_view bytes() const { return bytes_; }

 private:
  explicit MappedFile(std::string_view bytes) : bytes_(bytes) {}
  static Result<MappedFile> map(int descriptor);

  std::string_view bytes_;
};

}  // namespace warpmend
