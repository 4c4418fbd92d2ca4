#include "commands/trace/training_progress.hpp"

#include <utility>

namespace warpmend {

void TrainingProgress::add_launch(const TrainingPhase& phase, bool has_fp16) {
  const bool updates = phase.in_optimizer || phase.updates_scale;
  if (has_updated_ && !updates && !phase.checks_gradients) {
    step_ += has_seen_backward_ ? 1 : 0;
    has_updated_ = has_seen_backward_ = false;
    temporaries_.clear();
  }
  has_updated_ = has_updated_ || updates;
  has_seen_backward_ = has_seen_backward_ || phase.is_backward;
  has_scaler_ = has_scaler_ || phase.scales_loss;
  has_had_fp16_ = has_had_fp16_ || has_fp16;
  latest_has_fp16_ = has_fp16;
  if (updates && !was_skipped_) skipped_in_a_row_ = 0;
  if (phase.is_backward) was_skipped_ = false;
}

Scaling TrainingProgress::scaling(const TrainingPhase& phase) const {
  // Another rank's gradients may have overflowed.
  if (phase.receives && has_had_fp16_) return has_scaler_ ? Scaling::by_grad_scaler : Scaling::perhaps;
  if (!has_scaler_) return phase.is_backward && latest_has_fp16_ ? Scaling::perhaps : Scaling::none;
  if (!phase.is_backward && !phase.scales_loss) return Scaling::none;
  // Without any fp16, the scale grows until fp32 overflows.
  return latest_has_fp16_ || !has_had_fp16_ ? Scaling::by_grad_scaler : Scaling::not_the_cause;
}

void TrainingProgress::add_new_tensor(wire::Address start, const TrainingPhase& phase) {
  if (phase.in_optimizer) temporaries_.insert(start);
}

void TrainingProgress::skip_step() {
  if (std::exchange(was_skipped_, true)) return;
  ++skipped_in_a_row_;
  ++skipped_steps_;
}

}  // namespace warpmend
