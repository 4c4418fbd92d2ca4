// What is learnt of a kernel from its PTX, its name, and what its compiler wrote down.
#include <gtest/gtest.h>

#include "agents/trace/reach.hpp"
#include "binary/ptx/pointers.hpp"
#include "commands/trace/inductor_cache.hpp"
#include "commands/trace/kernel_plan.hpp"
#include "commands/trace/pytorch_kernels.hpp"
#include "util/format.hpp"
#include "util/lists.hpp"

namespace warpmend {
namespace {

constexpr std::int64_t array_start = 1 << 20;

/// `body` has the thread's number in %r1, the second argument in %r2 and the pointer in %rd1.
struct Addressing {
  explicit Addressing(std::string_view body)
      : text(format(
            ".version 8.0\n.target sm_80\n.address_size 64\n.entry k(.param .u64 p, .param .u32 n) {{\n"
            ".reg .b32 %r<9>; .reg .b64 %rd<9>; .reg .f32 %f<9>; .reg .pred %p<9>;\n"
            "ld.param.u64 %rd1, [p]; ld.param.u32 %r2, [n]; mov.u32 %r6, %tid.x; mov.u32 %r7, %ntid.x;\n"
            "mov.u32 %r8, %ctaid.x; mad.lo.s32 %r1, %r8, %r7, %r6;\n{}\nEND: ret; }}",
            body)) {
    const auto function = read_ptx_module(text).functions.at(0);
    plan = plan_kernel("k", ptx_parameters(function), {function, text, true}, {});
  }

  const wire::Slot& slot() const { return plan.slots.at(0).slot; }

  /// In bytes from the pointer, for 4 blocks of 256 threads.
  std::optional<std::pair<std::int64_t, std::int64_t>> stores(std::int64_t number) const {
    const auto value_of = [&](const wire::Term& term) {
      const auto value = term.a == 0 ? array_start : number;
      return wire::Interval{value, value};
    };
    std::vector<wire::Interval> values;
    wire::evaluate(plan.terms, {4, 1, 1}, {256, 1, 1}, value_of, values);
    if (slot().stores == 0 || !values.at(slot().stores).is_known()) return std::nullopt;
    return std::pair(values[slot().stores].low - array_start, values[slot().stores].high + 1 - array_start);
  }

