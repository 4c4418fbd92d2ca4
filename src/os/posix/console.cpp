#include "os/console.hpp"

#include <poll.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <array>

#include "os/descriptor.hpp"
#include "os/interrupt.hpp"
#include "util/text.hpp"

namespace warpmend {
namespace {

int descriptor_of(Stream stream) { return stream == Stream::out ? STDOUT_FILENO : STDERR_FILENO; }

}  // namespace

bool write_to(Stream stream, std::string_view text) { return write_all(descriptor_of(stream), text); }

std::optional<int> terminal_width(Stream stream) {
  winsize size{};
  if (ioctl(descriptor_of(stream), TIOCGWINSZ, &size) != 0) return std::nullopt;
  return size.ws_col > 0 ? size.ws_col : 80;
}

bool confirm(std::string_view question) {
  if (isatty(STDIN_FILENO) == 0 || isatty(STDERR_FILENO) == 0) return false;
  write_to(Stream::err, std::string(question) + " [y/N] ");
  for (pollfd input{STDIN_FILENO, POLLIN, 0}; poll(&input, 1, 100) <= 0;) {
    if (interrupted()) return false;
  }
  std::array<char, 256> line{};
  const auto size = read(STDIN_FILENO, line.data(), line.size());
  const auto answer = lower(trim({line.data(), size > 0 ? static_cast<std::size_t>(size) : 0}));
  return answer == "y" || answer == "yes";
}

}  // namespace warpmend
