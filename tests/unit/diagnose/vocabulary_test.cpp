#include "diagnose/rules/vocabulary.hpp"

#include <gtest/gtest.h>

#include "util/text.hpp"

namespace warpmend {
namespace {

/// The pairs of a subject and a complaint.
std::string pairs_in(std::string_view message) {
  auto words = split(gist_of(message));
  std::erase_if(words, [](const std::string& word) { return !contains(word, ":"); });
  return join(words, " ");
}

TEST(Vocabulary, WordingAndOrderDoNotMatter) {
  for (const auto* message :
       {"Couldn't locate a usable nvcc", "NVCC_NOT_FOUND", "CudaToolkitMissing",
        "the CUDA SDK was not detected", "No such file or directory: '/opt/x/bin/nvcc'"}) {
    EXPECT_EQ(pairs_in(message), "toolkit:absent") << message;
  }
}

TEST(Vocabulary, TheLongestPhraseWins) {
  EXPECT_EQ(pairs_in("the CUDA driver is too old"), "driver:too-old");
  EXPECT_EQ(pairs_in("out of shared memory"), "block-resource:exhausted");
  EXPECT_EQ(pairs_in("out of host memory"), "host-memory:exhausted");
}

TEST(Vocabulary, AComplaintKeepsToItsOwnSubject) {
  EXPECT_EQ(pairs_in("the weights for the GPU are missing"), "thing:absent");
  EXPECT_EQ(pairs_in("no GPU kernel"), "code:absent");
  EXPECT_EQ(pairs_in("no mesh for the GPU"), "");
  EXPECT_EQ(pairs_in("GPU: mesh not found"), "");
  EXPECT_EQ(pairs_in("cuDNN: not found"), "library:absent");
}

TEST(Vocabulary, PathsAndPackageNamesAreNotProse) {
  EXPECT_EQ(pairs_in("/data/gpu/cuda/list.txt does not exist"), "thing:absent");
  EXPECT_EQ(pairs_in("cannot find solver-cuda12"), "thing:absent");
  EXPECT_EQ(pairs_in("cannot open /usr/lib/libcudnn.so.9"), "shared-library:unloaded");
}

TEST(Vocabulary, TakesAnyBytes) {
  EXPECT_EQ(gist_of(""), "");
  EXPECT_EQ(pairs_in("\xff\xfe missing \x80"), "");
  EXPECT_EQ(pairs_in(std::string(100000, 'a') + " no GPU"), "");
}

}  // namespace
}  // namespace warpmend
