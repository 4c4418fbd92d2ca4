#include "commands/fix/propose/port_survey.hpp"

#include <gtest/gtest.h>

#include "util/lists.hpp"

namespace warpmend {
namespace {

Strings removed_in(std::string_view source, const Version& cuda) {
  ApiTable apis;
  EXPECT_TRUE(apis.load({}));
  return mapped(removed_apis_in(source, "a.cu", apis, cuda),
                [](const PortItem& item) { return item.name + " " + item.place; });
}

TEST(PortSurvey, FindsWhatLaterStagesOfTheCompilerWouldReject) {
  EXPECT_EQ(removed_in(R"(texture<float> t;  // cudaBindTexture(t)
__global__ void k() { if (1) { __shfl(1, 0); cudaDeviceSynchronize(); } }
__device__ void f() { asm("shfl.up.b32 a, b; shfl.sync.up.b32 a, b;"); })",
                       {12, 4}),
            (Strings{"texture a.cu:1", "__shfl a.cu:2", "device-side cudaDeviceSynchronize a.cu:2",
                     "shfl.up a.cu:3"}));
}

TEST(PortSurvey, LeavesWhatStillWorks) {
  const auto* source =
      "__global__ void k() {}\nint main() { cudaDeviceSynchronize(); cudaThreadSynchronize(); }";
  EXPECT_EQ(removed_in(source, {12, 4}), Strings());
  EXPECT_EQ(removed_in(source, {13, 0}), Strings{"cudaThreadSynchronize a.cu:2"});
}

}  // namespace
}  // namespace warpmend
