#include <gtest/gtest.h>

#include "unit/diagnose/engine.hpp"

namespace warpmend {
namespace {

Fault root_of(std::string_view log, const Context& known = {}) { return diagnosed(log, known).faults.at(0); }

TEST(Reasoning, TheToolkitDecidesBetweenTooNewAndRemoved) {
  const std::string log = "nvcc fatal   : Unsupported gpu architecture 'compute_70'\n";
  const auto too_new = root_of(log, {.cuda = Version{8, 0}});
  EXPECT_EQ(too_new.finding.cause, Cause::arch_too_new);
  EXPECT_EQ(too_new.clues.least_cuda, (Version{9, 0}));
  const auto removed = root_of(log, {.cuda = Version{13, 0}});
  EXPECT_EQ(removed.finding.cause, Cause::arch_removed);
  EXPECT_EQ(removed.clues.latest_cuda, (Version{12, 9}));
  EXPECT_EQ(removed.clues.rejected_archs, Archs{{70}});

  const auto unknown = diagnosed(log).faults;
  ASSERT_EQ(unknown.size(), 2);
  EXPECT_EQ(unknown[1].finding.cause, Cause::arch_too_new);
  EXPECT_EQ(unknown[1].finding.severity, Severity::warning);
  EXPECT_TRUE(contains(unknown[1].finding.summary, "nvcc --version"));
}

TEST(Reasoning, WhatTheCallerKnowsOutranksTheLog) {
  const auto diagnosis =
      diagnosed("/opt/cuda-8.0/bin/nvcc -c a.cu\nnvcc fatal   : Unsupported gpu architecture 'compute_70'",
                {.cuda = Version{13, 0}});
  EXPECT_EQ(errors_of(diagnosis), "arch-removed*1");
}

TEST(Reasoning, ReadsTheContextFromTheLog) {
  const auto context =
      diagnosed(
          "-- The CXX compiler identification is GNU 11.4.0\n"
          "-- The CUDA compiler identification is NVIDIA 12.4.131\n"
          "Driver Version: 535.104.05   CUDA Version: 12.2\n"
          "nvcc -std=c++14 -gencode arch=compute_86,code=sm_86 -gencode=arch=compute_75,code=sm_75 -c a.cu\n"
          "a.cu(1): error: expected a declaration\n")
          .context;
  EXPECT_EQ(context.cuda, (Version{12, 4}));
  EXPECT_EQ(context.host->version, (Version{11, 4}));
  EXPECT_EQ(context.driver->text(), "535.104.05");
  EXPECT_EQ(context.targets, (Archs{{75}, {86}}));
  EXPECT_EQ(context.standard, 14);
  EXPECT_EQ(context.build_system, "cmake");
}

TEST(Reasoning, FoldsAFeatureFloodIntoOneFinding) {
  const auto fault = root_of(
      "a.cu(1): error: identifier \"__ushort_as_bfloat16\" is undefined\n"
      "a.cu(2): error: no operator \"+=\" matches these operands\n    operand types are: real += real\n"
      "a.cu(3): error: identifier \"__hadd2\" is undefined\n",
      {.cuda = Version{12, 1}, .targets = {{52}}, .default_target = true});
  EXPECT_EQ(
      fault.finding.summary,
      "bf16 intrinsics need sm_80 on CUDA 12.1, and the build names no architecture, so nvcc assumed sm_52. "
      "This explains all 3 errors in a.cu.");
  EXPECT_EQ(fault.clues.needs_arch, Arch{80});
  EXPECT_EQ(fault.clues.least_cuda, (Version{12, 2}));
}

TEST(Reasoning, ANewerToolkitIsOfferedOnlyIfItEmulatesEverything) {
  const auto fault = root_of(
      "a.cu(1): error: identifier \"__hadd2\" is undefined\na.cu(2): error: identifier \"__dp4a\" is "
      "undefined\n");
  EXPECT_EQ(fault.clues.needs_arch, Arch{61});
  EXPECT_FALSE(fault.clues.least_cuda);
}

TEST(Reasoning, AGpuThatLacksTheFeatureIsNotToldToBuildForIt) {
  const auto remedies =
      root_of("a.cu(1): error: identifier \"__ushort_as_bfloat16\" is undefined", {.gpus = {{75}}})
          .finding.remedies;
  EXPECT_EQ(remedies.at(0).command, "warpmend toolchain install cuda@12.2");
}

TEST(Reasoning, KeepsIndependentCausesApart) {
  EXPECT_EQ(errors_in("a.cu(1): error: identifier \"factr\" is undefined\n"
                      "a.cu(2): error: identifier \"printf\" is undefined\n"
                      "a.cu(3): error: identifier \"__dp4a\" is undefined\n"
                      "3 errors detected in the compilation of \"a.cu\".\n"
                      "b.cu:1:10: fatal error: nccl.h: No such file or directory\n"
                      "c.cu:1:10: fatal error: cudnn.h: No such file or directory\n"),
            "missing-include*1 arch-feature-missing*1 library-missing*1 library-missing*1 not-gpu-related*1");
}

TEST(Reasoning, AFloodEndsWithItsCompile) {
  EXPECT_EQ(
      errors_in("t.h:4:2: error: #error C++17 or later compatible compiler is required\n"
                "t.h:9:1: error: expected ';'\nmake: *** [a.o] Error 1\nb.cu(2): error: expected a \")\"\n"),
      "language-standard*2 not-gpu-related*1");
}

TEST(Reasoning, FoldsAcrossTheEndOfAnInterleavedJob) {
  EXPECT_EQ(errors_in("a.cu(1): error: texture is not a template\nb.cu(2): error: expected a declaration\n"
                      "make: *** [b.o] Error 1\na.cu(9): error: expression must have class type\n"),
            "api-removed*2 not-gpu-related*1");
}

TEST(Reasoning, NamesEveryFileAndHeader) {
  const auto clues =
      root_of(
          "a.cu(1): error: identifier \"printf\" is undefined\n"
          "inc/b.h:2:3: error: 'std::uint8_t' has not been declared\n"
          "c.cpp:3:8: error: no member named 'accumulate' in namespace 'std'\n"
          "C:\\my src\\d.cu(4): error : namespace \"thrust::THRUST_200400_NS\" has no member \"sort\"\n")
          .clues;
  EXPECT_EQ(clues.includes, (std::vector<MissingInclude>{{"a.cu", "cstdio"},
                                                         {"inc/b.h", "cstdint"},
                                                         {"c.cpp", "numeric"},
                                                         {"C:\\my src\\d.cu", "thrust/sort.h"}}));
}

TEST(Reasoning, GivesCluesThatAProgramCanActOn) {
  EXPECT_EQ(root_of("sh: 1: /opt/cuda/bin/nvcc: not found").clues.program, "/opt/cuda/bin/nvcc");
  EXPECT_EQ(root_of("make: nvcc: No such file or directory").clues.program, "nvcc");
  EXPECT_EQ(root_of("nvcc fatal   : Unknown option '-fopenmp'").clues.rejected_flag, "-fopenmp");
  EXPECT_EQ(root_of("a.o: undefined reference to `cufftPlan1d'").clues.library, "cufft");
  EXPECT_EQ(root_of("a.cu:1:10: fatal error: nccl.h: No such file or directory").clues.header, "nccl.h");
  EXPECT_EQ(root_of("a.h:1:2: error: #error CUB requires at least C++17.").clues.standard, 17);
  EXPECT_EQ(root_of("nvlink error   : entry function 'k' with max regcount of 32 calls function 'f' with "
                    "regcount of 70")
                .clues.wanted_flags,
            Strings{"-maxrregcount=32"});
  const auto removed = root_of(R"(a.cu(1): error: namespace "cub" has no member "Sum")").clues;
  EXPECT_EQ(removed.removed_apis.at(0).replacement, "cuda::std::plus<>");
  EXPECT_EQ(removed.latest_cuda, (Version{12, 9}));
}

TEST(Reasoning, SuggestsASpellingOnlyIfTheCompilerDid) {
  EXPECT_FALSE(
      contains(root_of("a.cu(3): error: identifier \"factr\" is undefined").finding.summary, "did you mean"));
  EXPECT_TRUE(
      contains(root_of("a.c:3:1: error: 'factr' was not declared in this scope; did you mean 'factor'?")
                   .finding.summary,
               "did you mean factor?"));
  EXPECT_EQ(errors_in("a.cu(3): error: identifier \"cudaMemcpyy\" is undefined", {.cuda = Version{12, 4}}),
            "not-gpu-related*1");
}

TEST(Reasoning, TheCauseOutranksItsConsequences) {
  EXPECT_EQ(
      errors_in(
          "RuntimeError: CUDA error: CUBLAS_STATUS_NOT_INITIALIZED when calling `cublasCreate(handle)`\n"
          "k.cu:9: k: block: [0,0,0], thread: [3,0,0] Assertion `i < n` failed.\n"),
      "device-assert*2");
  EXPECT_EQ(errors_in("g++: internal compiler error: Killed (program cc1plus)"), "build-out-of-memory*1");
  EXPECT_EQ(errors_in("ptxas fatal   : Internal error: writing file\ncp: No space left on device"),
            "not-gpu-related*2");
}

TEST(Reasoning, ReadsBareErrorNumbers) {
  EXPECT_EQ(errors_in("CUDA error 700 at step.cu:40"), "illegal-memory-access*1");
  EXPECT_EQ(errors_in("Check failed: status == cudaSuccess (2 vs. 0)"), "gpu-out-of-memory*1");
  EXPECT_EQ(errors_in("cudaLaunchKernel returned (0xd1)"), "no-kernel-image*1");
  EXPECT_EQ(errors_in("cuInit failed with error 803"), "driver-mismatch*1");
}

TEST(Reasoning, ASuccessfulBuildHasNoError) {
  EXPECT_EQ(errors_in("checking for sm_35... \nnvcc fatal   : Unsupported gpu architecture "
                      "'compute_35'\nBuild finished\n"),
            "");
  EXPECT_EQ(errors_in("a.cu(4): warning #177-D: variable \"e\" was declared but never referenced\n"
                      "    const char* e = \"an illegal memory access was encountered\";\n                ^\n"
                      "-- Could NOT find NCCL (missing: NCCL_LIBRARY)\n"
                      "CMake Warning at CMakeLists.txt:3 (message):\n  Could NOT find CUDNN\n\n"
                      "make: *** [clean] Error 1 (ignored)\n"),
            "");
}

TEST(Reasoning, SuccessCountsAfterManySteps) {
  std::string log = "checking for -x\nnvcc fatal   : Unknown option '-x'\n";
  for (int step = 1; step <= 300; ++step)
    log += format("[{}/300] Linking CUDA executable test{}\n", step, step);
  EXPECT_EQ(errors_in(log), "");
}

TEST(Reasoning, ALaterSuccessDoesNotHideAFailure) {
  const std::string error = "nvcc fatal   : Unknown option '-x'\n";
  EXPECT_EQ(errors_in(error + "-- Build files have been written to: /b\n"), "compiler-flag*1");
  EXPECT_EQ(errors_in(error + "make: *** [a.o] Error 1\n[100%] Built target other\n"), "compiler-flag*1");
  EXPECT_EQ(errors_in(error + "Build finished\n", {.failed = true}), "compiler-flag*1");
}

TEST(Reasoning, AFailureWithoutAMessageIsIncomplete) {
  EXPECT_EQ(errors_in("", {.failed = true}), "log-incomplete*1");
  const auto fault = root_of("ninja: build stopped: subcommand failed.\n");
  EXPECT_EQ(fault.finding.cause, Cause::log_incomplete);
  EXPECT_EQ(fault.finding.remedies.at(0).command, "ninja -v > build.log 2>&1");
}

TEST(Reasoning, RemediesUseTheBuildSystemsTerms) {
  const auto command_after = [](const std::string& line) {
    return root_of(line + "\na.cu(1): error: identifier \"__dp4a\" is undefined\n")
        .finding.remedies.at(0)
        .command;
  };
  EXPECT_EQ(command_after("make: Entering directory"), "NVCC_APPEND_FLAGS=-arch=sm_61 make");
  EXPECT_EQ(command_after("Building CUDA object CMakeFiles/a.o"),
            "cmake -S . -B build -DCMAKE_CUDA_ARCHITECTURES=61");
  EXPECT_EQ(command_after("/torch/utils/cpp_extension.py"),
            "TORCH_CUDA_ARCH_LIST=6.1 pip install --no-build-isolation .");
  EXPECT_EQ(command_after("C:\\Users\\a\\cpp_extension.py"), "set TORCH_CUDA_ARCH_LIST=6.1");
}

TEST(Reasoning, AFloodIsCountedAndHidesNoLaterCause) {
  std::string log;
  for (int line = 1; line <= 9000; ++line) log += format("a.cu({}): error: expected a \";\"\n", line);
  const auto diagnosis = diagnosed(
      log + "make: *** [a.o] Error 2\ng++: fatal error: Killed signal terminated program cc1plus\n");
  EXPECT_EQ(errors_of(diagnosis), "build-out-of-memory*1 not-gpu-related*9000");
  EXPECT_EQ(diagnosis.faults[0].finding.evidence.at(0).line, 9002);
}

}  // namespace
}  // namespace warpmend
