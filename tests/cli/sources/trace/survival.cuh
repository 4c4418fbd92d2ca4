// Programs in which it matters where a NaN or an infinity goes.
#pragma once

#include "faulty.cuh"

__global__ void where_positive(const float* test, const float* in, float* out) {
  out[THREAD] = test[THREAD] > 0 ? in[THREAD] : 0;
}
void root_where_positive() {
  float* values = upload(ramp(7));
  float* roots = allocate<float>();
  float* out = allocate<float>();
  launch(root<float>, n, values, roots);
  launch(where_positive, n, values, roots, out);
  cudaFree(roots);
  download(out);
}
CASE(nan_that_is_discarded) { root_where_positive(); }

template <typename Kernel>
void integers_of_roots(Kernel kernel) {
  float* roots = allocate<float>();
  int* integers = allocate<int>();
  launch(root<float>, n, upload(ramp(7)), roots);
  launch(kernel, n, roots, integers);
  cudaFree(roots);
  download(integers);
}
__global__ void shade(const float* in, int* out) { out[THREAD] = static_cast<int>(in[THREAD] * 255); }
__global__ void larger_of_pair(const float* in, int* out) {
  out[THREAD] = in[THREAD] > in[THREAD ^ 1] ? THREAD : THREAD ^ 1;
}
__global__ void shade_if_finite(const float* in, int* out) {
  out[THREAD] = std::isfinite(in[THREAD]) ? static_cast<int>(in[THREAD] * 255) : -1;
}
__global__ void mark_nans(const float* in, int* out) { out[THREAD] = std::isnan(in[THREAD]) ? 1 : 0; }
CASE(nan_that_is_rounded) { integers_of_roots(shade); }
CASE(nan_that_is_compared) { integers_of_roots(larger_of_pair); }
CASE(nan_that_is_passed_over) { integers_of_roots(shade_if_finite); }
CASE(nan_that_is_counted) { integers_of_roots(mark_nans); }

__global__ void logarithm(const float* in, float* out) { out[THREAD] = logf(in[THREAD]); }
CASE(after_a_harmless_nan) {
  root_where_positive();
  float* logarithms = allocate<float>();
  float* copy = allocate<float>();
  float* sums = allocate<float>();
  launch(logarithm, n, upload(ramp(60)), logarithms);
  cudaMemcpy(copy, logarithms, n * sizeof(float), cudaMemcpyDeviceToDevice);
  launch(add_one, n, copy, sums);
  for (float* used : {logarithms, copy}) cudaMemset(used, 0, n * sizeof(float));
  download(sums);
  cudaMemset(sums, 0, n * sizeof(float));
}

CASE(from_two_places) {
  float* logarithms = allocate<float>();
  float* roots = allocate<float>();
  float* out = allocate<float>();
  for (int round = 0; round < 3; ++round) {
    launch(logarithm, n, upload(ramp(10 + round)), logarithms);
    launch(root<float>, n, upload(ramp(20 + round)), roots);
    launch(ratio, n, logarithms, roots, out);
    download(out);
  }
}

__global__ void invert(const float* in, float* out) { out[THREAD] = 1 / in[THREAD]; }
CASE(infinite_result) {
  float* out = allocate<float>();
  launch(invert, n, upload(ramp(3, 0)), out);
  download(out);
}

CASE(mask_that_is_fetched) {
  float* mask = allocate<float>();
  float* out = allocate<float>();
  launch(fill, n, mask, -INFINITY);
  launch(add_one, n, mask, out);
  download(out);
}

CASE(of_a_whole_mask) {
  float* mask = allocate<float>();
  launch(fill, n, mask, -INFINITY);
  launch(ratio, n, mask, mask, allocate<float>());
}

CASE(long_after_a_nan) {
  float* out = allocate<float>();
  launch(root<float>, n, upload(ramp(5)), out);
  download(out);
  sleep(120);
}

CASE(slow_blow_up) {
  float* values = upload(ramp());
  for (int i = 0; i < 100; ++i) launch(twice, n, values);
}

__global__ void count_up(int* counts) { counts[THREAD] += 1; }
__global__ void keep_largest(float* largest) { largest[THREAD] = fmaxf(largest[THREAD], 1); }
CASE(unwritten_integers) { launch(count_up, n, allocate<int>()); }
CASE(unwritten_maximum) { launch(keep_largest, n, allocate<float>()); }

struct Grain {
  int id;
  unsigned hash;
  float x, speed;
  long long cell[2];
};
__global__ void sow(Grain* grains) {
  grains[THREAD] = {-1, THREAD % 3 ? 0x7fffffffU : 0x7fc00000U, THREAD - 77.0F, 0};
}
__global__ void steer(Grain* grains) { grains[THREAD].speed += grains[THREAD].x / fabsf(grains[THREAD].x); }
CASE(in_a_field) {
  auto* grains = allocate<Grain>();
  launch(sow, n, grains);
  launch(steer, n, grains);
}

__global__ void pressure_wave(const float* density, const float* energy, float* out) {
  const float spare = logf(-energy[THREAD]);
  const float pressure = energy[THREAD] - 0.5F * density[THREAD];
  const float speed = sqrtf(pressure / density[THREAD]);  // The kernel's NaN is made here.
  out[THREAD] = speed * powf(density[THREAD], 1.4F) + (density[THREAD] > 0 ? 0 : spare);
}
CASE(inside_a_kernel) {
  launch(pressure_wave, n, upload(ramp(9, 2)), upload(ramp(9, 0.5F)), allocate<float>());
}
