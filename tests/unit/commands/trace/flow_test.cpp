#include <gtest/gtest.h>

#include "commands/trace/non_finite_flow.hpp"
#include "commands/trace/stream_order.hpp"

namespace warpmend {
namespace {

enum class Holds : std::uint8_t { numbers, nan, overflow, minus_infinity };

constexpr wire::Address tensor_bytes = 4096;
constexpr TrainingPhase backward{.is_backward = true};
constexpr TrainingPhase optimizer{.in_optimizer = true};

wire::Buffer tensor(int number) {
  const wire::Address begin = number * tensor_bytes;
  return {
      .begin = begin, .end = begin + tensor_bytes, .allocation = begin, .shape = 1, .is_whole_array = true};
}

/// A PyTorch program, as the tracer shows it. Tensors and lines are numbers.
class Script {
 public:
  void run(int line, const std::vector<int>& inputs, int output, Holds holds, TrainingPhase phase = {},
           bool only_moves = false) {
    wire::Step step{{.launch = launches_++, .kernel = 1, .site = static_cast<std::uint32_t>(line)}};
    step.operation = line;
    auto& result = step.buffers.at(step.buffer_count++) = tensor(output);
    result.written = {result.begin, result.end};
    result.slot.writes = true;
    result.is_new = used_.insert(output).second;
    result.is_young = result.is_new;
    result.slot.layout.type = type;
    if (holds != Holds::numbers) {
      const bool is_nan = holds == Holds::nan;
      const auto kind = is_nan ? wire::new_nan : wire::new_infinity;
      step.found.at(kind) = wire::place_of(0, result.begin, wire::Type::f32);
      result.contents = {.lowest = ~result.begin,
                         .highest = result.end,
                         .seen = is_nan ? wire::seen::nan : wire::seen::infinity};
      result.contents.first.at(kind) = step.found.at(kind);
      if (holds == Holds::overflow) result.contents.seen |= wire::seen::positive_infinity;
    }
    for (const int input : inputs) {
      auto& buffer = step.buffers.at(step.buffer_count++) = tensor(input);
      buffer.read = {buffer.begin, buffer.end};
      buffer.slot.reads = true;
      buffer.is_whole_array = input != workspace;
    }
    flow.add({&step, 1}, {.phase = phase,
                          .python_stack = step.site,
                          .line = step.site,
                          .only_moves = only_moves,
                          .only_copies = only_copies_,
                          .deciding = deciding_});
  }

  void decide(int line, int input, int output, Deciding deciding) {
    const auto usual = std::exchange(type, wire::Type::integer);
    deciding_ = deciding;
    run(line, {input}, output, Holds::numbers);
    deciding_ = Deciding::no;
    type = usual;
  }

  void convert(int line, int input, int output) {
    only_copies_ = true;
    run(line, {input}, output, Holds::numbers);
    only_copies_ = false;
  }

  /// The program fetches the gradient's norm, and runs the optimizer only if that is finite.
  void step_with_own_scaler(Holds gradient) {
    run(1, {9}, 1, Holds::numbers);
    run(2, {1}, 2, gradient, backward);
    run(3, {2}, 3, gradient);
    fetch(3);
    if (gradient == Holds::numbers) run(4, {2}, 9, gradient, optimizer);
    for (const int used : {1, 2, 3}) free(used);
  }

  void fill(int line, int output, Holds holds) { run(line, {}, output, holds, {}, true); }

  void fetch(int number, wire::Address bytes = 4) {
    wire::Step step{{.kind = wire::StepKind::copy_to_host, .buffer_count = 2}};
    step.buffers[1].read = {tensor(number).begin, tensor(number).begin + bytes};
    flow.add({&step, 1}, {});
  }

  /// As in a graph, where no step says so.
  void free_unseen(int number) { used_.erase(number); }

  void free(int number) {
    wire::Step step{{.kind = wire::StepKind::release, .buffer_count = 1}};
    step.buffers[0] = tensor(number);
    used_.erase(number);
    flow.add({&step, 1}, {});
  }

  /// The scaled loss is tensor 2 and the gradient 3. The optimizer runs only if that is finite.
  void scaled_step(Holds loss, Holds gradient) {
    run(1, {9}, 1, loss);
    run(2, {1}, 2, loss, {.scales_loss = true});
    run(3, {2}, 3, gradient, backward);
    run(4, {3}, 4, Holds::numbers, {.checks_gradients = true});
    run(5, {4}, 5, Holds::numbers, {.updates_scale = true});
    for (const int used : {1, 2, 3}) free(used);
  }

