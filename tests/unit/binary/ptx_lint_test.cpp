#include <gtest/gtest.h>

#include "binary/ptx/lint.hpp"

namespace warpmend {
namespace {

PtxLint lint_of(const std::string& body) {
  return lint_ptx(
             ".version 8.0\n.target sm_80\n.file 1 \"k.cu\"\n.file 2 \"vector.h\"\n.entry k() {\n"
             ".reg .pred %p<9>; .reg .b32 %r<9>; .reg .b64 %out;\n"
             "mov.u64 %out, 0; mov.u32 %r1, %tid.x; setp.eq.s32 %p1, %r1, 0;\n" +
             body + "\nret; }")
      .value();
}

std::optional<Certainty> certainty_of(const std::string& body) {
  const auto lint = lint_of(body);
  EXPECT_EQ(lint.kernels, 1);
  return lint.faults.empty() ? std::nullopt : std::optional(lint.faults.front().certainty);
}

TEST(PtxLint, AnAccumulatorStaysUndefinedAroundItsLoop) {
  const auto fault = lint_of(
                         "again:\n.loc 1 7 1\n.loc 2 3 1, function_name f, inlined_at 1 7 1\n"
                         "add.s32 %r2, %r2, %r1; @%p1 bra again;\n.loc 1 9 1\nst.global.u32 [%out], %r2;")
                         .faults.at(0);
  EXPECT_EQ(fault.certainty, Certainty::every_path);
  EXPECT_EQ(fault.registers, 1);
  EXPECT_EQ(fault.first_read.instruction, "add.s32 %r2, %r2, %r1;");
  EXPECT_EQ(fault.first_read.file, "vector.h");
  EXPECT_EQ(fault.first_read.inlined_at, "k.cu:7");
  EXPECT_EQ(fault.harm.line, 9);
}

TEST(PtxLint, HarmIsAStoreAnAddressOrABranch) {
  EXPECT_EQ(lint_of("st.global.u32 [%out], %r2;").faults.at(0).sink, Sink::global_memory);
  EXPECT_EQ(lint_of("ld.shared.u32 %r3, [%r2+4];").faults.at(0).sink, Sink::address);
  EXPECT_EQ(lint_of("setp.lt.s32 %p2, %r2, 1; @!%p2 bra end; end:").faults.at(0).sink, Sink::branch);
  EXPECT_FALSE(certainty_of("add.s32 %r3, %r2, 1; st.local.u32 [%out], %r3;"));
}

TEST(PtxLint, AValueSetOnOnePathCountsOnlyWhereNothingCanStillSaveIt) {
  const std::string maybe_set = "@%p1 bra join; mov.u32 %r2, 5; join: ";
  EXPECT_EQ(certainty_of(maybe_set + "add.s32 %r3, %r2, 1; st.global.u32 [%out], %r3;"),
            Certainty::some_path);
  EXPECT_FALSE(certainty_of(maybe_set + "@%p1 bra end; st.global.u32 [%out], %r2; end:"));
  EXPECT_FALSE(certainty_of(maybe_set + "@!%p1 st.global.u32 [%out], %r2;"));
  EXPECT_FALSE(certainty_of(maybe_set + "selp.b32 %r3, 0, %r2, %p1; st.global.u32 [%out], %r3;"));
  EXPECT_FALSE(
      certainty_of(maybe_set + "shfl.sync.idx.b32 %r3|%p2, %r2, 1, 31, -1; st.global.u32 [%out], %r3;"));
}

TEST(PtxLint, PartlyDefinedWordsAreLeftAlone) {
  EXPECT_FALSE(certainty_of("and.b32 %r3, %r2, -256; or.b32 %r4, %r3, %r1; st.global.u32 [%out], %r4;"));
  EXPECT_FALSE(certainty_of("st.global.v2.u32 [%out], {%r1, %r2};"));
  EXPECT_FALSE(certainty_of("some.future.op %r3, %r2; st.global.u32 [%out], %r3;"));
}

TEST(PtxLint, NamesBelongToTheirBraces) {
  EXPECT_TRUE(certainty_of("{ .reg .b32 t; mov.u32 t, 1; } { .reg .b32 t; st.global.u32 [%out], t; }"));
  EXPECT_FALSE(certainty_of("{ bra on; on: } mov.u32 %r2, 1; { bra on; on: } st.global.u32 [%out], %r2;"));
}

TEST(PtxLint, FollowsJumpTablesAndIgnoresWhatCannotBeReached) {
  const std::string jump = "table: .branchtargets a, b; brx.idx %r1, table; a: mov.u32 %r2, 1; b: ";
  EXPECT_EQ(certainty_of(jump + "st.global.u32 [%out], %r2;"), Certainty::some_path);
  EXPECT_FALSE(certainty_of("ret; st.global.u32 [%out], %r2;"));
}

TEST(PtxLint, AFunctionThatCannotBeReadIsListedNotPassed) {
  const auto lint = lint_of("bra nowhere;");
  EXPECT_EQ(lint.kernels, 0);
  EXPECT_EQ(lint.skipped, Strings{"k: a branch leads to a label that does not exist"});
}

}  // namespace
}  // namespace warpmend
