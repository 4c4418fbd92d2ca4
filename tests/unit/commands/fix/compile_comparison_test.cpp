#include "commands/fix/proof/compile_comparison.hpp"

#include <gtest/gtest.h>

#include "commands/fix/proof/vanished_code.hpp"

namespace warpmend {
namespace {

CompileDifferences compare(const std::string& before, const std::string& after, const Change& change) {
  const auto call = [](const std::string& options) {
    return CompileCall{.line = CompilerLine(split(options + " -c k.cu"), CompilerKind::nvcc), .folder = "/p"};
  };
  const auto old = call(before);
  const auto now = call(after);
  return compare_compiles({&old}, {&now}, {{.candidate = {.changes = {change}}}});
}

TEST(CompileComparison, WhatTheChangeStatesIsAllowed) {
  EXPECT_EQ(compare("-std=c++14 -D A -O2", "-O2 -DA --std c++17", SetStandard{}).unstated, "");
  EXPECT_EQ(compare("-fPIC", "-Xcompiler -fPIC", ReplaceFlag{"-fPIC", {"-Xcompiler", "-fPIC"}}).unstated, "");
  EXPECT_EQ(compare("", "-maxrregcount=32", AddCudaFlags{{"-maxrregcount=32"}}).unstated, "");
  EXPECT_EQ(compare("-DBUILD_TIME=1 -I/tmp/pip-ab/x", "-DBUILD_TIME=2 -I/tmp/pip-cd/x", LimitJobs{}).unstated,
            "");
}

TEST(CompileComparison, AnyOtherDifferenceRefutes) {
  EXPECT_EQ(compare("-DUSE_DOUBLE --fmad=false", "-std=c++17", SetStandard{}).unstated,
            "also drops -DUSE_DOUBLE and -fmad=false from k.cu");
  EXPECT_EQ(compare("-DREAL=double", "-DREAL=float", TargetEdit{}).unstated,
            "also drops -DREAL=double from k.cu");
  EXPECT_EQ(compare("-Xcompiler -fPIC,-fopenmp", "-Xcompiler -fPIC", UseToolkit{}).unstated,
            "also drops -fopenmp from k.cu");
  EXPECT_EQ(compare("", "--use_fast_math", UseToolkit{}).unstated, "also adds --use_fast_math to k.cu");
  EXPECT_EQ(compare("", "-DNDEBUG", SetSwitch{}).unstated, "also adds -DNDEBUG to k.cu");
  EXPECT_EQ(compare("-gencode arch=compute_70,code=lto_70", "-arch=sm_80", TargetEdit{}).unstated,
            "also drops link-time optimisation from k.cu");
}

TEST(CompileComparison, TheProjectsOwnAnswerToAChangeIsStated) {
  const auto differences =
      compare("-arch=sm_60 -DGPU_ARCH=60", "-arch=sm_80 -DGPU_ARCH=80 -DWMMA", TargetEdit{});
  EXPECT_EQ(differences.unstated, "");
  EXPECT_EQ(differences.side_effects, (Strings{"adds -DGPU_ARCH=80 and -DWMMA", "drops -DGPU_ARCH=60"}));
}

TEST(Preprocessed, LinesAreCountedFromTheirMarkers) {
  constexpr std::string_view text =
      "# 1 \"src/k.cu\"\nint a;\n\n ;\n# 4 \"other.h\" 1\nint b;\n# 9 \"src/k.cu\" 2\nint c;\n";
  for (const std::size_t line : {1, 9}) EXPECT_TRUE(has_code_at(text, "k.cu", line));
  for (const std::size_t line : {2, 3, 4}) EXPECT_FALSE(has_code_at(text, "k.cu", line));
}

}  // namespace
}  // namespace warpmend
