#pragma once

#include <atomic>
#include <condition_variable>
#include <deque>
#include <functional>
#include <future>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include "commands/fix/search/trials.hpp"

namespace warpmend {

/// An experiment that runs once: on a spare core if one comes free, or else on whichever thread needs it
/// first.
class Task {
 public:
  using Work = std::function<TrialOutcome(const TrialControl&)>;

  explicit Task(Work work) : work_(std::move(work)), outcome_(promise_.get_future()) {}

  /// Runs it here unless another thread has begun.
  void start(const TrialControl& control);
  /// Runs it or waits for it. Gives up waiting, and cancels it, when `control` is cancelled.
  const TrialOutcome& outcome(const TrialControl& control);
  void cancel() { cancelled_ = true; }

 private:
  Work work_;
  std::promise<TrialOutcome> promise_;
  std::shared_future<TrialOutcome> outcome_;
  std::atomic<bool> started_{false};
  std::atomic<bool> cancelled_{false};
};

using TaskPtr = std::shared_ptr<Task>;

/// Runs tasks in the background, in the order given. Destroying it cancels them and waits until they have
/// ended.
class TaskPool {
 public:
  explicit TaskPool(unsigned threads);
  TaskPool(const TaskPool&) = delete;
  TaskPool& operator=(const TaskPool&) = delete;
  ~TaskPool();

  void offer(TaskPtr task);

 private:
  void work();

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<TaskPtr> waiting_;
  std::atomic<bool> closing_{false};
  std::vector<std::thread> threads_;
};

}  // namespace warpmend
