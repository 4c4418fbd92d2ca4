// Integer tensors that a NaN has decided. Many are by-products, like the indices of a maximum, so the NaN has
// survived only once the program uses one.
#pragma once

#include <map>
#include <span>

#include "commands/trace/patch_map.hpp"

namespace warpmend {

struct Decision {
  Carriers nans;
  /// Of the launch that decided.
  std::uint32_t site = 0;
};
using Decisions = std::vector<Decision>;

/// Each function gives the decisions that now turn out to matter.
class DecidedTensors {
 public:
  Decisions decide(std::span<const wire::Step> parts, const StepTraits& traits, const Carriers& inputs);
  Decisions read_by_launch(std::span<const wire::Step> parts, const StepTraits& traits);
  /// `is_answer` when more than a few values go to the host.
  Decisions read_by_copy(const wire::Step& step, bool is_answer);
  Decisions release(wire::Range range);

 private:
  struct Tensor {
    wire::Address begin = 0;
    Decision decision;
    std::uint64_t operation = 0;
    /// A comparison is how a program filters NaNs out, too. So it matters only if it was taken for an
    /// answer, and had no other use by the time that it is freed.
    bool is_comparison = false;
    bool is_answer = false;
  };

  /// Drops those in `range` for which `visit` is true.
  template <typename Visit>
  void drop_in(wire::Range range, Visit visit);

  std::map<wire::Address, Tensor> by_end_;
};

}  // namespace warpmend
