#include "commands/trace/non_finite_flow.hpp"

#include <algorithm>

#include "util/lists.hpp"

namespace warpmend {
namespace {

using wire::Range;

constexpr std::uint64_t few_numbers_bytes = 64;
/// A program that tests for NaN gives up within this many launches.
constexpr std::uint64_t launches_before_failure = 256;

/// Words are scanned whole, so a place may lie beside an array of halves.
wire::Place inside(wire::Place place, Range range) {
  return place != 0 && range.holds(wire::address_of(place)) ? place : 0;
}

bool is_unchanged(const wire::Contents& a, const wire::Contents& b) {
  const auto same_place = [](wire::Place x, wire::Place y) {
    return wire::address_of(x) == wire::address_of(y);
  };
  return std::ranges::equal(a.first, b.first, same_place) && a.lowest == b.lowest && a.highest == b.highest &&
         a.seen == b.seen;
}

template <typename Test>
bool any_buffer(std::span<const wire::Step> parts, Test test) {
  return std::ranges::any_of(
      parts, [&](const wire::Step& part) { return std::ranges::any_of(buffers_of(part), test); });
}

bool uses_workspace(std::span<const wire::Step> parts) {
  return any_buffer(parts, [](const wire::Buffer& buffer) {
    return is_tensor(buffer) && (!buffer.is_whole_array || buffer.slot.layout.type == wire::Type::integer);
  });
}

bool has_fp16(std::span<const wire::Step> parts) {
  return any_buffer(parts,
                    [](const wire::Buffer& buffer) { return buffer.slot.layout.type == wire::Type::f16; });
}

template <typename Test>
Carriers those_that(const Carriers& list, Test test) {
  Carriers kept;
  std::ranges::copy_if(list, std::back_inserter(kept), test);
  return kept;
}

}  // namespace

/// One buffer that a launch may have written.
struct NonFiniteFlow::Writing {
  const wire::Step& step;
  std::size_t index;
  const StepTraits& traits;
  /// Of the whole launch.
  const Carriers& inputs;
  bool has_float_input;

