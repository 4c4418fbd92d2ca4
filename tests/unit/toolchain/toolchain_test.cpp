#include <gtest/gtest.h>

#include "support/temp_tree.hpp"
#include "toolchain/driver.hpp"
#include "toolchain/host_compiler.hpp"
#include "toolchain/installer.hpp"
#include "toolchain/libraries.hpp"

namespace warpmend {
namespace {

TEST(ToolchainSpec, ReadsBackAsWritten) {
  for (const auto* text : {"cuda@12.4", "cuda@12.4+gcc@13", "clang@19+cuda@12.4", "nvhpc@21.9+cuda@11.4",
                           "gcc@12", "/usr/bin/g++"}) {
    EXPECT_EQ(ToolchainSpec::parse(text).value().text(), text);
  }
}

TEST(ToolchainSpec, SaysWhatIsWrong) {
  for (const auto& [text, why] : {std::pair{"cuda", "needs a version"},
                                  {"icc@19", "icc is none of"},
                                  {"gcc@9+clang@14", "two of a kind"},
                                  {"cuda@12+", "empty"}}) {
    EXPECT_TRUE(contains(ToolchainSpec::parse(text).error().message, why)) << text;
  }
}

TEST(HostCompiler, KnowsVersionedAndPrefixedNames) {
  for (const auto* name : {"g++", "g++-12", "g++13", "clang++-17", "x86_64-conda-linux-gnu-g++", "nvc++"}) {
    EXPECT_TRUE(is_cxx_compiler_name(name)) << name;
  }
  for (const auto* name : {"c++filt", "cudafe++", "afl-g++-fast", "gcc"})
    EXPECT_FALSE(is_cxx_compiler_name(name)) << name;
}

TEST(HostCompiler, IsRefusedOnlyPastTheToolkitsLimit) {
  const Toolkit toolkit{.version = {12, 1, 105}, .max_gcc = 12, .max_clang = 15};
  EXPECT_FALSE(why_refused(toolkit, {.family = HostFamily::gcc, .version = {12, 4}}));
  EXPECT_FALSE(why_refused(toolkit, {.family = HostFamily::clang, .version = {14}}));
  EXPECT_EQ(why_refused(toolkit, {.family = HostFamily::gcc, .version = {13}}),
            "CUDA 12.1 accepts GCC up to 12, not 13");
}

TEST(Installer, PlansOneFolderForTheToolkitAndOneForTheHostCompiler) {
  Environment environment;
  environment.set("HOME", "/home/u");
  const auto known = KnownLibraries::load({}).value();
  const auto plan =
      plan_installation(*ToolchainSpec::parse("cuda@12.4+gcc@13"), {"cuBLAS"}, known, environment).value();
  ASSERT_EQ(plan.size(), 2U);
  EXPECT_EQ(plan[0].prefix, "/home/u/.local/share/warpmend/toolchains/cuda-12.4");
  EXPECT_EQ(plan[0].packages.front(), "cuda-version=12.4");
  EXPECT_EQ(plan[0].packages.back(), "libcublas-dev");
  EXPECT_TRUE(plan[1].packages.front().ends_with("=13"));
  EXPECT_FALSE(plan_installation(*ToolchainSpec::parse("cuda@11.8"), {}, known, environment));
}

TEST(Libraries, AWheelsVersionedLibraryIsFoundWithItsCudaRelease) {
  const TempTree tree;
  tree.add("nvidia/nccl/include/nccl.h", "");
  tree.add("nvidia_nccl_cu12-2.21.5.dist-info/METADATA", "");
  const auto file = tree.add("nvidia/nccl/lib/libnccl.so.2", "");
  const auto places = find_library({{tree.path(), ""}, {tree / "nvidia/nccl", ""}}, "nccl.h", "nccl");
  ASSERT_EQ(places.size(), 1U);
  EXPECT_EQ(places[0].file, file);
  EXPECT_EQ(places[0].cuda, Version{12});
}

TEST(Driver, ReadsTheProbesReport) {
  const auto driver =
      parse_driver_probe("library /lib/libcuda.so.580.65.06\ncuda 13.0\ninit 0\ngpu 9.0 NVIDIA H200\n");
  EXPECT_EQ(driver.version->text(), "580.65.06");
  ASSERT_EQ(driver.gpus.size(), 1U);
  EXPECT_EQ(driver.gpus[0].name, "NVIDIA H200");
  EXPECT_EQ(driver.gpus[0].arch.number, 90);
}

}  // namespace
}  // namespace warpmend
