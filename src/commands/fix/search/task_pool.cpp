#include "commands/fix/search/task_pool.hpp"

namespace warpmend {

void Task::start(const Pace& pace) {
  if (started_.exchange(true)) return;
  const Pace own{pace.in_background, [&] { return cancelled_ || (pace.cancelled && pace.cancelled()); }};
  try {
    promise_.set_value(own.cancelled() ? TrialOutcome() : work_(own));
  } catch (...) {
    promise_.set_exception(std::current_exception());
  }
}

const TrialOutcome& Task::outcome(const Pace& pace) {
  start(pace);
  while (outcome_.wait_for(std::chrono::milliseconds(20)) != std::future_status::ready) {
    if (pace.cancelled && pace.cancelled()) cancel();
  }
  return outcome_.get();
}

TaskPool::TaskPool(unsigned threads) {
  for (unsigned i = 0; i < threads; ++i) threads_.emplace_back([this] { work(); });
}

TaskPool::~TaskPool() {
  {
    const std::scoped_lock lock(mutex_);
    closing_ = true;
  }
  changed_.notify_all();
  for (auto& thread : threads_) thread.join();
}

void TaskPool::offer(TaskPtr task) {
  const std::scoped_lock lock(mutex_);
  if (!threads_.empty()) waiting_.push_back(std::move(task));
  changed_.notify_one();
}

void TaskPool::work() {
  for (;;) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [this] { return closing_ || !waiting_.empty(); });
    if (closing_) return;
    const auto task = std::move(waiting_.front());
    waiting_.pop_front();
    lock.unlock();
    task->start({.in_background = true, .cancelled = [this] { return closing_.load(); }});
  }
}

}  // namespace warpmend
