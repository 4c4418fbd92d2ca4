// A fake libcuda, for the states of a driver that a test cannot bring about in a real one.
// Built with CUDA_VERSION, INIT_STATUS, CAPABILITY, GPUS and WATCHDOG defined.
// An INIT_STATUS of -1 crashes, and one of -2 hangs.
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

// Like the real one, it reads CUDA_VISIBLE_DEVICES up to the first entry that is no GPU's index.
static int visible_gpus(void) {
  const char* mask = getenv("CUDA_VISIBLE_DEVICES");
  if (!mask) return GPUS;
  int count = 0;
  for (char* end = NULL;; mask = *end == ',' ? end + 1 : end, ++count) {
    const long index = strtol(mask, &end, 10);
    if (end == mask || index < 0 || index >= GPUS) return count;
  }
}

int cuInit(unsigned flags) {
  if (INIT_STATUS < 0) raise(INIT_STATUS == -1 ? SIGSEGV : SIGSTOP);
  return INIT_STATUS == 0 && visible_gpus() == 0 ? 100 : INIT_STATUS;
}

int cuDriverGetVersion(int* version) { return *version = CUDA_VERSION, 0; }
int cuDeviceGetCount(int* count) { return *count = visible_gpus(), 0; }
int cuDeviceGet(int* device, int index) { return *device = index, 0; }
int cuDeviceGetName(char* name, int size, int device) { return snprintf(name, size, "Test GPU"), 0; }
int cuDeviceTotalMem_v2(size_t* bytes, int device) { return *bytes = (size_t)16 << 30, 0; }

int cuDeviceGetAttribute(int* value, int attribute, int device) {
  *value = attribute == 75 ? CAPABILITY / 10 : attribute == 76 ? CAPABILITY % 10 : WATCHDOG;
  return 0;
}
