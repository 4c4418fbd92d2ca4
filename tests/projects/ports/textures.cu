#include <math.h>
#include "check.h"

typedef texture<float, 2, cudaReadModeElementType> Picture;
texture<float> line;
static texture<uchar4, 1, cudaReadModeNormalizedFloat> bytes;
Picture picture, pitched;
texture<float, cudaTextureType2DLayered> layers;
texture<int, 3> volume;
surface<void, 2> canvas;

__device__ float sample(Picture from, float x, float y) { return tex2D(from, x, y); }
__global__ void read_line(float* out, int index) { *out = tex1Dfetch(line, index); }
__global__ void read_bytes(float* out) { *out = tex1Dfetch(bytes, 0).y; }
__global__ void read_picture(float* out, float x) { *out = sample(picture, x, 0); }
__global__ void read_others(float* out) {
  out[0] = tex2D(pitched, 1, 1);
  out[1] = tex2DLayered(layers, 1, 0, 1);
  out[2] = tex3D(volume, 1, 1, 1);
}
__global__ void paint() { surf2Dwrite(77.0f, canvas, 2 * sizeof(float), 0, cudaBoundaryModeZero); }

template <class T>
void bind(texture<T, 1, cudaReadModeElementType>& reference, const T* memory, size_t* offset, int count) {
  EXPECT(cudaBindTexture(offset, reference, memory, count * sizeof(T)) == cudaSuccess);
}

template <class T>
cudaArray* cube_of(const T* values, unsigned flags) {
  cudaChannelFormatDesc format = cudaCreateChannelDesc<T>();
  cudaMemcpy3DParms copy = {};
  copy.extent = make_cudaExtent(2, 2, 2);
  cudaMalloc3DArray(&copy.dstArray, &format, copy.extent, flags);
  copy.srcPtr = make_cudaPitchedPtr((void*)values, 2 * sizeof(T), 2, 2);
  copy.kind = cudaMemcpyHostToDevice;
  EXPECT(cudaMemcpy3D(&copy) == cudaSuccess);
  return copy.dstArray;
}

int main() {
  float host[1024], *memory, *out = managed<float>(8);
  for (int i = 0; i < 1024; ++i) host[i] = i + 1;
  cudaMalloc(&memory, sizeof host);
  cudaMemcpy(memory, host, sizeof host, cudaMemcpyHostToDevice);

  // An unaligned pointer gives an offset, a fetch past the end gives zero, and a queued kernel keeps its binding.
  size_t offset = 0;
  cudaStream_t stream;
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  bind(line, memory + 3, &offset, 10);
  read_line<<<1, 1, 0, stream>>>(out, offset / sizeof(float));
  read_line<<<1, 1, 0, stream>>>(out + 1, 100);
  EXPECT(cudaBindTexture(0, &line, memory + 512, &line.channelDesc) == cudaSuccess);
  read_line<<<1, 1, 0, stream>>>(out + 2, 1);
  finish();
  EXPECT(offset == 12 && out[0] == 4 && out[1] == 0 && out[2] == 514 && cudaUnbindTexture(line) == cudaSuccess);

  uchar4 texel = {0, 51, 0, 0}, *texels;
  cudaMalloc(&texels, sizeof texel);
  cudaMemcpy(texels, &texel, sizeof texel, cudaMemcpyHostToDevice);
  EXPECT(cudaBindTexture(0, bytes, texels, sizeof texel) == cudaSuccess);
  read_bytes<<<1, 1>>>(out);
  finish();
  EXPECT(fabs(*out - 0.2f) < 1e-6f);

  // A reference clamps by default, and its modes may be set after it is bound.
  cudaArray* array;
  cudaMallocArray(&array, &picture.channelDesc, 4, 1, cudaArraySurfaceLoadStore);
  cudaMemcpy2DToArray(array, 0, 0, host, 16, 16, 1, cudaMemcpyHostToDevice);
  picture.normalized = true;
  EXPECT(cudaBindTextureToArray(picture, array) == cudaSuccess);
  read_picture<<<1, 1>>>(out, 1.125f);
  picture.addressMode[0] = picture.addressMode[1] = cudaAddressModeWrap;
  read_picture<<<1, 1>>>(out + 1, 1.125f);
  picture.filterMode = cudaFilterModeLinear;
  read_picture<<<1, 1>>>(out + 2, 0.25f);
  EXPECT(cudaBindSurfaceToArray(canvas, array) == cudaSuccess);
  paint<<<1, 1>>>();
  read_picture<<<1, 1>>>(out + 3, 0.625f);
  finish();
  EXPECT(out[0] == 4 && out[1] == 1 && out[2] == 1.5f && out[3] == 77 && picture.filterMode == cudaFilterModeLinear);

  const int numbers[8] = {0, 1, 2, 3, 4, 5, 6, 7};
  EXPECT(cudaBindTexture2D(0, pitched, memory, cudaCreateChannelDesc<float>(), 4, 2, 512) == cudaSuccess);
  EXPECT(cudaBindTextureToArray(layers, cube_of(host, cudaArrayLayered)) == cudaSuccess);
  EXPECT(cudaBindTextureToArray(&volume, cube_of(numbers, 0), &volume.channelDesc) == cudaSuccess);
  read_others<<<1, 1>>>(out);
  finish();
  EXPECT(out[0] == 130 && out[1] == 6 && out[2] == 7);
}
