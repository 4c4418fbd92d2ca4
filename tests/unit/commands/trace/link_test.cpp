#include "agents/trace/link.hpp"

#include <gtest/gtest.h>

#include <set>

namespace warpmend {
namespace {

// Call sites, operations and shapes are told apart by such a hash alone.
TEST(TracerHash, PairsOfSmallIdsDiffer) {
  std::set<std::uint64_t> hashes;
  for (std::uint64_t kernel = 0; kernel < 200; ++kernel) {
    for (std::uint64_t stack = 0; stack < 200; ++stack) hashes.insert(tracer::mix(kernel, stack));
  }
  EXPECT_EQ(hashes.size(), 200 * 200);
}

}  // namespace
}  // namespace warpmend
