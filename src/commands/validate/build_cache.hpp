#pragma once

#include <string>

#include "os/files.hpp"
#include "util/environment.hpp"

namespace warpmend {

/// Built programs in the user's cache folder. A cache that cannot be written is just empty.
class BuildCache {
 public:
  /// Drops what was built more than 30 days ago.
  explicit BuildCache(const Environment& environment);

  bool fetch(const std::string& key, const Path& program) const;
  void store(const std::string& key, const Path& program) const;

 private:
  Path folder_;
};

/// Copies in one step, so that no reader sees half of it.
Result<> copy_program(const Path& from, const Path& to);

}  // namespace warpmend
