// Programs with several streams, and with graphs.
#pragma once

#include "failing.cuh"

cudaStream_t new_stream(unsigned flags = cudaStreamNonBlocking) {
  cudaStream_t stream;
  cudaStreamCreateWithFlags(&stream, flags);
  return stream;
}

cudaEvent_t event_behind(cudaStream_t stream) {
  cudaEvent_t event;
  cudaEventCreateWithFlags(&event, cudaEventDisableTiming);
  cudaEventRecord(event, stream);
  return event;
}

void require(bool holds) {
  if (!holds) exit(9);
}

__host__ __device__ inline void linger(unsigned long long time) {
#ifdef __CUDA_ARCH__
  for (const auto start = nanoseconds(); nanoseconds() - start < time;) {
  }
#endif
}

__global__ void slow_root(const float* in, float* out) {
  linger(2000000);
  out[THREAD] = sqrtf(in[THREAD]);
}
// A scan that ran on to the allocation's end would see the third stream's NaN.
CASE(among_streams) {
  float* in = upload(ramp(2 * n + 9, -1, 4 * n));
  float* out = allocate<float>(4 * n);
  cudaDeviceSynchronize();
  for (int i = 0; i < 4; ++i)
    launch_in(new_stream(), i == 0 ? slow_root : root<float>, n, in + i * n, out + i * n);
}

__global__ void slow_fill(float* values) {
  linger(200000000);
  values[THREAD] = 2;
}
/// Both kernels use halves of one allocation. `order` is called between them.
template <typename Order>
void fill_then_divide(cudaStream_t first, cudaStream_t second, Order order) {
  float* values = upload(std::vector<float>(512));
  // Loading a kernel may wait for the GPU.
  launch(slow_fill, 256, values + 256);
  launch(ratio, 256, values + 256, values + 256, values + 256);
  cudaDeviceSynchronize();
  launch_in(first, slow_fill, 256, values);
  order(first, second);
  launch_in(second, ratio, 256, values, values, values + 256);
  cudaDeviceSynchronize();
  printf("%g\n", fabsf(download(values + 256, 1)[0]));
}
CASE(streams_that_race) {
  fill_then_divide(new_stream(), new_stream(), [](cudaStream_t, cudaStream_t) {});
}
CASE(streams_ordered_by_an_event) {
  fill_then_divide(new_stream(), new_stream(),
                   [](cudaStream_t a, cudaStream_t b) { cudaStreamWaitEvent(b, event_behind(a)); });
}
CASE(streams_ordered_by_the_host) {
  fill_then_divide(new_stream(), new_stream(),
                   [](cudaStream_t a, cudaStream_t) { cudaEventSynchronize(event_behind(a)); });
}
CASE(streams_ordered_by_default) {
  fill_then_divide(new_stream(cudaStreamDefault), nullptr, [](cudaStream_t, cudaStream_t) {});
}

__global__ void twice_from(float* values, int first, int count) {
  if (THREAD < count) values[first + THREAD] *= 2;
}
CASE(streams_that_share_an_array) {
  float* values = upload(ramp());
  cudaDeviceSynchronize();
  for (int i = 0; i < 4; ++i) launch_in(new_stream(), twice_from, 1024, values, i * 1000, 1000);
  cudaDeviceSynchronize();
}

template <typename Work>
cudaGraph_t capture(cudaStream_t stream, Work work) {
  cudaGraph_t graph;
  cudaDeviceSynchronize();
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  work();
  require(cudaStreamEndCapture(stream, &graph) == cudaSuccess);
  return graph;
}

cudaGraphExec_t instantiate(cudaGraph_t graph) {
  size_t before = 0;
  size_t after = 0;
  cudaGraphExec_t executable;
  cudaGraphGetNodes(graph, nullptr, &before);
  require(cudaGraphInstantiate(&executable, graph, 0) == cudaSuccess);
  cudaGraphGetNodes(graph, nullptr, &after);
  printf("nodes added: %zu\n", after - before);
  return executable;
}

__global__ void lower(float* values, float by) { values[THREAD] -= by; }
CASE(in_a_graph_replay) {
  const auto stream = new_stream();
  float* values = upload(ramp(40, 0.25F));
  float* scratch = allocate<float>();
  float* sums = upload(ramp());
  const auto executable = instantiate(capture(stream, [&] {
    launch_in(stream, lower, n, values, 0.1F);
    launch_in(stream, root<float>, n, values, scratch);  // The graph's NaN is made here.
    launch_in(stream, ratio, n, sums, scratch, sums);
    cudaMemsetAsync(scratch, 0, n * sizeof(float), stream);
  }));
  for (int replay = 0; replay < 5; ++replay) cudaGraphLaunch(executable, stream);
}

