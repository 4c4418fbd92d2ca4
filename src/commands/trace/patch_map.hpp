// Where in GPU memory there are NaNs and infinities, and where each came from.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "commands/trace/deciding.hpp"
#include "commands/trace/step_history.hpp"
#include "commands/trace/training_progress.hpp"
#include "util/clock.hpp"

namespace warpmend {

/// What is known of a step from its kernel and its call site.
struct StepTraits {
  TrainingPhase phase;
  std::uint32_t python_stack = 0;
  /// The same for all calls from one line of Python, or else from one call stack.
  std::uint64_t line = 0;
  /// The kernel does no arithmetic, so what it writes that is not finite was asked for.
  bool only_moves = false;
  bool makes_masks = false;
  bool reads_elsewhere = false;
  bool only_copies = false;
  Deciding deciding = Deciding::no;
  Seconds now{};
};

struct Origin {
  Sighted sighted;
  StepTraits traits;
  /// A mask or a fill.
  bool is_deliberate = false;
  /// Updates of the parameters before it, once the program has shown itself to be training.
  std::uint64_t training_step = 0;
  Scaling scaling = Scaling::none;
  /// The first kernel to be given its own values as a whole array, and where.
  std::optional<std::pair<std::uint32_t, wire::Slot>> first_reader;
  /// For an infinity, where the first NaN came of it.
  std::optional<Sighted> first_nan;
  /// For a NaN, the mask that was among its inputs.
  std::shared_ptr<const Origin> mask;

  /// Bits that could be an integer were a NaN after all, since one came of them.
  bool is_confirmed = false;
  /// The last launch that was given its values passed none on.
  bool is_absorbed = false;
  std::uint64_t last_launch = 0;

  bool is_infinity() const { return sighted.kind == wire::new_infinity; }
  bool is_doubtful() const { return sighted.kind == wire::doubtful && !is_confirmed; }
  bool is_accident() const { return !is_deliberate && !is_doubtful(); }
  bool is_beyond_scaling() const { return scaling == Scaling::not_the_cause && is_accident(); }
};

/// Values of one kind from one origin.
struct Carrier {
  std::shared_ptr<Origin> origin;
  bool is_nan = false;
  bool is_positive = false;
  /// A launch made it from the origin's own values.
  bool is_derived = false;
  /// It overflowed, or may have, under a scaled loss.
  bool is_scaled = false;

  /// Data may mark its missing values with NaN.
  bool is_data() const { return origin->sighted.kind == wire::from_host && !is_derived; }
  bool is_unwanted_nan() const { return is_nan && !is_scaled && origin->is_accident(); }
};
using Carriers = std::vector<Carrier>;

/// Of more than a few origins, it keeps the earliest.
void add_carriers(Carriers& all, const Carriers& more);

struct Patch {
  wire::Range extent;
  /// The pointer through which it was written.
  wire::Address array = 0;
  wire::Contents contents;
  Carriers carriers;
  /// In a pool, what a program no longer needs looks like what it does.
  bool is_pooled = false;
  bool is_transient = false;
  bool host_visible = false;
};

class PatchMap {
 public:
  bool empty() const { return by_end_.empty(); }
  std::vector<const Patch*> in(wire::Range range) const;
  std::vector<const Patch*> all() const { return in({0, ~wire::Address{0}}); }
  Carriers read_by(const wire::Buffer& buffer) const;

  void clear(wire::Range range);
  void put(Patch patch);
  void put(const wire::Step& step, const wire::Buffer& buffer, wire::Range extent, Carriers carriers);
  /// Drops what the scan of that buffer no longer saw, and returns what is left in it.
  Carriers keep_what_remains(const wire::Buffer& buffer);
  /// Those in memory that the host sees, if any have been put there since the last call.
  std::vector<const Patch*> take_host_visible();

 private:
  /// They do not overlap.
  std::map<wire::Address, Patch> by_end_;
  bool has_new_host_visible_ = false;
};

}  // namespace warpmend