  std::vector<std::pair<int, Fate>> survivors(bool failed = false) {
    flow.finish({.failed = failed, .launches = launches_});
    std::vector<std::pair<int, Fate>> found;
    for (const auto& survivor : flow.survivors())
      found.emplace_back(survivor.origin->sighted.step.site, survivor.fate);
    return found;
  }

  static constexpr int workspace = 99;
  NonFiniteFlow flow;
  /// Of the tensors that are written from now on.
  wire::Type type = wire::Type::f32;

 private:
  bool only_copies_ = false;
  Deciding deciding_ = Deciding::no;
  std::uint64_t launches_ = 0;
  std::set<int> used_;
};

using Fates = std::vector<std::pair<int, Fate>>;

TEST(Flow, ANanThatIsDiscardedIsHarmlessThoughItsTensorLivesOn) {
  Script script;
  script.run(1, {9}, 1, Holds::nan);
  script.run(2, {1}, 2, Holds::nan);
  script.run(3, {2}, 3, Holds::numbers);
  script.fetch(3);
  EXPECT_EQ(script.survivors(), Fates());
  EXPECT_EQ(script.flow.nan_origins(), 1);
}

TEST(Flow, AFlagThatIsWrittenOverANanLeavesNoneBehind) {
  PatchMap patches;
  patches.put({.extent = {64, 68}, .carriers = {{std::make_shared<Origin>(), true}}});
  ASSERT_FALSE(patches.empty());
  patches.clear({64, 65});
  EXPECT_TRUE(patches.empty());
}

TEST(Flow, ANanThatNothingDiscardedSurvivesToTheEnd) {
  Script script;
  script.run(1, {9}, 1, Holds::nan);
  script.run(2, {1}, 2, Holds::nan);
  EXPECT_EQ(script.survivors(), Fates({{1, Fate::end}}));
}

TEST(Flow, AProgramThatTestsForNanAndFailsHasNotDiscardedIt) {
  Script script;
  script.run(1, {9}, 1, Holds::nan);
  script.run(2, {1}, 2, Holds::numbers);
  EXPECT_EQ(script.survivors(true), Fates({{1, Fate::failure}}));
}

TEST(Flow, AnOverflowIsTheOriginOfItsNanEvenBesideAMask) {
  Script script;
  script.fill(1, 1, Holds::minus_infinity);
  script.run(2, {9}, 2, Holds::overflow);
  script.run(3, {1, 2}, 3, Holds::overflow);
  script.run(4, {3}, 4, Holds::nan);
  script.fetch(4);
  ASSERT_EQ(script.survivors(), Fates({{2, Fate::host}}));
  EXPECT_EQ(script.flow.survivors()[0].origin->first_nan->step.site, 4);
}

TEST(Flow, AMaskIsHealthyUntilItMakesTheLossInfinite) {
  Script script;
  script.fill(1, 1, Holds::minus_infinity);
  script.run(2, {1, 9}, 2, Holds::minus_infinity);
  script.fetch(2, tensor_bytes);
  EXPECT_TRUE(script.flow.survivors().empty());
  script.run(3, {2}, 3, Holds::overflow);
  script.fetch(3);
  EXPECT_EQ(script.survivors(), Fates({{3, Fate::host}}));
}

TEST(Flow, ATensorThatItsOwnOperationFilledWithNanIsNotTheOrigin) {
  Script script;
  script.fill(1, 1, Holds::nan);
  script.run(1, {9}, 1, Holds::numbers);
  script.fill(2, 2, Holds::nan);
  script.run(2, {1, 2}, 2, Holds::nan);
  script.fetch(2);
  ASSERT_EQ(script.survivors(), Fates({{2, Fate::host}}));
  EXPECT_FALSE(script.flow.survivors()[0].origin->is_deliberate);
  EXPECT_EQ(script.flow.nan_origins(), 1);
}

TEST(Flow, ANanIsFollowedThroughAWorkspace) {
  Script script;
  script.run(1, {9}, 1, Holds::nan);
  script.run(2, {1, Script::workspace}, 8, Holds::numbers);
  script.run(2, {Script::workspace}, 2, Holds::nan);
  script.fetch(2);
  EXPECT_EQ(script.survivors(), Fates({{1, Fate::host}}));
}

TEST(Flow, ParametersAreTheOptimizersTensorsButForItsTemporaries) {
  Script script;
  script.run(1, {}, 9, Holds::numbers);
  script.run(2, {9}, 1, Holds::numbers, backward);
  script.run(3, {1}, 2, Holds::nan, optimizer);
  script.run(4, {2}, 9, Holds::numbers, optimizer);
  EXPECT_TRUE(script.flow.survivors().empty());
  script.run(2, {9}, 1, Holds::nan, backward);
  script.run(4, {1}, 9, Holds::nan, optimizer);
  ASSERT_EQ(script.survivors(), Fates({{2, Fate::parameters}}));
  EXPECT_EQ(script.flow.survivors()[0].origin->training_step, 1);
}

TEST(Flow, AGradScalerMendsOverflowsButNoNanOfTheForwardPass) {
  Script script;
  for (int step = 0; step < 40; ++step)
    script.scaled_step(Holds::numbers, step % 20 < 16 ? Holds::nan : Holds::numbers);
  EXPECT_TRUE(script.flow.survivors().empty());
  EXPECT_EQ(script.flow.skipped_steps(), 32);
  script.scaled_step(Holds::nan, Holds::nan);
  ASSERT_EQ(script.survivors(), Fates({{1, Fate::skipped_steps}}));
  EXPECT_EQ(script.flow.survivors()[0].origin->training_step, 40);
}

TEST(Flow, TheGradientsThatAFusedOptimizerSkipsAreNoParameters) {
  Script script;
  script.run(1, {9}, 2, Holds::numbers, {.scales_loss = true});
  script.run(2, {2}, 3, Holds::nan, backward);
  script.run(3, {3}, 3, Holds::nan, optimizer);
  EXPECT_EQ(script.survivors(), Fates());
}

TEST(Flow, AGradScalerThatSkipsEveryStepIsNotMendingAnything) {
  Script script;
  for (int step = 0; step < 30; ++step) script.scaled_step(Holds::numbers, Holds::nan);
  EXPECT_EQ(script.survivors(), Fates({{3, Fate::skipped_steps}}));
}

TEST(Flow, AScaleThatSuitsFp16CannotOverflowFp32) {
  Script script;
  script.type = wire::Type::f16;
  script.scaled_step(Holds::numbers, Holds::overflow);
  EXPECT_TRUE(script.flow.survivors().empty());
  script.type = wire::Type::f32;
  script.scaled_step(Holds::numbers, Holds::overflow);
  EXPECT_EQ(script.survivors(), Fates({{3, Fate::skipped_steps}}));
}

TEST(Flow, WhatAnotherRankSendsMayHaveOverflowedUnderTheSameScale) {
  Script script;
  script.type = wire::Type::f16;
  script.scaled_step(Holds::numbers, Holds::numbers);
  script.type = wire::Type::f32;
  script.run(6, {}, 3, Holds::nan, {.is_backward = true, .receives = true});
  script.fetch(3);
  script.run(4, {3}, 4, Holds::numbers, {.checks_gradients = true});
  EXPECT_EQ(script.survivors(), Fates());
}

/// An x is a step whose gradient overflows.
Script with_own_scaler(std::string_view steps, wire::Type type = wire::Type::f16) {
  Script script;
  script.type = type;
  for (const char step : steps) script.step_with_own_scaler(step == 'x' ? Holds::overflow : Holds::numbers);
  return script;
}

TEST(Flow, AnyLossScalerMayFetchAnOverflowIfTheOptimizerGoesOnWithoutIt) {
  EXPECT_EQ(with_own_scaler("xxxxx..x.").survivors(), Fates());
  EXPECT_EQ(with_own_scaler("xxxxx..x.").flow.skipped_steps(), 6);
  EXPECT_EQ(with_own_scaler("xx....x").survivors(), Fates());
}

TEST(Flow, OverflowsThatNoScaleIsSeenToMendSurvive) {
  const Fates fetched{{2, Fate::host}};
  EXPECT_EQ(with_own_scaler("...x").survivors(), fetched);
  EXPECT_EQ(with_own_scaler("x..xxxxxx").survivors(), fetched);
  EXPECT_EQ(with_own_scaler("x..", wire::Type::bf16).survivors(), fetched);
  EXPECT_EQ(with_own_scaler(std::string(40, 'x')).flow.survivors().size(), 1);
}

TEST(Flow, AnOverflowThatWasFetchedAndThenAppliedSurvives) {
  auto script = with_own_scaler("x.");
  script.run(2, {1}, 2, Holds::overflow, backward);
  script.fetch(2);
  script.run(4, {2}, 9, Holds::nan, optimizer);
  EXPECT_EQ(script.survivors(), Fates({{2, Fate::parameters}}));
}

/// Tensor 2 is what a NaN of line 1 decided.
Script decided(Deciding deciding) {
  Script script;
  script.run(1, {9}, 1, Holds::nan);
  script.decide(2, 1, 2, deciding);
  script.free(1);
  return script;
}

TEST(Flow, ANanSurvivesInIntegersThatAreUsed) {
  const Fates in_integers{{1, Fate::integers}};
  auto fetched = decided(Deciding::picks);
  fetched.fetch(2);
  EXPECT_EQ(fetched.survivors(), in_integers);
  auto read = decided(Deciding::picks);
  read.run(3, {2}, 3, Holds::numbers);
  EXPECT_EQ(read.survivors(), in_integers);
}

TEST(Flow, IntegersThatAreAByProductOrATestForNanAreHarmless) {
  auto unused = decided(Deciding::picks);
  unused.run(3, {2}, 3, Holds::numbers, backward);
  unused.free(2);
  unused.run(4, {9}, 2, Holds::numbers);
  unused.fetch(2);
  EXPECT_EQ(unused.survivors(), Fates());
  auto reused = decided(Deciding::picks);
  reused.free_unseen(2);
  reused.run(4, {9}, 2, Holds::numbers);
  reused.fetch(2);
  EXPECT_EQ(reused.survivors(), Fates());
  auto test = decided(Deciding::no);
  test.fetch(2, tensor_bytes);
  EXPECT_EQ(test.survivors(), Fates());
}

TEST(Flow, AComparisonMattersAsAnAnswerAndNotAsAFilter) {
  auto answer = decided(Deciding::compares);
  answer.convert(3, 2, 3);
  EXPECT_EQ(answer.survivors(), Fates({{1, Fate::integers}}));
  auto filter = decided(Deciding::compares);
  filter.convert(3, 2, 3);
  filter.run(4, {2, 9}, 4, Holds::numbers);
  EXPECT_EQ(filter.survivors(), Fates());
}

class StreamScript {
 public:
  StreamScript& use(std::uint64_t stream, bool writes, bool is_blocking = false) {
    wire::Step step{{.stream = stream, .site = ++sites_, .buffer_count = 1, .is_blocking = is_blocking}};
    auto& buffer = step.buffers[0];
    (writes ? buffer.written : buffer.read) = {4096, 8192};
    buffer.surely_read = buffer.surely_written = true;
    order_.add(step);
    return *this;
  }
  StreamScript& then(wire::StepKind kind, std::uint64_t stream = 0, bool is_tensor = false) {
    wire::Step step{{.stream = stream, .kind = kind, .buffer_count = 1, .event = 7}};
    step.buffers[0] = {.begin = 4096, .end = 8192, .is_whole_array = is_tensor};
    order_.add(step);
    return *this;
  }
  std::size_t races() const { return order_.races().size(); }

