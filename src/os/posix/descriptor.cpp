#include "os/descriptor.hpp"

#include <poll.h>
#include <unistd.h>

#include <cerrno>

namespace warpmend {

bool Descriptor::close() { return number_ < 0 || ::close(std::exchange(number_, -1)) == 0; }

bool write_all(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    const auto count = write(descriptor, bytes.data(), bytes.size());
    // Whoever started us may have made the pipe non-blocking.
    if (pollfd waiting{descriptor, POLLOUT, 0}; count < 0 && errno == EAGAIN) {
      poll(&waiting, 1, -1);
    } else if (count < 0 && errno != EINTR) {
      return false;
    }
    if (count > 0) bytes.remove_prefix(count);
  }
  return true;
}

}  // namespace warpmend
