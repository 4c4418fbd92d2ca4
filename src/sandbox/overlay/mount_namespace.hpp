#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "os/descriptor.hpp"
#include "os/files.hpp"

namespace warpmend {

struct Mount {
  /// An overlay that the kernel refuses is made read-only instead.
  enum class Kind : std::uint8_t { overlay, read_only, writable };

  Kind kind;
  Path source;
  Path target;
  /// An overlay's. Its lower folder is ".", so that the source's name needs no escaping.
  std::string options;
};

/// A tree of mounts that lasts as long as these stay open. No process has to stay in it.
struct MountNamespace {
  /// Closed for root, who needs none.
  Descriptor user;
  Descriptor mounts;
  Descriptor root;
};

/// Whether this process may mount without a user namespace. There the machine's mounts are locked together,
/// and a folder with a mount below it cannot be overlaid.
bool may_mount();
/// Makes `mounts`, in order, in a new namespace whose root is the folder `root`.
Result<MountNamespace> make_namespace(const Path& root, const std::vector<Mount>& mounts);

}  // namespace warpmend
