#pragma once

#include <map>
#include <memory>
#include <string>

#include "os/files.hpp"
#include "util/byte_source.hpp"
#include "util/text.hpp"

namespace warpmend {

/// The arrays of an .npz file, unpacked as they are read.
class NpzFile {
 public:
  static Result<NpzFile> open(const Path& path);

  /// Without ".npy", in name order.
  Strings names() const;
  /// One member can be read at a time.
  Result<ByteSource> member(const std::string& name) const;

 private:
  std::shared_ptr<void> zip_;
  /// Where each is listed, as minizip counts.
  std::map<std::string, std::uint64_t> members_;
};

}  // namespace warpmend
