// What this project used of the helper headers of the CUDA samples, which toolkits no longer ship.
#pragma once

#include <assert.h>
#include <cuda_runtime.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#ifdef __cplusplus
#include <algorithm>
#include <fstream>
#include <iostream>
#include <string>
#include <vector>
#endif

//: exit_if_failed
static inline void exit_if_failed(int status, const char* what, const char* file, int line) {
  if (status == 0) return;
  fprintf(stderr, "%s:%d: %s failed with status %d\n", file, line, what, status);
  exit(EXIT_FAILURE);
}

//: checkCudaErrors
#ifndef checkCudaErrors
#define checkCudaErrors(call) exit_if_failed((int)(call), #call, __FILE__, __LINE__)
#endif

//: getLastCudaError
#ifndef getLastCudaError
#define getLastCudaError(message) exit_if_failed(cudaGetLastError(), message, __FILE__, __LINE__)
#endif

//: cutilSafeCall cutilSafeCallNoSync cutilDrvSafeCall cufftSafeCall
#define cutilSafeCall(call) exit_if_failed((int)(call), #call, __FILE__, __LINE__)
#define cutilSafeCallNoSync cutilSafeCall
#define cutilDrvSafeCall cutilSafeCall
#define cufftSafeCall cutilSafeCall

//: CUDA_SAFE_CALL CUDA_SAFE_CALL_NO_SYNC CU_SAFE_CALL CUFFT_SAFE_CALL
// These were statements, and some code writes no semicolon after them.
#ifndef CUDA_SAFE_CALL
#define CUDA_SAFE_CALL(call) \
  { \
    exit_if_failed((int)(call), #call, __FILE__, __LINE__); \
  }
#endif
#define CUDA_SAFE_CALL_NO_SYNC CUDA_SAFE_CALL
#define CU_SAFE_CALL CUDA_SAFE_CALL
#define CUFFT_SAFE_CALL CUDA_SAFE_CALL

//: cutilCheckMsg CUT_CHECK_ERROR
#define cutilCheckMsg(message) exit_if_failed(cudaGetLastError(), message, __FILE__, __LINE__)
#define CUT_CHECK_ERROR(message) \
  { \
    cutilCheckMsg(message); \
  }

//: cutilDeviceSynchronize cutilDeviceReset cutilSafeThreadSync
#define cutilDeviceSynchronize cudaDeviceSynchronize
#define cutilDeviceReset cudaDeviceReset
#define cutilSafeThreadSync() exit_if_failed(cudaDeviceSynchronize(), "a kernel", __FILE__, __LINE__)

//: CUTBoolean CUTTrue CUTFalse CUT_SAFE_CALL cutilCheckError
typedef enum { CUTFalse, CUTTrue } CUTBoolean;
#define cutilCheckError(call) exit_if_failed((call) != CUTTrue, #call, __FILE__, __LINE__)
#define CUT_SAFE_CALL(call) \
  { \
    cutilCheckError(call); \
  }

//: CUT_EXIT cutilExit
#define cutilExit(argc, argv) exit(EXIT_SUCCESS)
#define CUT_EXIT cutilExit

//: EXIT_WAIVED
#define EXIT_WAIVED 2

//: MIN
#ifndef MIN
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#endif

//: MAX
#ifndef MAX
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#endif

//: _cudaGetErrorEnum
#define _cudaGetErrorEnum(status) cudaGetErrorName((cudaError_t)(status))

//: command_line_value
// The text after the = of -NAME=VALUE or --NAME=VALUE; empty without one, and null if the option is not
// given.
static inline const char* command_line_value(int argc, const char* const* argv, const char* name) {
  const char* value = NULL;
  int i;
  for (i = 1; i < argc; ++i) {
    const char* word = argv[i] + strspn(argv[i], "-");
    const size_t length = strcspn(word, "=");
    if (length == strlen(name) && strncasecmp(word, name, length) == 0)
      value = word + length + (word[length] == '=');
  }
  return value;
}

//: checkCmdLineFlag cutCheckCmdLineFlag
#define checkCmdLineFlag(argc, argv, name) (command_line_value(argc, argv, name) != NULL)
#define cutCheckCmdLineFlag(argc, argv, name) (checkCmdLineFlag(argc, argv, name) ? CUTTrue : CUTFalse)

//: getCmdLineArgumentInt
static inline int getCmdLineArgumentInt(int argc, const char* const* argv, const char* name) {
  const char* value = command_line_value(argc, argv, name);
  return value ? atoi(value) : 0;
}

//: getCmdLineArgumentFloat
static inline float getCmdLineArgumentFloat(int argc, const char* const* argv, const char* name) {
  const char* value = command_line_value(argc, argv, name);
  return value ? (float)atof(value) : 0;
}

//: getCmdLineArgumentString
static inline int getCmdLineArgumentString(int argc, const char* const* argv, const char* name,
                                           char** value) {
  *value = (char*)command_line_value(argc, argv, name);
  return *value != NULL;
}

//: cutGetCmdLineArgumenti
static inline CUTBoolean cutGetCmdLineArgumenti(int argc, const char* const* argv, const char* name,
                                                int* number) {
  const char* value = command_line_value(argc, argv, name);
  if (value) *number = atoi(value);
  return value ? CUTTrue : CUTFalse;
}

//: _ConvertSMVer2Cores
// Single-precision lanes in a multiprocessor.
static inline int _ConvertSMVer2Cores(int major, int minor) {
  if (major == 3) return 192;
  return major == 7 || ((major == 6 || major == 8) && minor == 0) ? 64 : 128;
}

//: gpuGetMaxGflopsDeviceId cutGetMaxGflopsDeviceId
static inline int gpuGetMaxGflopsDeviceId(void) {
  int count = 0, best = 0, device;
  double best_speed = 0;
  exit_if_failed(cudaGetDeviceCount(&count), "cudaGetDeviceCount", __FILE__, __LINE__);
  for (device = 0; device < count; ++device) {
    struct cudaDeviceProp properties;
    int clock_rate = 0;
    double speed;
    cudaGetDeviceProperties(&properties, device);
    cudaDeviceGetAttribute(&clock_rate, cudaDevAttrClockRate, device);
    speed = (double)clock_rate * properties.multiProcessorCount *
            _ConvertSMVer2Cores(properties.major, properties.minor);
    if (speed > best_speed) best = device, best_speed = speed;
  }
  return best;
}
#define cutGetMaxGflopsDeviceId gpuGetMaxGflopsDeviceId

//: gpuDeviceInit
static inline int gpuDeviceInit(int device) {
  exit_if_failed(cudaSetDevice(device < 0 ? 0 : device), "cudaSetDevice", __FILE__, __LINE__);
  return device < 0 ? 0 : device;
}

//: findCudaDevice
static inline int findCudaDevice(int argc, const char* const* argv) {
  const char* chosen = command_line_value(argc, argv, "device");
  return gpuDeviceInit(chosen ? atoi(chosen) : gpuGetMaxGflopsDeviceId());
}

//: CUT_DEVICE_INIT cutilDeviceInit
#define cutilDeviceInit(argc, argv) gpuDeviceInit(getCmdLineArgumentInt(argc, argv, "device"))
#define CUT_DEVICE_INIT(argc, argv) \
  { \
    cutilDeviceInit(argc, argv); \
  }

//: StopWatchInterface
#include <time.h>

// It counts milliseconds, over all the times that it has run.
typedef struct StopWatchInterface {
  double total, started;
  int runs, is_running;
} StopWatchInterface;

static inline double stopwatch_now(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1e3 + now.tv_nsec * 1e-6;
}

//: sdkCreateTimer sdkDeleteTimer sdkStartTimer sdkStopTimer sdkResetTimer sdkGetTimerValue
static inline int sdkCreateTimer(StopWatchInterface** watch) {
  return (*watch = (StopWatchInterface*)calloc(1, sizeof **watch)) != NULL;
}

static inline int sdkDeleteTimer(StopWatchInterface** watch) {
  free(*watch);
  *watch = NULL;
  return 1;
}

static inline float sdkGetTimerValue(StopWatchInterface** watch) {
  if (!*watch) return 0;
  return (float)((*watch)->total + ((*watch)->is_running ? stopwatch_now() - (*watch)->started : 0));
}

static inline int sdkStartTimer(StopWatchInterface** watch) {
  if (*watch) (*watch)->started = stopwatch_now(), (*watch)->is_running = 1;
  return 1;
}

static inline int sdkStopTimer(StopWatchInterface** watch) {
  if (*watch)
    (*watch)->total += stopwatch_now() - (*watch)->started, (*watch)->is_running = 0, ++(*watch)->runs;
  return 1;
}

static inline int sdkResetTimer(StopWatchInterface** watch) {
  if (*watch) (*watch)->total = 0, (*watch)->runs = 0, (*watch)->started = stopwatch_now();
  return 1;
}

//: sdkGetAverageTimerValue
static inline float sdkGetAverageTimerValue(StopWatchInterface** watch) {
  return *watch && (*watch)->runs > 0 ? (float)((*watch)->total / (*watch)->runs) : 0;
}

//: cutCreateTimer cutDeleteTimer cutStartTimer cutStopTimer cutResetTimer cutGetTimerValue cutGetAverageTimerValue
// Timers have numbers, from 1. All source files share this list.
__attribute__((weak)) StopWatchInterface** numbered_timers;
__attribute__((weak)) unsigned numbered_timer_count;

static inline CUTBoolean cutCreateTimer(unsigned* timer) {
  *timer = ++numbered_timer_count;
  numbered_timers = (StopWatchInterface**)realloc(numbered_timers, *timer * sizeof *numbered_timers);
  return sdkCreateTimer(&numbered_timers[*timer - 1]) ? CUTTrue : CUTFalse;
}
#define cutDeleteTimer(timer) (CUTBoolean) sdkDeleteTimer(&numbered_timers[(timer) - 1])
#define cutStartTimer(timer) (CUTBoolean) sdkStartTimer(&numbered_timers[(timer) - 1])
#define cutStopTimer(timer) (CUTBoolean) sdkStopTimer(&numbered_timers[(timer) - 1])
#define cutResetTimer(timer) (CUTBoolean) sdkResetTimer(&numbered_timers[(timer) - 1])
#define cutGetTimerValue(timer) sdkGetTimerValue(&numbered_timers[(timer) - 1])
#define cutGetAverageTimerValue(timer) sdkGetAverageTimerValue(&numbered_timers[(timer) - 1])
