#pragma once

#include "commands/trace/process_record.hpp"
#include "util/clock.hpp"

namespace warpmend {

/// Follows the Board of one running process.
class BoardReader {
 public:
  BoardReader(wire::Board& board, ProcessRecord& record) : board_(&board), record_(&record) {}

  /// Takes the steps that have ended, and a buffer if the GPU offers one. True when it did the latter.
  bool read(Seconds now);
  /// The last look, once the process has ended.
  void finish(Seconds now);

 private:
  bool take_transfer();
  void take_step(const wire::Step& step, Seconds now);

  wire::Board* board_;
  ProcessRecord* record_;
  /// The oldest unfinished step, and since when nothing else has ended.
  std::uint32_t awaited_ = 0;
  Seconds awaited_since_{};
};

}  // namespace warpmend