// One of its kernels gets another argument each time.
CASE(in_a_tight_loop) {
  float* values = upload(ramp(21, 1000.5F / 1024));
  float* roots = allocate<float>();
  for (int round = 0; round < 1010; ++round) {
    launch(lower, 256, values, 1.0F / 1024);
    launch(root<float>, 22, values, roots);
    launch(fill, 256, values + 256, static_cast<float>(round));
  }
  printf("%g %g\n", download(values)[21], download(values)[256]);
}

CASE(loops_that_take_turns) {
  float* values = upload(ramp());
  const cudaStream_t streams[] = {new_stream(), new_stream()};
  cudaDeviceSynchronize();
  for (int loop = 0; loop < 20; ++loop) {
    for (int round = 0; round < (loop == 0 ? 5000 : 300); ++round)
      launch_in(streams[loop % 2], lower, round % 300 < 280 ? 64 : 32, values + loop % 2 * 256,
                static_cast<float>(round % 7));
  }
  cudaDeviceSynchronize();
  for (const int index : {0, 40, 256, 300}) printf("%g\n", download(values)[index]);
}

CASE(in_an_updated_graph) {
  const auto stream = new_stream();
  float* good = upload(ramp());
  float* bad = upload(ramp(41));
  const auto roots_of = [&](float* values, int times) {
    return capture(stream, [&] {
      for (int i = 0; i < times; ++i) launch_in(stream, root_in_place, n, values);
    });
  };
  const auto executable = instantiate(roots_of(good, 1));
  cudaGraphLaunch(executable, stream);
  cudaGraphExecUpdateResultInfo result;
  require(cudaGraphExecUpdate(executable, roots_of(bad, 2), &result) == cudaErrorGraphExecUpdateFailure);
  require(cudaGraphExecUpdate(executable, roots_of(bad, 1), &result) == cudaSuccess);
  cudaGraphLaunch(executable, stream);
  cudaStreamSynchronize(stream);
  printf("%g\n", fabsf(download(bad)[41]));
}

// As XLA holds its calls to cuBLAS.
CASE(in_an_updated_child_graph) {
  const auto stream = new_stream();
  const auto root_of = [&](float* values) {
    return capture(stream, [&] { launch_in(stream, root_in_place, n, values); });
  };
  cudaGraph_t graph;
  cudaGraphNode_t child;
  cudaGraphCreate(&graph, 0);
  cudaGraphAddChildGraphNode(&child, graph, nullptr, 0, root_of(upload(ramp())));
  const auto executable = instantiate(graph);
  for (const int index : {-1, 44}) {
    cudaGraphLaunch(executable, stream);
    require(cudaGraphExecChildGraphNodeSetParams(executable, child, root_of(upload(ramp(index)))) ==
            cudaSuccess);
  }
  cudaGraphLaunch(executable, stream);
}

CASE(graph_with_branches) {
  const auto stream = new_stream();
  const auto side = new_stream();
  float* values = upload(ramp(-1, 0, 2 * n));
  const auto executable = instantiate(capture(stream, [&] {
    launch_in(stream, twice, 2 * n, values);
    cudaStreamWaitEvent(side, event_behind(stream));
    launch_in(stream, root_in_place, n, values);
    launch_in(side, fill_integers, n, reinterpret_cast<int*>(values + n), 0x7fffffff);
    launch_in(side, fill, n, values + n, 1.0F);
    cudaStreamWaitEvent(stream, event_behind(side));
  }));
  for (int replay = 0; replay < many_replays; ++replay) cudaGraphLaunch(executable, stream);
  cudaStreamSynchronize(stream);
  cudaGraphExecDestroy(executable);
  printf("%.9g\n", download(values)[500]);
}

// The second branch runs first if it may, on the simulated GPU as on a real one.
CASE(graph_whose_branches_race) {
  const auto stream = new_stream();
  const auto side = new_stream();
  float* values = upload(std::vector<float>(512));
  cudaGraphLaunch(instantiate(capture(stream,
                                      [&] {
                                        cudaStreamWaitEvent(side, event_behind(stream));
                                        launch_in(stream, slow_fill, 256, values);
                                        launch_in(side, add_one, 256, values, values + 256);
                                        cudaStreamWaitEvent(stream, event_behind(side));
                                      })),
                  stream);
  cudaStreamSynchronize(stream);
  printf("%g\n", download(values + 256, 1)[0]);
}
