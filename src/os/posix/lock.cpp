#include "os/lock.hpp"

#include <fcntl.h>
#include <sys/file.h>

#include <cerrno>

#include "os/interrupt.hpp"
#include "os/own_process.hpp"
#include "util/format.hpp"

namespace warpmend {

Result<Descriptor> wait_for_lock(const Path& path, std::string_view holder, Progress& progress) {
  Descriptor lock(open(path.c_str(), (is_folder(path) ? O_RDONLY : O_RDWR | O_CREAT) | O_CLOEXEC, 0666));
  const auto is_taken = [&] { return flock(lock.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK; };
  if (is_taken()) progress.step(format("Waiting for {} to end", holder));
  while (is_taken()) {
    if (interrupted()) return fail("interrupted");
    pause_for(Seconds(0.1));
    progress.tick();
  }
  return lock;
}

}  // namespace warpmend
