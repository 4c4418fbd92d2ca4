#include "commands/fix/search/task_pool.hpp"

namespace warpmend {

void Task::start(const TrialControl& control) {
  if (started_.exchange(true)) return;
  const TrialControl own{control.in_background,
                         [&] { return cancelled_ || (control.cancelled && control.cancelled()); }};
  try {
    promise_.set_value(own.cancelled() ? TrialOutcome() : work_(own));
  } catch (...) {
    promise_.set_exception(std::current_exception());
  }
}

const TrialOutcome& Task::outcome(const TrialControl& control) {
  start(control);
  while (outcome_.wait_for(std::chrono::milliseconds(20)) != std::future_status::ready) {
    if (control.cancelled && control.cancelled()) cancel();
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
