// Follows NaNs and infinities from where they begin. Programs make many on purpose and throw them away, so an
// origin matters only if its values survive: if they reach the host, a model's parameters or the program's
// end, or decide integers that it uses.
//
// Each part of memory that holds some is a patch, which knows their origins. A launch that writes such values
// passes on the origins of its inputs, and is an origin itself if those had none.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "commands/trace/decided_tensors.hpp"
#include "commands/trace/survivors.hpp"

namespace warpmend {

class NonFiniteFlow {
 public:
  /// In the order in which the program asked for them, with all parts of a launch together.
  void add(std::span<const wire::Step> parts, const StepTraits& traits);
  /// What a launch that has yet to be added would be the first to write; `sighting_kinds` for nothing.
  wire::Sighting would_begin(const wire::Step& step, const StepTraits& traits) const;

  struct RunEnd {
    bool reached_exit = true;
    bool failed = false;
    bool was_all_watched = true;
    std::uint64_t launches = 0;
  };
  void finish(const RunEnd& end);

  const std::vector<Survivor>& survivors() const { return survivors_.all(); }
  /// Whatever follows is a consequence, or would not be listed.
  bool has_seen_enough() const;
  bool is_all_finite() const { return patches_.empty() && in_workspace_.empty(); }
  bool is_training() const { return training_.has_begun(); }

  /// Of all origins, whatever their fate.
  const std::shared_ptr<Origin>& first_nan() const { return first_nan_; }
  const std::shared_ptr<Origin>& first_infinity() const { return first_infinity_; }
  const std::shared_ptr<Origin>& first_doubt() const { return first_doubt_; }
  std::uint64_t nan_origins() const { return nan_origins_; }
  std::uint64_t skipped_steps() const { return training_.skipped_steps(); }

 private:
  struct Writing;

  Carriers inputs_of(std::span<const wire::Step> parts, const StepTraits& traits) const;

  Carrier begin_at(const wire::Step& step, wire::Sighting kind, wire::Place place, const StepTraits& traits);
  Carriers nans_of(const Writing& writing, wire::Sighting kind, wire::Place place);
  Carriers infinities_of(const Writing& writing, wire::Place place);
  /// True if it left values that are not finite.
  bool write(const Writing& writing);
  void note_written(const Writing& writing, const Carriers& carriers, const Carriers& before);
  void take_from_host(const wire::Step& step, const StepTraits& traits);
  void add_launch(std::span<const wire::Step> parts, const StepTraits& traits);
  void add_transfer(const wire::Step& step, const StepTraits& traits);
  void release(const wire::Buffer& buffer);
  /// Counts the origins of the last operation whose values outlasted it.
  void end_operation();
  void count(const std::shared_ptr<Origin>& origin);
  void check_gradients(const Carriers& carriers, std::uint32_t site);
  void reach_host(const Patch& patch, std::uint64_t bytes, std::uint32_t site);
  void survive(const Carrier& carrier, Fate fate, std::uint32_t site = 0, bool is_few_numbers = false);
  void survive(const Decisions& decisions);
  void stop_waiting_for_update();
  bool becomes_scaled(const Carrier& carrier, const TrainingPhase& phase) const;
  void note_first_reader(const wire::Step& step) const;

  PatchMap patches_;
  TrainingProgress training_;
  std::optional<std::uint64_t> step_that_spoilt_parameters_;
  Survivors survivors_;
  /// Overflows that a loss scaler of the program's own may have fetched, to skip that step. They were
  /// harmless if the optimizer goes on without them.
  Survivors until_update_;
  DecidedTensors decided_;
  std::shared_ptr<Origin> first_nan_;
  std::shared_ptr<Origin> first_infinity_;
  std::shared_ptr<Origin> first_doubt_;
  /// The latest NaN that was neither asked for nor a matter for the GradScaler.
  std::optional<Carrier> latest_nan_;
  std::uint64_t nan_origins_ = 0;

  std::uint64_t operation_ = 0;
  /// An operation that fills a tensor in several launches shows its old contents in between.
  std::vector<std::weak_ptr<Origin>> begun_in_operation_;
  std::optional<Carrier> latest_in_operation_;
  /// Workspaces have no type and are not scanned, so these may be in one.
  Carriers in_workspace_;
};

}  // namespace warpmend
