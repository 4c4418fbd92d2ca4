// The tracer's own things in one context: the scan kernel, the marks, and the Board as that GPU sees it.
#pragma once

#include <map>
#include <mutex>
#include <span>

#include "driver.hpp"
#include "kernels.hpp"

namespace warpmend::tracer {

/// The scans around a launch.
struct Watch {
  std::vector<wire::Job> before;
  std::vector<wire::Job> after;
  std::vector<Marker> steps;
  /// In each allocation that it writes.
  std::vector<Address> written;
};

/// Used anew by each launch, as allocating these would cost more than filling them.
struct PlanningSpace {
  LaunchPointers pointers;
  ScanPlan plan;
  Watch watch;
};

class Scanner {
 public:
  /// For the current context.
  Scanner(Link& link, std::uint64_t id);

  /// False when its kernel or memory could not be had, which has been reported.
  bool works() const { return works_; }
  std::uint64_t id() const { return id_; }
  Handle context() const { return context_; }
  int device() const { return device_; }
  int arch() const { return arch_; }
  /// Held from planning a launch until its scans are queued.
  std::mutex& mutex() { return mutex_; }
  /// For the holder of the mutex.
  PlanningSpace& space() { return space_; }

  /// Adds jobs for the scans of the buffers from `first` on that fit one step. They lack only their step.
  void add_jobs(std::span<const Scan> scans, std::span<const wire::Buffer> buffers, std::size_t first,
                std::vector<wire::Job>& jobs);
  void assign(wire::Job& job, Marker step, std::uint32_t site) const;
  unsigned blocks_for(const wire::Job& job) const;
  Status launch(const wire::Job& job, Handle stream) const;
  /// For a stream whose latest work is a kernel. Where the GPU can, it starts the scan while that is ending.
  Status launch_behind_kernel(const wire::Job& job, Handle stream) const;
  /// For a scan node that is to run this job instead. Replays that are already queued keep their job.
  Status set_job(Handle executable, Handle node, const wire::Job& job) const;
  /// A node that runs the job that it finds at `*job`.
  Handle add_node(Handle graph, std::span<const Handle> after, Address job, unsigned blocks) const;
  bool is_scan(const KernelNode& node) const { return node.function == function_; }

  bool has_marks() const { return !marks_.empty(); }
  /// No scan may be under way.
  void release_marks();

  /// Holds the stream until that step has ended.
  void wait_on_gpu(Marker step, Handle stream) const;
  /// Fills memory that no stream uses yet.
  void fill_now(Range range, std::uint16_t value) const;

 private:
  bool set_up();
  Address marks_for(Address window);
  template <typename Use>
  auto with_parameters(const wire::Job& job, Address elsewhere, unsigned blocks, Use use) const;

  Link& link_;
  std::uint64_t id_;
  Handle context_ = nullptr;
  int device_ = 0;
  int arch_ = 0;
  unsigned most_blocks_ = 1;
  std::mutex mutex_;
  PlanningSpace space_;
  Handle function_ = nullptr;
  Handle own_stream_ = nullptr;
  Address board_ = 0;
  Address tallies_ = 0;
  /// Marks belong to addresses, not allocations, so that nothing is allocated or freed along with the
  /// program.
  std::map<Address, Address> marks_;
  bool works_ = false;
};

}  // namespace warpmend::tracer
