#include "os/files.hpp"

#include <gtest/gtest.h>

#include "support/temp_tree.hpp"

namespace warpmend {
namespace {

TEST(Files, ReadingRefusesWhatIsTooLargeOrNoFile) {
  const TempTree tree;
  const auto file = tree.add("a", "12345");
  EXPECT_EQ(read_file(file, 5).value(), "12345");
  EXPECT_TRUE(read_file(file, 4).error().message.ends_with("larger than the limit of 4 bytes"));
  EXPECT_TRUE(read_file(tree.path()).error().message.ends_with("not a regular file"));
}

TEST(Files, RewritingKeepsPermissionsAndLeavesNoDraft) {
  const TempTree tree;
  const auto file = tree.add_script("run", "true");
  ASSERT_TRUE(write_file(file, "new"));
  EXPECT_TRUE(is_program(file));
  EXPECT_EQ(list_folder(tree.path()), Paths{file});
}

TEST(Files, GlobTakesItsBaseLiterally) {
  const TempTree tree;
  const auto wanted = tree.add("[x]/cuda-12/bin/nvcc", "");
  tree.add("x/cuda-13/bin/nvcc", "");
  EXPECT_EQ(glob_in(tree / "[x]", "cuda*/bin/nvcc"), Paths{wanted});
}

TEST(Files, WithinComparesWholeNames) {
  EXPECT_TRUE(is_within("/a/b/c", "/a/b"));
  EXPECT_FALSE(is_within("/a/bc", "/a/b"));
}

}  // namespace
}  // namespace warpmend
