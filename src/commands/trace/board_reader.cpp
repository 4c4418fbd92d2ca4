#include "commands/trace/board_reader.hpp"

#include <algorithm>
#include <atomic>

namespace warpmend {
namespace {

/// Windows ends a kernel after 2 s on a GPU that drives a display, and X11 after a few more.
constexpr Seconds watchdog_limit{2};
constexpr std::size_t most_digests = 10'000'000;

template <typename T>
T shared(T& value) {
  return std::atomic_ref(value).load(std::memory_order_acquire);
}

}  // namespace

bool BoardReader::take_transfer() {
  auto& transfer = board_->transfer;
  const auto offered = shared(transfer.offered);
  if (offered == transfer.taken) return false;
  const auto& step = board_->steps.at(transfer.slot % wire::step_slots);
  const bool before = transfer.before_launch != 0;
  auto& copies = record_->copies;
  if (copies.empty() || &copies.back() != record_->copies_of(step, before)) copies.push_back({step, before});
  copies.back()
      .contents.at(transfer.buffer % wire::buffers_per_step)
      .append(reinterpret_cast<const char*>(transfer.data.data()),
              std::min<std::size_t>(transfer.words, transfer.data.size()) * 4);
  std::atomic_ref(transfer.taken).store(offered, std::memory_order_release);
  return true;
}

void BoardReader::take_step(const wire::Step& step, Seconds now) {
  if (step.failed) return;
  const bool had_nan = record_->history.first_nan().has_value();
  record_->history.add(step);
  if (!had_nan && record_->history.first_nan()) {
    record_->nan_seen = now;
    std::atomic_ref(board_->settings.look_for_nans).store(false);
  }
  if (!board_->settings.digests) return;
  if (record_->digests.size() == most_digests) {
    record_->gaps["differences between runs after the first 10 million launches"];
    return;
  }
  auto& digest = record_->digests[step.launch];
  digest = {step.kernel, step.site, digest.input + step.input_digest, digest.output};
  for (const auto& buffer : buffers_of(step)) digest.output += buffer.digest;
}

bool BoardReader::read(Seconds now) {
  const bool transferred = take_transfer();
  std::vector<std::pair<std::uint32_t, std::size_t>> ended;
  std::uint32_t oldest = 0;
  for (std::size_t slot = 0; slot < wire::step_slots; ++slot) {
    const auto sequence = shared(board_->queued[slot]);
    if (sequence == 0) continue;
    if (shared(board_->done[slot]) == sequence) {
      ended.emplace_back(sequence, slot);
    } else if (oldest == 0 || sequence < oldest) {
      oldest = sequence;
    }
  }
  std::ranges::sort(ended);
  for (const auto& [sequence, slot] : ended) {
    const auto& step = board_->steps[slot];
    if (const auto took = now - awaited_since_;
        sequence == awaited_ && took >= watchdog_limit && took > record_->slow[step.kernel].took) {
      record_->slow[step.kernel] = {step, took};
    }
    take_step(step, now);
    std::atomic_ref(board_->queued[slot]).store(0, std::memory_order_release);
  }
  // A step may only be waiting for another stream's.
  if (oldest != awaited_ || !ended.empty() || transferred) awaited_since_ = now;
  awaited_ = oldest;
  return transferred;
}

void BoardReader::finish(Seconds now) {
  read(now);
  for (std::size_t slot = 0; slot < wire::step_slots; ++slot) {
    if (board_->queued[slot] == 0 || board_->steps[slot].failed) continue;
    record_->unfinished.push_back(board_->steps[slot]);
    // It may have been ended while it was sending its buffers.
    if (board_->steps[slot].found != decltype(wire::Step::found){}) take_step(board_->steps[slot], now);
  }
  std::ranges::sort(record_->unfinished, {}, &wire::Step::launch);
  record_->waited_at_end = now - awaited_since_;
  record_->launches = board_->launches;
  record_->watched_launches = board_->watched_launches;
  const std::string_view call(board_->last_call.data(), board_->last_call.size());
  record_->last_call = call.substr(0, call.find('\0'));
}

}  // namespace warpmend
