#pragma once

#include <sys/types.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <tl/expected.hpp>

#include "os/files.hpp"
#include "util/text.hpp"

namespace warpmend {

/// What a path leads to in a `FileLayer`.
struct LayerEntry {
  enum class Side : std::uint8_t { real, layer, shared };

  /// The path that the trial knows it by, without links, and the one that the kernel does.
  std::string seen;
  std::string stored;
  /// S_IFDIR and its kin; 0 when there is nothing of that name.
  mode_t type = 0;
  Side side = Side::real;
  /// Whether the kernel, given the path as it was written, might come to another file.
  bool is_diverted = false;
};

/// A copy-on-write view of all files, kept in an ordinary folder. It holds no state but that folder, so
/// several processes can use it, one after another or at once. Errors are values of errno.
class FileLayer {
 public:
  /// `memory` takes the place of `top` for /dev/shm, and may be empty. Writes below `shared` are real.
  FileLayer(std::string top, std::string memory, Strings shared);

  /// `path` is absolute, and may be a stored one. `asker` is the process that /proc/self means.
  tl::expected<LayerEntry, int> find(std::string_view path, bool follows_last_link, pid_t asker = 0) const;
  /// The path that the trial knows a stored file by.
  std::string seen_path(const std::string& stored) const;

  // Each moves `entry` off the real side, or returns an error.
  /// So that its content or attributes can be changed.
  int copy_up(LayerEntry& entry, bool with_content = true) const;
  /// The same for all below it too, so that it can be given another name.
  int copy_tree_up(LayerEntry& entry) const;
  /// So that its name can be made, replaced or removed.
  int take_name(LayerEntry& entry) const;

 private:
  std::string stored_path(const std::string& seen) const;
  bool is_shared(std::string_view seen) const;
  int look_up(LayerEntry& entry, bool parent_is_ours) const;
  int make_way_to(const std::string& folder) const;
  int take_folder(const std::string& folder) const;
  int copy_file_up(const std::string& file, bool with_content) const;

  std::string top_;
  std::string memory_;
  Strings shared_;
};

}  // namespace warpmend
