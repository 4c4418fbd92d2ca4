#pragma once

#include <string>
#include <string_view>

#include "os/descriptor.hpp"
#include "os/files.hpp"

namespace warpmend {

/// A file or pipe of any size, read in pieces.
class InputStream {
 public:
  /// "-" is standard input. The error is the system's reason alone.
  static Result<InputStream> open(const Path& path);

  bool is_terminal() const;
  /// Valid until the next call; empty at the end.
  Result<std::string_view> read();

 private:
  explicit InputStream(Descriptor descriptor);

  Descriptor descriptor_;
  std::string buffer_;
};

}  // namespace warpmend
