#pragma once

#include <cstddef>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "os/descriptor.hpp"
#include "os/files.hpp"

namespace warpmend {

/// Memory that another process shares with this one.
class SharedMemory {
 public:
  SharedMemory() = default;
  /// Empty unless the file has exactly that size.
  SharedMemory(const Descriptor& file, std::size_t size);
  SharedMemory(SharedMemory&& other) noexcept : bytes_(std::exchange(other.bytes_, {})) {}
  SharedMemory& operator=(SharedMemory&& other) noexcept {
    std::swap(bytes_, other.bytes_);
    return *this;
  }
  ~SharedMemory();

  void* start() const { return bytes_.data(); }

 private:
  std::span<char> bytes_;
};

/// A socket in a private folder, through which agents send whole messages.
class LocalServer {
 public:
  struct Event {
    /// Never used again for another.
    int client = 0;
    /// Empty when the client has gone.
    std::string message;
    /// One that came with the message.
    Descriptor file;
  };

  static Result<LocalServer> listen(const Path& folder, std::string_view name, std::size_t longest_message);

  /// What has arrived, waiting that long for anything to.
  std::vector<Event> receive(int milliseconds);
  void answer(int client, std::string_view message);

 private:
  Descriptor listener_;
  std::map<int, Descriptor> clients_;
  int count_ = 0;
  std::string buffer_;
};

}  // namespace warpmend
