// What the last block of a scan does: tell the host what was found, and hand over the buffers.
#pragma once

#include "scan_thread.hpp"

namespace warpmend::wire {

/// `Block` has thread() and threads(); all(), a barrier that is true if its argument is for every thread;
/// flush(), which makes this thread's writes visible to the host; nanoseconds(); and claim(), an atomic test
/// and set.
template <typename Block>
SCAN_INLINE bool offer(const Block& block, volatile Transfer& transfer, const Job& job, Word buffer,
                       Word words) {
  block.flush();
  block.all(true);
  bool taken = true;
  if (block.thread() == 0) {
    transfer.slot = job.slot;
    transfer.buffer = buffer;
    transfer.before_launch = job.ends_step ? 0 : 1;
    transfer.words = words;
    block.flush();
    const Word number = transfer.offered + 1;
    transfer.offered = number;
    // It is warpmend that answers, not the program, which may be waiting for this very kernel.
    constexpr std::uint64_t patience = 3'000'000'000;
    const auto start = block.nanoseconds();
    while (transfer.taken != number && block.nanoseconds() - start < patience) {
    }
    taken = transfer.taken == number;
  }
  return block.all(taken);
}

/// The stream stands still meanwhile, so the buffers are as the launch left or will find them.
template <typename Block>
SCAN_RARE void send_buffers(const Block& block, const Job& job, Address limit) {
  Board& board = *pointer_to<Board>(job.board);
  const Step& step = board.steps[job.slot];
  const Word count = step.buffer_count;
  const Address window = board.transfer.data.size();
  for (Word buffer = 0; buffer < count; ++buffer) {
    const Address begin = step.buffers[buffer].begin / 4;
    const Address all = ((step.buffers[buffer].end + 3) / 4) - begin;
    const Address most = limit / 4 / count;
    const Address words = all < most ? all : most;
    for (Address sent = 0; sent < words; sent += window) {
      const auto part = static_cast<Word>(words - sent < window ? words - sent : window);
      const Word* __restrict source = pointer_to<const Word>((begin + sent) * 4);
      Word* __restrict target = board.transfer.data.data();
      for (Word i = block.thread(); i < part; i += block.threads()) target[i] = source[i];
      if (!offer(block, board.transfer, job, buffer, part)) return;
    }
  }
}

template <typename T>
SCAN_INLINE T take(T& value) {
  const T taken = static_cast<volatile T&>(value);
  value = 0;
  return taken;
}

/// Moves what was found to the Board. True if warpmend is to be asked about it.
template <typename Block>
SCAN_RARE bool publish(const Block& block, const Job& job) {
  Board& board = *pointer_to<Board>(job.board);
  Step& step = board.steps[job.slot];
  Tally& tally = *pointer_to<Tally>(job.tally);
  std::array<Place, sighting_kinds> found{0, 0, take(tally.found[doubtful]), take(tally.found[from_host])};
  for (Word noted = take(tally.noted); noted != 0; noted &= noted - 1) {
    Contents& kept = tally.contents[lowest_bit(noted)];
    const Contents contents{{take(kept.first[new_nan]), take(kept.first[new_infinity])},
                            take(kept.lowest),
                            take(kept.highest),
                            take(kept.seen),
                            take(kept.largest)};
    step.buffers[lowest_bit(noted)].contents = contents;
    found[new_nan] = std::max(found[new_nan], contents.first[new_nan]);
    found[new_infinity] = std::max(found[new_infinity], contents.first[new_infinity]);
  }
  step.found = found;
  step.was_counted = true;
  count_up(*pointer_to<Word>(job.count));
  block.flush();
  const bool is_nan = (found[new_nan] | found[from_host]) != 0;
  if (!is_nan && found[new_infinity] == 0) return false;
  volatile std::uint8_t& asked = board.questions[job.site % board.questions.size()][is_nan ? 1 : 0];
  const std::uint8_t times = asked;
  if (times >= most_questions || !block.claim(board.transfer.claimed)) return false;
  asked = times + 1;
  return true;
}

template <typename Block>
SCAN_INLINE void end_job(const Block& block, const Job& job) {
  Board& board = *pointer_to<Board>(job.board);
  Step& step = board.steps[job.slot];
  Tally& tally = *pointer_to<Tally>(job.tally);
  bool asks = false;
  if (job.ends_step && block.thread() == 0) {
    if (static_cast<volatile Word&>(tally.noted) != 0) asks = publish(block, job);
    if (job.has_digests) {
      for (unsigned i = 0; i < buffers_per_step; ++i) {
        step.buffers[i].digest_before = take(tally.digests_before[i]);
        step.buffers[i].digest = take(tally.digests[i]);
      }
      block.flush();
    }
  }
  const bool has_window = !block.all(!asks);
  volatile Transfer& transfer = board.transfer;
  if (job.sends_buffers) {
    send_buffers(block, job, board.settings.copy_limit);
  } else if (has_window && offer(block, transfer, job, 0, 0) && transfer.wanted != 0) {
    send_buffers(block, job, transfer.wanted);
  }
  if (has_window) block.all(true);
  if (block.thread() != 0) return;
  if (has_window) transfer.claimed = 0;
  if (job.ends_step) static_cast<volatile Word&>(board.done[job.slot]) = job.sequence;
}

}  // namespace warpmend::wire
