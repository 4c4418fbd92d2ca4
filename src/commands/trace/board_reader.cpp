#include "commands/trace/board_reader.hpp"

#include <algorithm>
#include <atomic>

namespace warpmend {
namespace {

/// Windows ends a kernel after 2 s on a GPU that drives a display, and X11 after a few more.
constexpr Seconds watchdog_limit{2};
constexpr std::size_t most_digests = 10'000'000;
/// Most infinities come to nothing, so less time is spent on copying their inputs.
constexpr std::uint64_t infinity_copy_limit = 64 * mebibyte;
constexpr std::size_t most_copies = 256;
constexpr std::size_t most_poison_reads = 8;

template <typename T>
T shared(T& value) {
  return std::atomic_ref(value).load(std::memory_order_acquire);
}

std::uint64_t size_of(const BufferCopies& copies) {
  std::uint64_t size = 0;
  for (const auto& content : copies.contents) size += content.size();
  return size;
}

bool is_about(const Survivor& survivor, const BufferCopies& copies) {
  const auto& origin = *survivor.origin;
  return origin.sighted.step.launch == copies.step.launch ||
         (origin.first_nan && origin.first_nan->step.launch == copies.step.launch);
}

}  // namespace

/// Its message is sent before the step is published, but may be read after.
bool BoardReader::knows_site_of(const wire::Step& step) const {
  return step.site == 0 || record_->sites.contains(step.site);
}

StepTraits BoardReader::traits_of(const wire::Step& step, Seconds now) const {
  const auto& site = record_->site(step.site);
  const auto& kernel = record_->kernel(step.kernel);
  auto phase = site.phase;
  // Gloo goes by way of the host, in threads of its own.
  phase.receives = kernel.is_collective ||
                   (record_->rank && step.kind == wire::StepKind::copy_from_host && site.python_stack == 0);
  return {phase,
          site.phase.is_backward ? site.forward_stack : site.python_stack,
          site.line,
          kernel.only_moves,
          kernel.makes_masks,
          kernel.reads_elsewhere,
          kernel.only_copies,
          kernel.deciding,
          now};
}

std::uint64_t BoardReader::bytes_wanted_of(const wire::Step& step, Seconds now) {
  const auto kind = record_->flow.would_begin(step, traits_of(step, now));
  if (kind == wire::sighting_kinds || !board_->settings.look_for_nans) return 0;
  // Room is made by dropping the oldest that no survivor needs.
  const auto limit = board_->settings.copy_limit;
  auto& copies = record_->copies;
  std::uint64_t kept = 0;
  for (const auto& each : copies) kept += size_of(each);
  for (auto next = copies.begin(); next != copies.end() && (kept > limit || copies.size() >= most_copies);) {
    const auto needs_it = [&](const Survivor& survivor) { return is_about(survivor, *next); };
    if (std::ranges::any_of(record_->flow.survivors(), needs_it)) {
      ++next;
      continue;
    }
    kept -= size_of(*next);
    next = copies.erase(next);
  }
  if (kept > limit) return 0;
  return kind == wire::new_infinity ? std::min(limit, infinity_copy_limit) : limit;
}

BufferCopies& BoardReader::copies_for(const wire::Step& step, bool before_launch) {
  auto& copies = record_->copies;
  if (!copies.empty() && &copies.back() == record_->copies_of(step, before_launch)) return copies.back();
  auto& made = copies.emplace_back(BufferCopies{step, before_launch});
  for (const auto& buffer : buffers_of(step)) {
    made.last_writers.push_back(record_->history.last_writer(buffer));
    made.array_ends.push_back(record_->history.end_of_array(buffer));
  }
  return made;
}

bool BoardReader::take_transfer(Seconds now) {
  auto& transfer = board_->transfer;
  const auto offered = shared(transfer.offered);
  if (offered == transfer.taken) return false;
  // All before it in its stream have ended by now.
  take_ended(now, false);
  const auto& step = board_->steps.at(transfer.slot % wire::step_slots);
  if (!knows_site_of(step)) return true;
  if (transfer.words == 0) {
    transfer.wanted = bytes_wanted_of(step, now);
  } else {
    copies_for(step, transfer.before_launch != 0)
        .contents.at(transfer.buffer % wire::buffers_per_step)
        .append(reinterpret_cast<const char*>(transfer.data.data()),
                std::min<std::size_t>(transfer.words, transfer.data.size()) * 4);
  }
  std::atomic_ref(transfer.taken).store(offered, std::memory_order_release);
  return true;
}

void BoardReader::take_digests(const wire::Step& step) {
  if (record_->digests.size() == most_digests) {
    record_->gaps["differences between runs after the first 10 million launches"];
    return;
  }
  auto& digest = record_->digests[step.launch];
  digest.kernel = step.kernel;
  digest.site = step.site;
  digest.input += step.argument_digest;
  for (const auto& buffer : buffers_of(step)) {
    if (!buffer.is_new) digest.input += buffer.digest_before;
    // What only looks like an argument differs from run to run, but is left as it was.
    const bool is_changed = !buffer.slot.is_guess || buffer.digest != buffer.digest_before;
    if (is_changed || buffer.is_new) digest.output += buffer.digest;
    if (is_changed) digest.changed_output += buffer.digest;
  }
}

void BoardReader::take_step(const wire::Step& step, Seconds now) {
  counted_ += step.was_counted ? 1 : 0;
  if (step.failed) return;
  auto& settings = board_->settings;
  auto& flow = record_->flow;
  record_->order.add(step);
  if (step.kind == wire::StepKind::launch) {
    record_->history.add(step);
    if (settings.digests) take_digests(step);
    if (settings.magnitudes) record_->magnitudes.add(step);
    for (std::size_t i = 0; settings.poison && i < buffers_of(step).size(); ++i) {
      const auto& buffer = step.buffers.at(i);
      auto& reads = record_->poison_reads;
      if ((buffer.contents.seen & wire::seen::poison) != 0 && reads.size() < most_poison_reads)
        reads.try_emplace(
            step.kernel,
            Sighted{step, wire::new_nan, wire::place_of(i, buffer.read.begin, buffer.slot.layout.type)});
    }
  }
  if (!settings.look_for_nans) return;
  // Another thread's steps may come between a launch's parts.
  if (step.part == 0 && step.is_last_part) {
    flow.add({&step, 1}, traits_of(step, now));
  } else if (parts_.push_back(step); step.is_last_part) {
    flow.add(std::exchange(parts_, {}), traits_of(step, now));
  }
  // Each store takes that cache line from the program.
  if (flow.is_all_finite() && parts_.empty() && board_->count_when_finite != counted_)
    std::atomic_ref(board_->count_when_finite).store(counted_);
  if (flow.first_nan()) record_->history.stop_noting_feeders();
  if (flow.has_seen_enough()) std::atomic_ref(settings.look_for_nans).store(false);
}

void BoardReader::take_ended(Seconds now, bool is_last) {
  // By how far they are from the next, which is negative for one that was passed over.
  std::vector<std::pair<std::int32_t, std::size_t>> ended;
  std::uint32_t oldest = 0;
  for (std::size_t slot = 0; slot < wire::step_slots; ++slot) {
    const auto sequence = shared(board_->queued[slot]);
    if (sequence == 0) continue;
    if (shared(board_->done[slot]) == sequence) {
      ended.emplace_back(static_cast<std::int32_t>(sequence - next_sequence_), slot);
      if (const auto took = now - awaited_since_; sequence == awaited_ && took >= watchdog_limit) {
        auto& slow = record_->slow[board_->steps[slot].kernel];
        if (took > slow.took) slow = {board_->steps[slot], took};
      }
    } else if (oldest == 0 || sequence < oldest) {
      oldest = sequence;
    }
  }
  // A step may only be waiting for another stream's.
  const auto is_launch = [&](const auto& each) {
    return board_->steps[each.second].kind == wire::StepKind::launch;
  };
  auto launches = static_cast<std::size_t>(std::ranges::count_if(ended, is_launch));
  if (oldest != awaited_ || launches != waiting_) awaited_since_ = now;
  awaited_ = oldest;

  std::ranges::sort(ended);
  // A kernel that runs for long must not hold up the program's other streams.
  const bool passes_over = is_last || ended.size() > wire::step_slots / 2;
  for (const auto& each : ended) {
    const auto& step = board_->steps[each.second];
    const auto sequence = board_->queued[each.second];
    const auto ahead = static_cast<std::int32_t>(sequence - next_sequence_);
    if ((ahead > 0 && !passes_over) || (!is_last && !knows_site_of(step))) break;
    launches -= is_launch(each) ? 1 : 0;
    take_step(step, now);
    std::atomic_ref(board_->queued[each.second]).store(0, std::memory_order_release);
    if (ahead >= 0) next_sequence_ = std::max(sequence + 1, 1U);
  }
  waiting_ = launches;
}

bool BoardReader::read(Seconds now) {
  if (!take_transfer(now)) {
    take_ended(now, false);
    return false;
  }
  awaited_since_ = now;
  return true;
}

void BoardReader::finish(Seconds now) {
  take_transfer(now);
  for (std::size_t slot = 0; slot < wire::step_slots; ++slot) {
    auto& step = board_->steps[slot];
    if (board_->queued[slot] == 0 || board_->done[slot] == board_->queued[slot] || step.failed) continue;
    if (step.kind == wire::StepKind::launch) record_->unfinished.push_back(step);
  }
  std::ranges::sort(record_->unfinished, {}, &wire::Step::launch);
  take_ended(now, true);
  // It may have been ended while it was sending its buffers.
  for (const auto& step : record_->unfinished) {
    if (step.found != decltype(wire::Step::found){}) take_step(step, now);
  }
  record_->waited_at_end = now - awaited_since_;
  record_->launches = board_->launches;
  record_->watched_launches = board_->watched_launches;
  const std::string_view call(board_->last_call.data(), board_->last_call.size());
  record_->last_call = call.substr(0, call.find('\0'));
}

}  // namespace warpmend
