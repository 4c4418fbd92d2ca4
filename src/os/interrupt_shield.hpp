#pragma once

#include "os/interrupt.hpp"

namespace warpmend {

/// While it lives, this thread sees no interrupt, so that a command that cleans up can run to its end.
class InterruptShield {
 public:
  InterruptShield();
  InterruptShield(const InterruptShield&) = delete;
  InterruptShield& operator=(const InterruptShield&) = delete;
  ~InterruptShield();
};

}  // namespace warpmend
