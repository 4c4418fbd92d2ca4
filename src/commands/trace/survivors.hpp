// The origins whose values came to matter.
#pragma once

#include <memory>
#include <vector>

#include "commands/trace/patch_map.hpp"

namespace warpmend {

enum class Fate : std::uint8_t { host, parameters, skipped_steps, integers, end, failure, unwatched };

struct Survivor {
  std::shared_ptr<const Origin> origin;
  Fate fate = Fate::end;
  /// What survived; otherwise it is an infinity.
  bool is_nan = true;
  /// It is no array, but a loss or the like.
  bool is_few_numbers = false;
  /// The call that took it there, if one did.
  std::uint32_t site = 0;
};

/// One for each kernel and line, in the order in which their fate became known.
class Survivors {
 public:
  void add(const Survivor& survivor);
  void clear() { all_.clear(); }

  const std::vector<Survivor>& all() const { return all_; }
  bool is_full() const;

 private:
  std::vector<Survivor> all_;
};

}  // namespace warpmend
