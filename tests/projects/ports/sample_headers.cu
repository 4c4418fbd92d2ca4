#include <cutil.h>
#include <helper_cuda.h>
#include <helper_functions.h>
#include <helper_math.h>
#include <sys/wait.h>
#include <unistd.h>
#include "check.h"

__global__ void work(float3* out) {
  const float3 a = make_float3(3, 0, 4), b = make_float3(2.0f);
  out[0] = normalize(a) * 10 - b / 2;
  out[1] = cross(a, b) + make_float3(make_int3(1, 1, 1));
  out[2] = clamp(lerp(a, -a, 0.25f), 0.5f, 1.75f) + fracf(length(a) + 0.5f) + fminf(a, b) * dot(b, b);
}

int calls = 0;
cudaError_t counted(cudaError_t status) { return ++calls, status; }

int main() {
  if (fork() == 0) {
    checkCudaErrors(counted(cudaErrorInvalidValue));
    _exit(0);
  }
  int status = 0;
  wait(&status);
  checkCudaErrors(counted(cudaSuccess));
  CUDA_SAFE_CALL(counted(cudaSuccess))
  EXPECT(WEXITSTATUS(status) == 1 && calls == 2);

  const char* words[] = {"app", "--size=12", "-device=0"};
  EXPECT(getCmdLineArgumentInt(3, words, "size") == 12 && !checkCmdLineFlag(3, words, "siz") && findCudaDevice(3, words) == 0);

  unsigned timer;
  CUT_SAFE_CALL(cutCreateTimer(&timer));
  cutStartTimer(timer);
  usleep(20000);
  cutStopTimer(timer);
  EXPECT(cutGetTimerValue(timer) >= 20 && cutGetTimerValue(timer) < 20000);

  float3* out = managed<float3>(3);
  work<<<1, 1>>>(out);
  getLastCudaError("work");
  finish();
  EXPECT(fabs(out[0].x - 5) + fabs(out[0].z - 7) < 1e-4 && out[1].x == -7 && out[1].y == 3 && out[1].z == 7);
  EXPECT(out[2].x == 26 && out[2].y == 1 && out[2].z == 26.25f);
}
