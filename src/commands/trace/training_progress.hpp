#pragma once

#include <set>

#include "agents/trace/protocol.hpp"

namespace warpmend {

/// Where in a training step a call is made.
struct TrainingPhase {
  bool is_backward = false;
  bool in_optimizer = false;
  /// It brings values from other ranks.
  bool receives = false;
  /// These three are PyTorch's GradScaler.
  bool scales_loss = false;
  bool checks_gradients = false;
  bool updates_scale = false;
};

/// What a loss scaler has to do with a value that is not finite.
enum class Scaling : std::uint8_t {
  none,
  /// An overflow there only makes the GradScaler lower its scale.
  by_grad_scaler,
  /// It is a gradient in fp16, so the program may be scaling its loss in a way of its own.
  perhaps,
  /// It is a gradient under a GradScaler, but a scale that suits fp16 is too small to be its cause.
  not_the_cause,
};

/// Follows a PyTorch training loop through the phases of its launches.
class TrainingProgress {
 public:
  void add_launch(const TrainingPhase& phase, bool has_fp16);
  void add_new_tensor(wire::Address start, const TrainingPhase& phase);
  /// The program has found a gradient that is not finite.
  void skip_step();

  bool has_begun() const { return step_ != 0 || has_seen_backward_; }
  /// Updates of the parameters so far, skipped ones too.
  std::uint64_t step() const { return step_; }
  /// For what begins in the latest launch.
  Scaling scaling(const TrainingPhase& phase) const;
  /// For a tensor that is written in that phase. The optimizer's state counts too.
  bool is_parameter(wire::Address start, const TrainingPhase& phase) const {
    return phase.in_optimizer && !temporaries_.contains(start);
  }
  std::uint64_t skipped_steps() const { return skipped_steps_; }
  /// The scale has been halved to far below 1 by then, so it is not the cause. A GradScaler starts at 2^16,
  /// and others at up to 2^32.
  bool skips_in_vain() const { return skipped_in_a_row_ >= (has_scaler_ ? 24U : 40U); }
  /// It has skipped steps and gone on, and is now skipping no more than a settled scale does.
  bool skips_as_usual() const { return skipped_steps_ > skipped_in_a_row_ && skipped_in_a_row_ <= 3; }

 private:
  std::uint64_t step_ = 0;
  bool has_seen_backward_ = false;
  bool has_updated_ = false;
  bool has_scaler_ = false;
  bool has_had_fp16_ = false;
  bool latest_has_fp16_ = false;
  /// The tensors that the optimizer has made during this update.
  std::set<wire::Address> temporaries_;
  std::uint64_t skipped_steps_ = 0;
  std::uint64_t skipped_in_a_row_ = 0;
  /// Since the latest backward pass.
  bool was_skipped_ = false;
};

}  // namespace warpmend
