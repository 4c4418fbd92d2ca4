#pragma once

#include <string>

#include "util/environment.hpp"
#include "os/files.hpp"
#include "util/text.hpp"
#include "toolchain/chosen_toolchain.hpp"

namespace warpmend {

/// A hash of `parts`, in hexadecimal.
std::string digest_of(const Strings& parts);
/// Changes when any program of the toolchain does, or a variable that steers them.
std::string fingerprint_of(const ChosenToolchain& toolchain, const Environment& environment);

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