 private:
  StreamOrder order_;
  std::uint32_t sites_ = 0;
};

TEST(StreamOrder, OnlyAWriteRaces) {
  EXPECT_EQ(StreamScript().use(5, false).use(6, false).races(), 0);
  EXPECT_EQ(StreamScript().use(5, true).use(5, false).races(), 0);
  EXPECT_EQ(StreamScript().use(5, true).use(6, false).races(), 1);
  EXPECT_EQ(StreamScript().use(5, false).use(6, false).use(7, true).races(), 2);
}

TEST(StreamOrder, AnEventOrdersOnlyWhatCameBeforeIt) {
  using enum wire::StepKind;
  EXPECT_EQ(StreamScript().use(5, true).then(record_event, 5).then(wait_for_event, 6).use(6, false).races(),
            0);
  EXPECT_EQ(StreamScript().then(record_event, 5).use(5, true).then(wait_for_event, 6).use(6, false).races(),
            1);
  EXPECT_EQ(StreamScript().use(5, true).then(record_event, 5).then(event_ended).use(6, false).races(), 0);
  EXPECT_EQ(StreamScript().use(5, true).then(stream_ended, 7).use(6, false).races(), 1);
  // One that was never seen to be recorded may be another process's.
  EXPECT_EQ(StreamScript().use(5, true).then(wait_for_event, 6).use(6, false).races(), 0);
}

TEST(StreamOrder, TheLegacyStreamOrdersOnlyBlockingOnes) {
  EXPECT_EQ(StreamScript().use(5, true, true).use(1, true, true).use(6, true, true).races(), 0);
  EXPECT_EQ(StreamScript().use(5, true).use(1, false, true).races(), 1);
}

TEST(StreamOrder, TheDriverOrdersReuseAndAFrameworksPoolDoesNot) {
  EXPECT_EQ(StreamScript().use(5, false).then(wire::StepKind::release).use(6, true).races(), 0);
  EXPECT_EQ(StreamScript().use(5, false).then(wire::StepKind::release, 0, true).use(6, true).races(), 1);
}

}  // namespace
}  // namespace warpmend