  const wire::Buffer& buffer() const { return step.buffers.at(index); }
};

Carriers NonFiniteFlow::inputs_of(std::span<const wire::Step> parts, const StepTraits& traits) const {
  Carriers inputs;
  if (patches_.empty()) return inputs;
  for (const auto& part : parts) {
    for (const auto& buffer : buffers_of(part)) add_carriers(inputs, patches_.read_by(buffer));
  }
  for (const auto* patch : traits.reads_elsewhere ? patches_.all() : std::vector<const Patch*>())
    add_carriers(inputs, patch->carriers);
  // In deterministic mode, an operation first fills its result with NaN.
  std::erase_if(inputs, [&](const Carrier& carrier) {
    const auto& origin = *carrier.origin;
    return origin.is_deliberate && carrier.is_nan && !carrier.is_derived &&
           origin.traits.python_stack == traits.python_stack &&
           origin.traits.phase.is_backward == traits.phase.is_backward;
  });
  return inputs;
}

void NonFiniteFlow::count(const std::shared_ptr<Origin>& origin) {
  const bool is_doubtful = origin->sighted.kind == wire::doubtful;
  auto& unless_infinity = is_doubtful ? first_doubt_ : first_nan_;
  auto& first = origin->is_infinity() ? first_infinity_ : unless_infinity;
  if (!first) first = origin;
  if (!is_doubtful && !origin->is_infinity()) ++nan_origins_;
}

void NonFiniteFlow::end_operation() {
  in_workspace_.clear();
  const auto latest = std::exchange(latest_in_operation_, std::nullopt);
  // Besides that one, only patches and survivors hold an origin.
  if (latest && latest->origin.use_count() > 1) latest_nan_ = latest;
  for (const auto& begun : std::exchange(begun_in_operation_, {})) {
    const bool is_latest = latest && begun.lock() == latest->origin;
    if (begun.use_count() > (is_latest ? 1 : 0)) count(begun.lock());
  }
}

Carrier NonFiniteFlow::begin_at(const wire::Step& step, wire::Sighting kind, wire::Place place,
                                const StepTraits& traits) {
  auto origin = std::make_shared<Origin>(Origin{.sighted = {step, kind, place},
                                                .traits = traits,
                                                .is_deliberate = traits.only_moves,
                                                .training_step = training_.step(),
                                                .scaling = training_.scaling(traits.phase),
                                                .last_launch = step.launch});
  if (is_tensor(origin->sighted.buffer())) {
    begun_in_operation_.push_back(origin);
  } else {
    count(origin);
  }
  Carrier begun{.origin = std::move(origin), .is_nan = kind != wire::new_infinity};
  begun.is_scaled = becomes_scaled(begun, traits.phase);
  return begun;
}

bool NonFiniteFlow::becomes_scaled(const Carrier& carrier, const TrainingPhase& phase) const {
  const auto here = training_.scaling(phase);
  return (here == Scaling::by_grad_scaler || here == Scaling::not_the_cause) &&
         !carrier.origin->is_beyond_scaling();
}

Carriers NonFiniteFlow::nans_of(const Writing& writing, wire::Sighting kind, wire::Place place) {
  const auto& inputs = writing.inputs;
  auto carriers =
      those_that(inputs, [](const Carrier& each) { return each.is_nan && !each.origin->is_deliberate; });
  if (carriers.empty() && kind != wire::doubtful)
    carriers = those_that(inputs, [](const Carrier& each) { return !each.origin->is_deliberate; });
  if (carriers.empty()) carriers = those_that(inputs, [](const Carrier& each) { return each.is_nan; });
  for (auto& carrier : carriers) {
    auto& origin = *carrier.origin;
    if (origin.is_infinity() && !origin.first_nan) {
      origin.first_nan = {writing.step, kind, place};
      ++nan_origins_;
      if (!first_nan_) first_nan_ = carrier.origin;
    }
    origin.is_confirmed = origin.is_confirmed || kind == wire::new_nan;
    if (!carrier.is_nan && becomes_scaled(carrier, writing.traits.phase)) carrier.is_scaled = true;
    carrier.is_nan = carrier.is_derived = true;
  }
  if (!carriers.empty()) return carriers;
  auto begun = begin_at(writing.step, kind, place, writing.traits);
  if (!inputs.empty()) begun.origin->mask = inputs.front().origin;
  return {begun};
}

Carriers NonFiniteFlow::infinities_of(const Writing& writing, wire::Place place) {
  const auto& inputs = writing.inputs;
  const bool is_positive = (writing.buffer().contents.seen & wire::seen::positive_infinity) != 0;
  auto carriers =
      those_that(inputs, [](const Carrier& each) { return !each.is_nan && !each.origin->is_deliberate; });
  // A mask of -inf does not explain +inf.
  if (carriers.empty())
    carriers = those_that(
        inputs, [&](const Carrier& each) { return !each.is_nan && (each.is_positive || !is_positive); });
  if (carriers.empty())
    carriers = those_that(inputs, [](const Carrier& each) { return !each.origin->is_deliberate; });
  for (auto& carrier : carriers) {
    carrier = {carrier.origin, false, is_positive, true,
               carrier.is_scaled || (!carrier.is_nan && becomes_scaled(carrier, writing.traits.phase))};
  }
  if (!carriers.empty()) return carriers;
  auto begun = begin_at(writing.step, wire::new_infinity, place, writing.traits);
  begun.is_positive = is_positive;
  begun.origin->is_deliberate =
      begun.origin->is_deliberate || writing.traits.makes_masks || !writing.has_float_input;
  return {begun};
}

void NonFiniteFlow::note_written(const Writing& writing, const Carriers& carriers, const Carriers& before) {
  const auto& buffer = writing.buffer();
  // A fused optimizer is given the gradients too, even those of a step that it skips.
  const bool is_parameter = std::ranges::none_of(before, &Carrier::is_scaled) && is_tensor(buffer) &&
                            training_.is_parameter(buffer.allocation, writing.traits.phase);
  for (const auto& carrier : carriers) {
    if (carrier.is_unwanted_nan()) (is_tensor(buffer) ? latest_in_operation_ : latest_nan_) = carrier;
    if (is_parameter && (carrier.is_nan || !carrier.origin->is_deliberate))
      survive(carrier, Fate::parameters, writing.step.site);
  }
}

bool NonFiniteFlow::write(const Writing& writing) {
  const auto& buffer = writing.buffer();
  const auto& contents = buffer.contents;
  if (buffer.slot.layout.type == wire::Type::integer) {
    if (buffer.surely_written || (buffer.is_whole_array && !is_tensor(buffer)))
      patches_.clear(buffer.written);
    return false;
  }
  const auto old = patches_.in(buffer.written);
  // A kernel that may write any of its buffers has most likely only read this one.
  if (buffer.is_whole_array && buffer.slot.is_guess && old.size() == 1 &&
      is_unchanged(old.front()->contents, contents))
    return false;
  const auto nan = inside(contents.first[wire::new_nan], buffer.written);
  const auto infinity = inside(contents.first[wire::new_infinity], buffer.written);
  const auto doubt = wire::buffer_of(writing.step.found[wire::doubtful]) == writing.index
                         ? writing.step.found[wire::doubtful]
                         : 0;
  const auto remaining = patches_.keep_what_remains(buffer);
  if ((nan | infinity | doubt) == 0) return !remaining.empty() && !buffer.slot.is_guess;

  auto inputs = writing.inputs;
  // Bits that were doubted in this very buffer say nothing of a NaN beside them.
  std::erase_if(inputs, [&](const Carrier& each) {
    return each.origin->is_doubtful() && each.origin->sighted.buffer().begin == buffer.begin;
  });
  // A kernel that writes a part of a tensor leaves the rest as it was.
  if (buffer.is_whole_array && buffer.slot.stores == 0 && !buffer.slot.reads)
    add_carriers(inputs,
                 those_that(remaining, [](const Carrier& each) { return !each.origin->is_deliberate; }));
  const Writing with_rest{writing.step, writing.index, writing.traits, inputs, writing.has_float_input};
  Carriers carriers = buffer.is_whole_array ? Carriers() : remaining;
  if ((nan | doubt) != 0)
    add_carriers(carriers, nan != 0 ? nans_of(with_rest, wire::new_nan, nan)
                                    : nans_of(with_rest, wire::doubtful, doubt));
  if (infinity != 0) add_carriers(carriers, infinities_of(with_rest, infinity));
  note_written(writing, carriers, remaining);
  auto extent = contents.extent().within(buffer.written);
  for (const auto* patch : patches_.in(buffer.pooled ? extent : Range{})) {
    if (patch->array > wire::address_of(std::max({nan, infinity, doubt})))
      extent.end = std::min(extent.end, patch->array);
  }
  patches_.put(writing.step, buffer, extent, std::move(carriers));
  return true;
}

void NonFiniteFlow::take_from_host(const wire::Step& step, const StepTraits& traits) {
  for (std::size_t i = 0; i < buffers_of(step).size(); ++i) {
    const auto& buffer = step.buffers.at(i);
    const auto nan = wire::buffer_of(step.found[wire::from_host]) == i ? step.found[wire::from_host] : 0;
    Carriers carriers;
    if (nan != 0)
      carriers.push_back(begin_at(step, wire::from_host, nan, {.line = buffer.copy_site, .now = traits.now}));
    if ((buffer.contents.seen & wire::seen::infinity_from_host) != 0) {
      const auto origin = std::make_shared<Origin>(Origin{
          .sighted = {step, wire::new_infinity, wire::place_of(i, buffer.begin, buffer.slot.layout.type)},
          .is_deliberate = true});
      carriers.push_back({.origin = origin, .is_positive = true});
    }
    // Only the first NaN's place is known.
    const auto first = nan != 0 ? wire::address_of(nan) : buffer.begin;
    if (!carriers.empty())
      patches_.put(step, buffer, {first, buffer.pooled ? first + 4 : buffer.end}, std::move(carriers));
  }
}

void NonFiniteFlow::note_first_reader(const wire::Step& step) const {
  for (const auto& buffer : buffers_of(step)) {
    if (!buffer.is_whole_array || is_tensor(buffer)) continue;
    for (const auto& carrier : patches_.read_by(buffer)) {
      auto& origin = *carrier.origin;
      if (!origin.first_reader && !carrier.is_derived && origin.sighted.buffer().begin == buffer.begin)
        origin.first_reader = {step.kernel, buffer.slot};
    }
  }
}

void NonFiniteFlow::check_gradients(const Carriers& carriers, std::uint32_t site) {
  if (!carriers.empty()) training_.skip_step();
  for (const auto& carrier : carriers) {
    // No smaller scale mends a NaN of the forward pass.
    if (training_.skips_in_vain() || (carrier.is_nan && !carrier.is_scaled) ||
        carrier.origin->is_beyond_scaling())
      survive(carrier, Fate::skipped_steps, site);
  }
}

void NonFiniteFlow::add_launch(std::span<const wire::Step> parts, const StepTraits& traits) {
  training_.add_launch(traits.phase, has_fp16(parts));
  if (traits.phase.in_optimizer) until_update_.clear();
  survive(decided_.read_by_launch(parts, traits));
  bool has_float_input = traits.reads_elsewhere;
  bool has_sightings = false;
  for (const auto& part : parts) {
    for (const auto& buffer : buffers_of(part)) {
      has_float_input =
          has_float_input || (buffer.slot.reads && buffer.slot.layout.type != wire::Type::integer);
      has_sightings = has_sightings || buffer.contents.seen != 0;
      if (!buffer.is_new) continue;
      patches_.clear({buffer.allocation, buffer.end});
      training_.add_new_tensor(buffer.allocation, traits.phase);
    }
    has_sightings = has_sightings || part.found != decltype(part.found){};
  }
  if (patches_.empty() && in_workspace_.empty() && !has_sightings) return;
  for (const auto& part : parts) {
    take_from_host(part, traits);
    note_first_reader(part);
  }
  auto inputs = inputs_of(parts, traits);
  const auto own_inputs = inputs;
  if (uses_workspace(parts)) {
    add_carriers(inputs, in_workspace_);
    in_workspace_ = inputs;
  }
  bool passes_on = false;
  for (const auto& part : parts) {
    for (std::size_t i = 0; i < buffers_of(part).size(); ++i) {
      if (!part.buffers.at(i).written.empty())
        passes_on = write({part, i, traits, inputs, has_float_input}) || passes_on;
    }
  }
  for (const auto& carrier : inputs) {
    carrier.origin->is_absorbed = !passes_on;
    carrier.origin->last_launch = parts.front().launch;
  }
  // A cast or a comparison has integers, but no workspace.
  const bool is_elementwise = traits.only_copies || traits.deciding == Deciding::compares;
  survive(decided_.decide(parts, traits, is_elementwise ? own_inputs : inputs));
  if (traits.phase.checks_gradients) check_gradients(inputs, parts.front().site);
}

void NonFiniteFlow::reach_host(const Patch& patch, std::uint64_t bytes, std::uint32_t site) {
  const bool is_few = bytes <= few_numbers_bytes;
  for (const auto& carrier : patch.carriers) {
    const auto& origin = *carrier.origin;
    // What the program put there itself, it may fetch again.
    const bool is_own =
        (origin.is_deliberate || origin.sighted.kind == wire::from_host) && !carrier.is_derived;
    // Many values of -inf are a mask, however they were made.
    const bool is_mask = !carrier.is_nan && (origin.is_deliberate || (!carrier.is_positive && !is_few));
    if (!is_own && !is_mask && !carrier.is_scaled) survive(carrier, Fate::host, site, is_few);
  }
}

void NonFiniteFlow::add_transfer(const wire::Step& step, const StepTraits& traits) {
  const auto& target = step.buffers[0];
  const auto source = step.buffers[1].read;
  const auto moved = mapped(patches_.in(source), [](const Patch* patch) { return *patch; });
  if (target.is_whole_array) patches_.clear(target.written);
  survive(decided_.read_by_copy(
      step, step.kind == wire::StepKind::copy_to_host && source.size() > few_numbers_bytes));
  for (auto patch : moved) {
    if (step.kind == wire::StepKind::copy_to_host) reach_host(patch, source.size(), step.site);
    if (step.kind != wire::StepKind::copy) continue;
    const auto part = patch.extent.within(source);
    patch.extent = source.size() == target.written.size() ? Range{part.begin - source.begin + target.begin,
                                                                  part.end - source.begin + target.begin}
                                                          : target.written;
    patch.array = target.begin;
    patch.contents = {};
    patch.host_visible = false;
    patches_.put(std::move(patch));
  }
  Carriers carriers;
  if (const auto nan = inside(target.contents.first[wire::new_nan], target.written); nan != 0)
    carriers.push_back(begin_at(step, wire::from_host, nan, traits));
  if (const auto infinity = inside(target.contents.first[wire::new_infinity], target.written);
      infinity != 0) {
    carriers.push_back(begin_at(step, wire::new_infinity, infinity, traits));
    carriers.back().is_positive = (target.contents.seen & wire::seen::positive_infinity) != 0;
    carriers.back().origin->is_deliberate = !carriers.back().is_positive;
  }
  if (!carriers.empty())
    patches_.put(step, target, target.contents.extent().within(target.written), std::move(carriers));
}

void NonFiniteFlow::release(const wire::Buffer& buffer) {
  // An allocation that is freed with a NaN that nothing has looked at held a result.
  for (const auto* patch : patches_.in(buffer.is_whole_array ? Range{} : Range{buffer.begin, buffer.end})) {
    for (const auto& carrier : patch->carriers) {
      if (carrier.is_unwanted_nan() && !carrier.origin->is_absorbed && !patch->is_transient)
        survive(carrier, Fate::end);
    }
  }
  patches_.clear({buffer.begin, buffer.end});
  survive(decided_.release({buffer.begin, buffer.end}));
}

void NonFiniteFlow::survive(const Carrier& carrier, Fate fate, std::uint32_t site, bool is_few_numbers) {
  const auto& origin = *carrier.origin;
  if (origin.is_doubtful()) return;
  if (fate == Fate::parameters && carrier.is_nan && !step_that_spoilt_parameters_)
    step_that_spoilt_parameters_ = training_.step();
  const Survivor survivor{carrier.origin, fate, carrier.is_nan, is_few_numbers, site};
  const bool is_result = fate == Fate::parameters || (fate == Fate::host && !is_few_numbers);
  if (origin.scaling != Scaling::perhaps || origin.training_step != training_.step() || is_result) {
    survivors_.add(survivor);
    return;
  }
  until_update_.add(survivor);
  training_.skip_step();
  if (training_.skips_in_vain()) stop_waiting_for_update();
}

void NonFiniteFlow::survive(const Decisions& decisions) {
  for (const auto& [nans, site] : decisions) {
    for (const auto& carrier : nans) survive(carrier, Fate::integers, site);
  }
}

void NonFiniteFlow::stop_waiting_for_update() {
  for (const auto& survivor : until_update_.all()) survivors_.add(survivor);
  until_update_.clear();
}

void NonFiniteFlow::add(std::span<const wire::Step> parts, const StepTraits& traits) {
  using enum wire::StepKind;
  const auto& step = parts.front();
  if (step.operation != 0 && std::exchange(operation_, step.operation) != step.operation) end_operation();
  if (step.kind == launch) {
    add_launch(parts, traits);
  } else if (step.kind == wire::StepKind::release) {
    for (const auto& buffer : buffers_of(step)) this->release(buffer);
  } else if (has(std::array{copy, copy_from_host, copy_to_host, fill}, step.kind)) {
    add_transfer(step, traits);
  } else if (step.kind != record_event && step.kind != wait_for_event) {
    for (const auto* patch : patches_.take_host_visible()) reach_host(*patch, ~std::uint64_t{0}, 0);
  }
}

wire::Sighting NonFiniteFlow::would_begin(const wire::Step& step, const StepTraits& traits) const {
  if (traits.only_moves || step.kind != wire::StepKind::launch || has_seen_enough())
    return wire::sighting_kinds;
  if (step.found[wire::from_host] != 0) return wire::from_host;
  auto inputs = inputs_of({&step, 1}, traits);
  if (step.operation == operation_ && uses_workspace({&step, 1})) add_carriers(inputs, in_workspace_);
  const auto is_nan = [](const Carrier& each) {
    return each.is_nan && each.origin->sighted.kind != wire::doubtful;
  };
  if (std::ranges::any_of(inputs, is_nan)) return wire::sighting_kinds;
  if (step.found[wire::new_nan] != 0) return wire::new_nan;
  return inputs.empty() && !traits.makes_masks ? wire::new_infinity : wire::sighting_kinds;
}

bool NonFiniteFlow::has_seen_enough() const {
  // The rest of that step may yet bring its loss to the host.
  return survivors_.is_full() || step_that_spoilt_parameters_.value_or(training_.step()) < training_.step();
}

void NonFiniteFlow::finish(const RunEnd& end) {
  end_operation();
  // Patches have not been kept up since.
  if (has_seen_enough()) return;
  survive(decided_.release({0, ~wire::Address{0}}));
  for (const auto* patch : patches_.all()) {
    for (const auto& carrier : patch->carriers) {
      const bool is_result = !patch->is_pooled || (end.reached_exit && !carrier.origin->is_absorbed &&
                                                   !patch->is_transient && !carrier.is_data());
      if (carrier.is_unwanted_nan() && is_result) survive(carrier, Fate::end);
    }
  }
  if (survivors().empty() && latest_nan_) {
    if (end.failed && end.launches - latest_nan_->origin->last_launch <= launches_before_failure)
      survive(*latest_nan_, Fate::failure);
    if (!end.was_all_watched) survive(*latest_nan_, Fate::unwatched);
  }
  if (!training_.skips_as_usual()) stop_waiting_for_update();
}

}  // namespace warpmend
