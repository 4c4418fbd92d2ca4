#include <gtest/gtest.h>

#include "support/temp_tree.hpp"
#include "toolchain/data_folders.hpp"
#include "unit/diagnose/engine.hpp"

namespace warpmend {
namespace {

constexpr std::string_view failed_make =
    "k.cu(1): error: identifier \"factr\" is undefined\n"
    "1 error detected in the compilation of \"k.cu\".\n"
    "make[2]: *** [CMakeFiles/app.dir/build.make:76: CMakeFiles/app.dir/k.cu.o] Error 1\n"
    "make[1]: *** [CMakeFiles/Makefile2:83: CMakeFiles/app.dir/all] Error 2\n"
    "make: *** [Makefile:101: all] Error 2\n";
constexpr std::string_view failed_ninja =
    "FAILED: CMakeFiles/app.dir/k.cu.o\nk.cu(1): error: expected a \";\"\nninja: build stopped: subcommand "
    "failed.\n";
constexpr std::string_view failed_ctest =
    "1/1 Test #1: mesh .....***Failed    0.10 sec\n0% tests passed, 1 tests failed out of 1\n"
    "The following tests FAILED:\n  1 - mesh (Failed)\nErrors while running CTest\n";
constexpr std::string_view failed_pip =
    "Building wheel for fused-ops (setup.py) ... error\nerror: subprocess-exited-with-error\n"
    "nvcc fatal   : Unknown option '-x'\nERROR: Failed building wheel for fused-ops\nFailed to build "
    "fused-ops\n";
constexpr std::string_view failed_cmake =
    "CMake Error at CMakeLists.txt:9 (add_executable):\n  no sources\n-- Configuring incomplete, errors "
    "occurred!\n";
constexpr std::string_view failed_msbuild =
    "k.cu(1): error : expected a \";\"\nCUDA.targets(8,9): error MSB3721: exited with code 1. "
    "[C:\\b\\app.vcxproj]\n"
    "Build FAILED.\n";

Strings successes() {
  return {"[100%] Built target docs\n",
          "[3/3] Linking CXX executable tool\n",
          "1/1 Test #1: smoke .....   Passed    0.00 sec\n100% tests passed, 0 tests failed out of 1\n",
          "===== 4 passed in 0.31s =====\n",
          "[  PASSED  ] 3 tests.\n",
          "Successfully installed codecov-2.1.13\n",
          "Build finished\n",
          "tool.vcxproj -> C:\\b\\tool.exe\nBuild succeeded.\n    0 Warning(s)\n    0 Error(s)\n",
          "Job succeeded\n"};
}

LogOutcome outcome_of(std::string_view first, std::string_view then = "") {
  return diagnosed(std::string(first).append(then)).outcome;
}

TEST(Outcome, ASuccessAloneIsFine) {
  for (const auto& success : successes())
    EXPECT_EQ(outcome_of("starting\n", success), LogOutcome::fine) << success;
  EXPECT_EQ(outcome_of("[100%] Built target app\nmake[1]: Leaving directory '/b'\n"), LogOutcome::fine);
}

TEST(Outcome, AnotherThingsSuccessClearsNoFailure) {
  const std::vector<std::string_view> failures{
      failed_make,
      failed_ninja,
      failed_ctest,
      failed_pip,
      failed_cmake,
      failed_msbuild,
      "k.cu(1): error: expected a \";\"\n",
      "nvcc fatal   : Unknown option '-x'\n",
      "checking for a GPU\nCUDA error: an illegal memory access was encountered\n",
      "Speicherzugriffsfehler\n",
      "ERROR STOP 1\n",
      "KeyError: 'mesh'\n",
      "Test FAILED\n",
      "slurmstepd: error: *** JOB 7 ON n1 CANCELLED AT 2025-01-01T00:00:00 DUE TO TIME LIMIT ***\n"};
  for (const auto failure : failures) {
    EXPECT_EQ(outcome_of(failure), LogOutcome::problem) << failure;
    for (const auto& success : successes())
      EXPECT_EQ(outcome_of(failure, success), LogOutcome::problem) << failure << success;
  }
}

TEST(Outcome, TheSameThingsSuccessClearsItsFailure) {
  const std::vector<std::pair<std::string_view, std::string_view>> retries{
      {failed_make, "[ 50%] Built target app\n[100%] Built target docs\n"},
      {failed_ninja, "[2/2] Linking CUDA executable bin/app\n"},
      {failed_ctest,
       "1/1 Test #1: mesh .....   Passed    0.10 sec\n100% tests passed, 0 tests failed out of 1\n"},
      {failed_pip,
       "Running setup.py install for fused-ops ... done\nSuccessfully installed a-1 fused_ops-1.2\n"},
      {failed_cmake, "-- Build files have been written to: /b\n"},
      {failed_msbuild, "app.vcxproj -> C:\\b\\app.exe\nBuild succeeded.\n"}};
  for (const auto& [failure, retry] : retries) {
    const auto log = std::string(failure).append(retry);
    EXPECT_EQ(outcome_of(log), LogOutcome::fine) << log;
    EXPECT_EQ(outcome_of(log, failure), LogOutcome::problem) << log;
    EXPECT_EQ(outcome_of(log, "read mesh.bin error!\n"), LogOutcome::problem) << log;
    EXPECT_EQ(outcome_of("CUDA error: misaligned address\n", log), LogOutcome::problem) << log;
  }
}

TEST(Outcome, EveryFailedTargetMustBeBuilt) {
  const auto both = replace_all(failed_make, "app.dir", "lib.dir").append(failed_make);
  EXPECT_EQ(outcome_of(both, "[100%] Built target app\n"), LogOutcome::problem);
  EXPECT_EQ(outcome_of(both, "[ 50%] Built target lib\n[100%] Built target app\n"), LogOutcome::fine);
}

TEST(Outcome, AProbeMayFail) {
  EXPECT_EQ(
      outcome_of(
          "-- Performing Test HAS_X\nnvcc fatal   : Unknown option '-x'\n-- Performing Test HAS_X - Failed\n"
          "-- Build files have been written to: /b\n"),
      LogOutcome::fine);
}

TEST(Outcome, IsUnknownWithoutASuccessAtTheEnd) {
  for (const auto* log :
       {"step 1\nstep 2\n", "[ 40%] Built target lib\n", "Test 1 FAILED\nTest 2 PASSED\nTest PASSED\n",
        "[100%] Built target app\nRechnung misslungen\n", "ERROR: the mesh has no faces\nAll tests passed\n",
        "read mesh.bin error!\n1\n2\n3\n4\n5\n6\n7\n8\nSuccessfully installed a-1\n"})
    EXPECT_EQ(outcome_of(log), LogOutcome::could_not_tell) << log;
}

TEST(Outcome, ASitesOwnFactStillConcludesALog) {
  const TempTree site;
  site.add("rules/site.toml",
           "version = 1\n[[fact]]\nid = 'verdict'\npatterns = ['^VERDICT good']\nset = { outcome = "
           "'concluded' }\n");
  const auto diagnoser = Diagnoser::load(test_catalog(), {data_folder_at(site.path())}).value();
  EXPECT_EQ(diagnoser.diagnose(std::string(failed_make) + "VERDICT good\n", {}).outcome, LogOutcome::fine);
}

}  // namespace
}  // namespace warpmend
