#pragma once

#include <map>
#include <string>

#include "os/zip_file.hpp"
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
  ZipFile zip_;
  std::map<std::string, ZipMember> members_;
};

}  // namespace warpmend
