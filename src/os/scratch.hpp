#pragma once

#include <utility>

#include "os/descriptor.hpp"
#include "os/files.hpp"

namespace warpmend {

/// A private temporary folder, removed with this object or, if the process is killed, by the next one that
/// makes a scratch folder in the same place.
class Scratch {
 public:
  /// Picks a place where programs may run and whose path needs no quoting: LD_PRELOAD and Make allow none.
  static Result<Scratch> create(const Environment& environment);
  static Result<Scratch> create_in(const Path& parent);

  Scratch(Scratch&& other) noexcept : path_(std::exchange(other.path_, {})), lock_(std::move(other.lock_)) {}
  Scratch& operator=(Scratch&& other) noexcept {
    std::swap(path_, other.path_);
    std::swap(lock_, other.lock_);
    return *this;
  }
  ~Scratch();

  const Path& path() const { return path_; }

 private:
  explicit Scratch(Path path);

  Path path_;
  Descriptor lock_;
};

}  // namespace warpmend