  std::string text;
  KernelPlan plan;
};

constexpr std::string_view element_of_r3 = "mul.wide.s32 %rd2, %r3, 4; add.s64 %rd3, %rd1, %rd2;";
using Reach = std::pair<std::int64_t, std::int64_t>;

TEST(Reach, FollowsTheThreadsAndTheArguments) {
  const Addressing shifted(
      format("add.s32 %r3, %r1, %r2; {} st.global.v2.f32 [%rd3+8], {{%f1, %f1}};", element_of_r3));
  EXPECT_EQ(shifted.stores(100), Reach(408, 4508));
  EXPECT_EQ(shifted.stores(-3), Reach(-4, 4096));
  EXPECT_EQ(shifted.stores(0x7fffff00), std::nullopt);
  EXPECT_TRUE(shifted.slot().surely_stores);

  const Addressing wrapped(format("rem.u32 %r3, %r1, %r2; {} st.global.f32 [%rd3], %f1;", element_of_r3));
  EXPECT_EQ(wrapped.stores(10), Reach(0, 40));
  EXPECT_EQ(wrapped.stores(0), std::nullopt);
}

TEST(Reach, IsUnknownOnceAnyStoreDependsOnALoopOrOnMemory) {
  const auto* first = "st.global.f32 [%rd1], %f1;";
  const Addressing loop(
      format("{} mov.u32 %r3, %r1; AGAIN: {} st.global.f32 [%rd3], %f1; add.s32 %r3, %r3, %r7;"
             "setp.lt.s32 %p1, %r3, %r2; @%p1 bra AGAIN;",
             first, element_of_r3));
  const Addressing moving(
      format("{} mov.u64 %rd4, %rd1; AGAIN: st.global.f32 [%rd4], %f1; add.s64 %rd4, %rd4, 4;"
             "@%p1 bra AGAIN;",
             first));
  const Addressing scatter(
      format("{} ld.global.u32 %r3, [%rd1]; {} st.global.f32 [%rd3], %f1;", first, element_of_r3));
  for (const auto* kernel : {&loop, &moving, &scatter})
    EXPECT_EQ(kernel->stores(1), std::nullopt) << kernel->text;
}

TEST(Reach, ALoadIsSureOnlyIfNothingButTheBoundsTestCanPassItBy) {
  const auto guarded = [](std::string_view target) {
    return Addressing(format("setp.ge.s32 %p1, %r1, %r2; @%p1 bra {}; ld.global.f32 %f1, [%rd1];"
                             "STORE: st.global.f32 [%rd1], %f1;",
                             target))
        .slot();
  };
  EXPECT_TRUE(guarded("END").needs_contents);
  EXPECT_FALSE(guarded("STORE").needs_contents);
  const Addressing atomic("red.global.add.f32 [%rd1], %f1;");
  EXPECT_TRUE(atomic.slot().needs_contents);
  EXPECT_FALSE(atomic.slot().surely_stores);
}

KernelPlan foreach_plan(std::string_view lists, std::uint32_t size) {
  KernelPlan plan{
      .name = format("void at::native::(anonymous namespace)::multi_tensor_apply_kernel<at::native::{}>()",
                     lists),
      .parameters = {{0, size}}};
  for (std::uint32_t offset = 0; offset < size; offset += 8)
    plan.slots.push_back(
        {{.offset = static_cast<std::uint16_t>(offset), .reads = true, .writes = true, .is_guess = true}});
  add_pytorch_knowledge(plan);
  return plan;
}

TEST(PytorchKernels, ListsOfTensorsAreKnownOnlyByTheirExactSize) {
  const auto* root = "TensorListMetadata<2>, at::native::UnaryOpFunctor<float, 2, 1, 1>, Sqrt<float>";
  const auto plan = foreach_plan(root, 3144);
  ASSERT_EQ(plan.slots.size(), 128);
  EXPECT_EQ(plan.list_end.offset, 1536);
  EXPECT_FALSE(plan.slots[63].slot.writes);
  EXPECT_EQ(std::pair(plan.slots[66].slot.writes, plan.slots[66].slot.list_entry),
            std::pair(true, std::uint16_t{2}));
  EXPECT_EQ(foreach_plan(root, 24200).list_end.entry_bytes, 2);
  EXPECT_EQ(foreach_plan(root, 3152).slots.size(), 394);
  EXPECT_EQ(foreach_plan("TensorListScalarListMetadata<float, 1>, Other", 3520).list_end.offset, 1920);
}

std::string seed_text(std::string_view name) {
  return read_file(Path("tests/fuzz/seeds/compiled_program") / name).value();
}

Strings operations_in_words(const FusedOperations& operations) {
  return mapped(operations,
                [](const FusedOperation& each) { return each.name + " " + each.place.in_words(); });
}

TEST(CompiledPrograms, XlaTellsEachKernelsArraysAndLines) {
  const auto fusion = read_xla_module(seed_text("xla")).at("loop_fusion_1");
  EXPECT_EQ(mapped(fusion.operands, &XlaArray::bytes), std::vector<std::uint64_t>({48, 4}));
  EXPECT_EQ(mapped(fusion.results, &XlaArray::type), std::vector({Type::bf16, Type::f32}));
  EXPECT_EQ(fusion.results[0].shape.strides, std::vector<std::uint64_t>({1, 4}));
  EXPECT_TRUE(fusion.has_mask);
  EXPECT_EQ(operations_in_words(suspects_among(fusion.operations, true)),
            Strings({"sqrt train.py:20", "log old.py:3"}));
}

TEST(CompiledPrograms, InductorsNodesLeadToTheUsersLines) {
  const auto text = seed_text("inductor");
  const auto operations = operations_of_call({text, 0, "kernel"}, text);
  EXPECT_EQ(operations_in_words(operations), Strings({"log train.py:6", "div train.py:7"}));
  EXPECT_EQ(operations_in_words(operations_on_line(operations, "tmp2 = (tmp0 / tmp1)")),
            Strings({"div train.py:7"}));
  EXPECT_TRUE(operations_of_call({text, 0, "other"}, text).empty());
}

TEST(CompiledPrograms, CallsThatInductorReorderedOrSharesKeepTheirLines) {
  const auto text = seed_text("inductor_calls");
  const auto at = [&](int line, std::string_view kernel) {
    return operations_in_words(operations_of_call({text, line, kernel}, text));
  };
  EXPECT_EQ(at(2, "gemm"), Strings({"mm train.py:4"}));
  EXPECT_EQ(at(4, "gemm"), Strings({"mm train.py:3"}));
  EXPECT_EQ(at(6, "winograd"), Strings({"convolution train.py:5"}));
  EXPECT_EQ(at(3, "kernel"), Strings({"log train.py:4"}));
  EXPECT_EQ(at(5, "kernel"), Strings({"log train.py:5"}));
  // One of the two became a kernel, and nothing says which.
  EXPECT_EQ(at(7, "gemm"), Strings());
}

TEST(CompiledPrograms, XlaTellsWhatPicksIntegersAndWhichCallWroteAnOperand) {
  const auto fusions = read_xla_module(seed_text("xla_integers"));
  const auto& argmax = fusions.at("argmax");
  const auto& counter = fusions.at("counter");
  EXPECT_EQ(std::pair(argmax.picks_integers, argmax.tests_for_nan), std::pair(true, false));
  EXPECT_EQ(std::pair(counter.picks_integers, counter.tests_for_nan), std::pair(false, true));
  EXPECT_EQ(operations_in_words({argmax.operands.at(0).library_call.value_or(FusedOperation{})}),
            Strings({"dot_general train.py:9"}));
  EXPECT_FALSE(counter.operands.at(0).library_call);
}

TEST(Deciding, NamesTellAnArgmaxFromAMaximumAndAnOrderFromATestForNan) {
  EXPECT_EQ(deciding_by_name("at::native::ReduceOp<float, at::native::ArgMaxOps<float>>"), Deciding::picks);
  EXPECT_EQ(deciding_by_name("at::native::ReduceOp<float, at::native::MaxNanFunctor<float>>"), Deciding::no);
  EXPECT_EQ(deciding_by_name("at::native::compare_scalar_kernel<float>"), Deciding::compares);
  EXPECT_EQ(deciding_by_name("at::native::(anonymous namespace)::CompareEqFunctor<float>"), Deciding::no);
  EXPECT_EQ(deciding_by_name("triton_per_fused_add_argmax_0"), Deciding::picks);
  EXPECT_EQ(deciding_by_name("cupy_argmin"), Deciding::picks);
  EXPECT_EQ(deciding_by_name("cupy_nanargmin"), Deciding::no);
}

}  // namespace
}  // namespace warpmend
