// Programs with nothing wrong, though their memory may look it.
#pragma once

#include "faulty.cuh"

CASE(plain_arithmetic) {
  float* values = upload(ramp());
  for (int i = 0; i < 5; ++i) launch(root_in_place, n, values);
  printf("%.9g\n", download(values)[500]);
}

CASE(integers_that_spell_nan) {
  int* values = allocate<int>();
  for (int value : {-1, 0x7fffffff, 0x7fc00000, -4194304}) launch(fill_integers, n, values, value);
}

CASE(integers_in_structs) {
  launch(place, n, upload(ramp()), allocate<Particle>());
  launch(through_struct, n, 0, Fields{n, upload(ramp()), allocate<int>(), allocate<float>()});
}

__global__ void count_down(char* out) { reinterpret_cast<int*>(out)[THREAD] = 0x7fffffff - THREAD; }
CASE(integers_behind_bytes) { launch(count_down, n, allocate<char>(4 * n)); }

__global__ void tag(float4* points) {
  const int index = 0x7fffffff - THREAD;
  float4 point = points[THREAD];
  point.x *= 2;
  memcpy(&point.w, &index, sizeof index);
  points[THREAD] = point;
}
CASE(integers_in_a_vector) { launch(tag, n, upload(std::vector<float4>(n, {1, 2, 3, 4}))); }

CASE(integers_from_the_host) {
  auto* labels = upload(std::vector<int>(n, -1));
  launch(fill_integers, 32, upload(std::vector<int>(n, 0x7fc00000)), 1);
  launch(fill, n, reinterpret_cast<float*>(labels), 1.0F);
}

CASE(stale_memory) {
  float* out = allocate<float>();
  launch(fill_integers, n, reinterpret_cast<int*>(out), 0x7fc00000);
  launch(root<float>, 512, upload(ramp()), out);
  launch(twice, 512, out);
  cudaMemset(out + 1024, 0xff, 1024);
  launch(twice, 512, out);
}

CASE(output_filled_with_nan) { launch(root<float>, 512, upload(ramp()), upload(std::vector<float>(n, NAN))); }

CASE(masked_softmax) {
  float* scores = upload(ramp());
  launch(fill, 512, scores, -INFINITY);
  launch(grow, n, scores, allocate<float>());
}

CASE(types_sharing_a_pool) {
  auto* pool = allocate<char>(16 * n);
  for (int round = 0; round < 3; ++round) {
    launch(root<__half>, n, upload(ramp<__half>()), reinterpret_cast<__half*>(pool));
    launch(root<double>, n, upload(ramp<double>()), reinterpret_cast<double*>(pool + 2 * n));
    launch(root<float>, n, upload(ramp()), reinterpret_cast<float*>(pool + 4 * n));
    launch(fill_integers, n, reinterpret_cast<int*>(pool + 12 * n), 0x7fc00000 + round);
  }
}

__global__ void scramble(void* out, const void* in) {
  static_cast<unsigned*>(out)[THREAD] = static_cast<const unsigned*>(in)[THREAD];
}
CASE(random_bits) {
  std::vector<unsigned> bits(1 << 20);
  for (auto& word : bits) word = static_cast<unsigned>(mrand48());
  launch(scramble, 1 << 20, allocate<unsigned>(1 << 20), upload(bits));
}

CASE(before_a_quiet_crash) {
  launch(twice, n, upload(ramp()));
  cudaDeviceSynchronize();
  abort();
}

CASE(own_exit_status) {
  launch(twice, n, upload(ramp()));
  char line[64] = "";
  printf("read %s", fgets(line, sizeof line, stdin) ? line : "nothing\n");
  exit(7);
}
