#pragma once

#include <string_view>
#include <utility>

namespace warpmend {

/// Owns a file descriptor.
class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor() { close(); }

  explicit operator bool() const { return number_ >= 0; }
  int get() const { return number_; }
  /// False when written data could not be stored.
  bool close();

 private:
  int number_;
};

bool write_all(int descriptor, std::string_view bytes);

}  // namespace warpmend
