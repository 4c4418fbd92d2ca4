#include "os/copying.hpp"
#include "sandbox/overlay/mount_plan.hpp"
#include "sandbox/ptrace/file_layer.hpp"
#include "support/fuzz.hpp"
#include "support/temp_tree.hpp"

namespace warpmend {

FUZZ_TARGET(sandbox_paths) {
  require(mount_points_in(input).size() <= lines_of(input).size());

  static const TempTree tree;
  static const auto file = tree.add("real/a/file", "real");
  static const bool linked = make_link("a", tree / "real/link") && make_link("loop", tree / "real/loop");
  const FileLayer layer(tree / "layer", "", {});
  for (const auto line : lines_of(input)) {
    if (contains(line, {"\0", 1})) continue;
    auto entry = layer.find((tree / "real/").string().append(line), line.size() % 2 == 0);
    if (!entry || !is_within(entry->seen, tree / "real")) continue;
    // What may be written is never a real file.
    if ((line.size() % 3 == 0 ? layer.take_name(*entry) : layer.copy_tree_up(*entry)) == 0)
      require(is_within(Path(entry->stored).lexically_normal(), tree / "layer"));
  }
  require(linked && read_start(file, 9) == "real");
  remove_tree(tree / "layer");
}

}  // namespace warpmend
