#include "os/local_server.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstring>

#include "util/format.hpp"

namespace warpmend {
namespace {

/// The size of the next message, or -1 when none is waiting.
ssize_t read_message(int socket, std::string& buffer, Descriptor& file) {
  iovec content{buffer.data(), buffer.size()};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> control{};
  msghdr message{
      .msg_iov = &content, .msg_iovlen = 1, .msg_control = control.data(), .msg_controllen = control.size()};
  const auto size = recvmsg(socket, &message, MSG_DONTWAIT | MSG_CMSG_CLOEXEC);
  if (size < 0) return errno == EAGAIN || errno == EINTR ? -1 : 0;
  if (const cmsghdr* header = CMSG_FIRSTHDR(&message); header != nullptr && header->cmsg_type == SCM_RIGHTS) {
    int number = -1;
    std::memcpy(&number, CMSG_DATA(header), sizeof number);
    file = Descriptor(number);
  }
  return size;
}

}  // namespace

SharedMemory::SharedMemory(const Descriptor& file, std::size_t size) {
  struct stat status{};
  if (fstat(file.get(), &status) != 0 || std::cmp_not_equal(status.st_size, size)) return;
  void* start = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, file.get(), 0);
  if (start != MAP_FAILED) bytes_ = {static_cast<char*>(start), size};
}

SharedMemory::~SharedMemory() {
  if (!bytes_.empty()) munmap(bytes_.data(), bytes_.size());
}

Result<LocalServer> LocalServer::listen(const Path& folder, std::string_view name,
                                        std::size_t longest_message) {
  // By way of the folder's descriptor, since a socket's path may have only 107 bytes.
  const Descriptor opened(open(folder.c_str(), O_PATH | O_CLOEXEC));
  sockaddr_un address{.sun_family = AF_UNIX};
  format("/proc/self/fd/{}/{}", opened.get(), name).copy(address.sun_path, sizeof address.sun_path - 1);
  LocalServer server;
  server.listener_ = Descriptor(socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
  if (bind(server.listener_.get(), reinterpret_cast<sockaddr*>(&address), sizeof address) != 0 ||
      ::listen(server.listener_.get(), SOMAXCONN) != 0) {
    return fail(ErrorKind::system,
                format("cannot make a socket in {}: {}", folder.string(), last_system_error()));
  }
  server.buffer_.resize(longest_message);
  return server;
}

std::vector<LocalServer::Event> LocalServer::receive(int milliseconds) {
  std::vector<pollfd> waiting{{listener_.get(), POLLIN, 0}};
  for (const auto& [client, socket] : clients_) waiting.push_back({socket.get(), POLLIN, 0});
  if (poll(waiting.data(), waiting.size(), milliseconds) <= 0) return {};
  while (Descriptor socket{accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC)})
    clients_.emplace(count_++, std::move(socket));

  std::vector<Event> events;
  for (auto next = clients_.begin(); next != clients_.end();) {
    Event event{next->first, "", Descriptor()};
    const auto size = read_message(next->second.get(), buffer_, event.file);
    if (size >= 0) {
      event.message = buffer_.substr(0, size);
      events.push_back(std::move(event));
    }
    if (size == 0) next = clients_.erase(next);
    if (size < 0) ++next;
  }
  return events;
}

void LocalServer::answer(int client, std::string_view message) {
  const auto found = clients_.find(client);
  if (found != clients_.end())
    TEMP_FAILURE_RETRY(send(found->second.get(), message.data(), message.size(), MSG_NOSIGNAL));
}

}  // namespace warpmend
