#include "os/input_stream.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>

#include "util/clock.hpp"
#include "util/format.hpp"
#include "util/text.hpp"

namespace warpmend {
namespace {

constexpr Seconds longest_wait_for_writer{5};

bool has_input(int descriptor, int milliseconds) {
  pollfd waiting{descriptor, POLLIN, 0};
  return poll(&waiting, 1, milliseconds) > 0;
}

/// Whether a program has the FIFO open for writing. Unlike read, tee takes nothing out of it.
bool has_writer(int fifo) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) return true;
  const std::array<Descriptor, 2> owned{Descriptor(ends[0]), Descriptor(ends[1])};
  return tee(fifo, owned[1].get(), 1, SPLICE_F_NONBLOCK) != 0;
}

Result<> check_source(int descriptor) {
  struct stat status{};
  struct stat null{};
  if (fstat(descriptor, &status) != 0) return fail(last_system_error());
  const bool is_null = stat("/dev/null", &null) == 0 && status.st_rdev == null.st_rdev;
  if (S_ISBLK(status.st_mode) || (S_ISCHR(status.st_mode) && !is_null && isatty(descriptor) == 0))
    return fail("it is a device, not a file or a pipe");
  if (!S_ISFIFO(status.st_mode)) return {};
  for (const Stopwatch waited; waited.elapsed() < longest_wait_for_writer;) {
    if (has_writer(descriptor) || has_input(descriptor, 20)) return {};
  }
  return fail(
      format("it is a FIFO that nothing has opened for writing in {}; to wait longer, pipe it through cat",
             duration_in_words(longest_wait_for_writer.count())));
}

}  // namespace

InputStream::InputStream(Descriptor descriptor)
    : descriptor_(std::move(descriptor)), buffer_(std::size_t{64} << 10U, '\0') {}

Result<InputStream> InputStream::open(const Path& path) {
  // Without O_NONBLOCK, opening a FIFO would wait for ever.
  Descriptor descriptor(path == "-" ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                    : ::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  if (!descriptor) return fail(last_system_error());
  return check_source(descriptor.get()).map([&] { return InputStream(std::move(descriptor)); });
}

bool InputStream::is_terminal() const { return isatty(descriptor_.get()) != 0; }

Result<std::string_view> InputStream::read() {
  while (true) {
    const auto size = ::read(descriptor_.get(), buffer_.data(), buffer_.size());
    if (size >= 0) return std::string_view(buffer_.data(), size);
    if (errno != EINTR && errno != EAGAIN) return fail(last_system_error());
    has_input(descriptor_.get(), -1);
  }
}

}  // namespace warpmend
