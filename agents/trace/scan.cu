// The kernel that runs behind each launch. warpmend builds without nvcc, so it carries this as scan.ptx,
// which tools/make_scan_ptx regenerates.
#include "scan_ending.hpp"

using namespace warpmend::wire;

struct GpuBlock {
  __device__ unsigned thread() const { return threadIdx.x; }
  __device__ unsigned threads() const { return scan_threads; }
  __device__ bool all(bool holds) const { return __syncthreads_and(holds) != 0; }
  __device__ void flush() const { __threadfence_system(); }
  __device__ bool claim(Word& flag) const { return atomicExch(&flag, 1) == 0; }
  __device__ std::uint64_t nanoseconds() const {
    std::uint64_t now;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
    return now;
  }
};

static_assert(sizeof(Job) / 4 <= scan_threads);

// A node of a graph keeps its parameters, so it gets the address of a job that is rewritten for each replay.
extern "C" __global__ void __launch_bounds__(scan_threads, 3) warpmend_scan(Job given, const Job* elsewhere) {
  __shared__ alignas(Job) unsigned char storage[sizeof(Job)];
  Job& job = *reinterpret_cast<Job*>(storage);
  if (elsewhere) {
    if (threadIdx.x < sizeof(Job) / 4)
      reinterpret_cast<Word*>(storage)[threadIdx.x] = reinterpret_cast<const Word*>(elsewhere)[threadIdx.x];
  } else if (threadIdx.x == 0) {
    static_cast<JobHeader&>(job) = given;
    // With an index that is not constant, all of `given` would first be copied to local memory.
#pragma unroll
    for (unsigned i = 0; i < pieces_per_job; ++i) {
      if (i >= given.piece_count) break;
      job.pieces[i] = given.pieces[i];
    }
  }
  __syncthreads();
  // Scanner takes this out of its comment on GPUs where it starts the scan early.
  asm volatile("/*griddepcontrol.wait;*/" ::: "memory");
  scan_thread(job, blockIdx.x * scan_threads + threadIdx.x, gridDim.x * scan_threads);
  if (!job.ends_step && !job.sends_buffers) return;

  if (gridDim.x > 1) __threadfence();
  __syncthreads();
  const bool others_remain =
      threadIdx.x == 0 && gridDim.x > 1 &&
      atomicInc(&pointer_to<Tally>(job.tally)->blocks_done, gridDim.x - 1) != gridDim.x - 1;
  if (__syncthreads_or(others_remain) == 0) end_job(GpuBlock{}, job);
}
