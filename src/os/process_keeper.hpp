#pragma once

#include "os/process.hpp"

namespace warpmend {

/// Everything is prepared before the fork, because the keeper may not allocate.
struct KeeperOrders {
  const char* program;
  char* const* arguments;
  char* const* environment;
  const char* folder;
  int output;
  /// When its other end closes, the program is stopped.
  int lifeline;
  /// Gets one KeeperReport.
  int report;
  bool keep_stderr;
  bool low_priority;
  Streams streams;
  Enclosure enclosure;
};

struct KeeperReport {
  int start_error = 0;
  int wait_status = 0;
};

/// The body of the process that stands between warpmend and one program.
[[noreturn]] void keep(const KeeperOrders& orders);

}  // namespace warpmend
