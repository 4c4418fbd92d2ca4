#include <gtest/gtest.h>

#include "commands/matrix/slurm.hpp"
#include "commands/matrix/workarounds.hpp"
#include "support/temp_tree.hpp"
#include "util/lists.hpp"

namespace warpmend {
namespace {

std::string steered(const std::string& program, const std::string& words, const CompilerChoice& choice) {
  return join(
      overridden_arguments(
          {.program = program, .line = CompilerLine(split(words), CompilerDriver::of(Path(program)).kind())},
          choice),
      " ");
}

TEST(CompilerOverride, GivesEachCompilerTheFlagsThatItUnderstands) {
  const CompilerChoice choice{
      .flags =
          split("-O2 -Xptxas -O0 --use_fast_math -fmad=false -march=native -Xcompiler -fPIC,-g -std=c++17")};
  EXPECT_EQ(steered("gcc", "-c a.c", choice), "gcc -c a.c -O2 -march=native -fPIC -g");
  EXPECT_EQ(steered("nvcc", "-c a.cu", choice),
            "nvcc -c a.cu -O2 -Xptxas -O0 --use_fast_math -fmad=false -Xcompiler=-march=native -Xcompiler "
            "-fPIC,-g -std=c++17");
  EXPECT_EQ(steered("gcc", "conftest.c", choice), "gcc conftest.c");
}

TEST(CompilerOverride, DropsAFlagHoweverItIsSpelled) {
  const CompilerChoice choice{.dropped_flags = split("-Xptxas -O0 -fno-inline")};
  EXPECT_EQ(steered("nvcc", "--ptxas-options=-v,-O0 -Xcompiler -fno-inline -O0 a.cu", choice),
            "nvcc -Xptxas -v -O0 a.cu");
}

TEST(CompilerOverride, ReplacesCompilersArchitecturesAndToolkitFolders) {
  const TempTree old;
  old.add("cuda_runtime.h", "");
  const CompilerChoice choice{
      .nvcc = "/new/nvcc", .cuda_headers = "/new/include", .cxx = "/g++-9", .cc = "/gcc-9", .arch = "sm_90"};
  EXPECT_EQ(steered("nvcc", "-ccbin g++ -gencode arch=compute_70,code=sm_70 a.cu", choice),
            "/new/nvcc a.cu -ccbin /g++-9 -arch=sm_90");
  EXPECT_EQ(steered("cc", "a.c -I" + old.path().string(), choice),
            "/gcc-9 a.c -I /new/include -I" + old.path().string());
  EXPECT_EQ(steered("gfortran", "a.f90", choice), "gfortran a.f90");
}

TEST(Chance, MatchesValuesWorkedOutExactly) {
  EXPECT_NEAR(chance_of_coincidence({3, 3}, {3, 0}), 1.0 / 20, 1e-12);
  EXPECT_NEAR(chance_of_coincidence({4, 3}, {4, 1}), 17.0 / 70, 1e-12);
  EXPECT_NEAR(chance_of_hiding({1, 1}, 1), 1.0 / 3, 1e-12);
  EXPECT_NEAR(chance_of_hiding({3, 1}, 2), 3.0 / 5 * 4 / 6, 1e-12);
}

TEST(Workarounds, NeedEnoughRunsEitherWay) {
  using enum WorkaroundNeed;
  EXPECT_EQ(judge_need({1, 0}, {1, 1}, {}).need, too_few_runs);
  EXPECT_EQ(judge_need({3, 0}, {3, 3}, {}).need, needed);
  EXPECT_EQ(judge_need({8, 0}, {8, 0}, {}).need, too_few_runs);
  EXPECT_EQ(judge_need({9, 0}, {9, 0}, {}).need, no_longer_needed);
  EXPECT_EQ(judge_need({9, 9}, {9, 9}, {}).need, does_not_help);
  EXPECT_TRUE(contains(judge_need({9, 0}, {9, 0}, {.rate = 0.01}).detail, "--runs 299 "));
}

TEST(TestCases, ReadsJunitAndKeepsTheWorstRun) {
  auto cases = cases_in_xml(R"(<testsuites><testsuite><testcase classname="a" name="x &amp; y"/>
    <testcase name="z"><error><![CDATA[ boom ]]></error></testcase></testsuite></testsuites>)")
                   .value();
  merge_cases(cases, {{"a.x & y", CaseStatus::fail, "later"}, {"z"}});
  EXPECT_EQ(mapped(cases, &CaseResult::message), (Strings{"later", "boom"}));
  EXPECT_FALSE(cases_in_xml("<testsuite><testcase"));
}

TEST(Slurm, ReadsStatesOfSqueueAndSacct) {
  const auto states = parse_task_states("7_0|COMPLETING\n7_1|CANCELLED by 1000\nsqueue: warning\n");
  EXPECT_EQ(states, (TaskStates{{"7_0", "COMPLETING"}, {"7_1", "CANCELLED"}}));
  EXPECT_FALSE(has_ended("COMPLETING"));
  EXPECT_FALSE(has_ended("SUSPENDED"));
}

}  // namespace
}  // namespace warpmend
