#include "sandbox/ptrace/file_layer.hpp"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <cerrno>
#include <map>

#include "os/copying.hpp"
#include "sandbox/overlay/mount_plan.hpp"
#include "support/temp_tree.hpp"

namespace warpmend {
namespace {

TEST(FileLayer, FollowsLinksAsTheTrialHasThem) {
  const TempTree tree;
  tree.add("real/a/file", "real");
  ASSERT_TRUE(make_link(tree / "real/a", tree / "real/link") && make_link("loop", tree / "real/loop"));
  const FileLayer layer(tree / "layer", "", {});
  auto entry = layer.find((tree / "real/link/../a/./file").native(), true).value();
  EXPECT_EQ(std::pair(entry.stored, entry.is_diverted), std::pair((tree / "real/a/file").string(), false));
  ASSERT_EQ(layer.copy_up(entry), 0);
  ASSERT_TRUE(write_file(entry.stored, "trial"));
  EXPECT_EQ(read_file(layer.find((tree / "real/link/file").native(), true)->stored).value(), "trial");
  EXPECT_EQ(read_file(tree / "real/a/file").value(), "real");
  EXPECT_EQ(layer.find(entry.stored, true)->seen, tree / "real/a/file");
  EXPECT_EQ(layer.find((tree / "real/loop").native(), true).error(), ELOOP);
  EXPECT_EQ(layer.find((tree / "real/a/file/below").native(), true).error(), ENOTDIR);
}

RC_GTEST_PROP(FileLayer, ShowsEachWriteAndRemovalAndKeepsTheRealFiles, ()) {
  const TempTree tree;
  const Strings names{"x", "a/x", "a/y", "a/b/x", "c/x"};
  std::map<std::string, std::string> expected;
  for (const auto& name : names) {
    tree.add("real/" + name, "real");
    expected[name] = "real";
  }
  const FileLayer layer(tree / "layer", "", {});
  const auto find = [&](const std::string& name) {
    return layer.find((tree / ("real/" + name)).native(), true).value();
  };
  for (int step = 0; step < 12; ++step) {
    const auto name = *rc::gen::elementOf(names);
    auto entry = find(name);
    const bool removes = *rc::gen::arbitrary<bool>();
    RC_ASSERT((removes || entry.type == 0 ? layer.take_name(entry) : layer.copy_up(entry)) == 0);
    expected[name] = removes ? "" : std::to_string(step);
    if (removes) remove_tree(entry.stored);
    if (!removes) RC_ASSERT(write_file(entry.stored, expected[name]).has_value());
    for (const auto& each : names) {
      RC_ASSERT(read_start(find(each).stored, 9) == expected[each]);
      RC_ASSERT(read_start(tree / ("real/" + each), 9) == "real");
    }
  }
}

TEST(MountPoints, AreUnescapedAndListedOnce) {
  EXPECT_EQ(mount_points_in(
                "2 1 0:1 / /my\\040disk rw - ext4 a rw\n1 0 0:2 / / rw\n3 2 0:3 / /my\\040disk rw\nx\n"),
            (Paths{"/", "/my disk"}));
}

}  // namespace
}  // namespace warpmend
