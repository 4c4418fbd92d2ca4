#include <cudnn.h>
#include <math.h>
#include "check.h"

#define OK(call) EXPECT((call) == CUDNN_STATUS_SUCCESS)

int main() {
  cudnnHandle_t handle;
  cudnnTensorDescriptor_t in, out;
  cudnnFilterDescriptor_t filter;
  cudnnConvolutionDescriptor_t convolution;
  OK(cudnnCreate(&handle));
  cudnnCreateTensorDescriptor(&in), cudnnCreateTensorDescriptor(&out);
  cudnnCreateFilterDescriptor(&filter), cudnnCreateConvolutionDescriptor(&convolution);
  OK(cudnnSetTensor4dDescriptor(in, CUDNN_TENSOR_NCHW, CUDNN_DATA_FLOAT, 8, 64, 16, 16));
  OK(cudnnSetTensor4dDescriptor(out, CUDNN_TENSOR_NCHW, CUDNN_DATA_FLOAT, 8, 64, 14, 14));
  OK(cudnnSetFilter4dDescriptor(filter, CUDNN_DATA_FLOAT, CUDNN_TENSOR_NCHW, 64, 64, 3, 3));
  OK(cudnnSetConvolution2dDescriptor(convolution, 0, 0, 1, 1, 1, 1, CUDNN_CROSS_CORRELATION, CUDNN_DATA_FLOAT));

  // The caller has no workspace to give, so the fastest algorithm would not do.
  cudnnConvolutionFwdAlgo_t forward;
  cudnnConvolutionBwdDataAlgo_t to_data;
  cudnnConvolutionBwdFilterAlgo_t to_filter;
  size_t needed = 0;
  OK(cudnnGetConvolutionForwardAlgorithm(handle, in, filter, convolution, out, CUDNN_CONVOLUTION_FWD_NO_WORKSPACE, 1 << 30, &forward));
  OK(cudnnGetConvolutionBackwardDataAlgorithm(handle, filter, out, convolution, in, CUDNN_CONVOLUTION_BWD_DATA_SPECIFY_WORKSPACE_LIMIT, 1 << 20, &to_data));
  OK(cudnnGetConvolutionBackwardDataWorkspaceSize(handle, filter, out, convolution, in, to_data, &needed));
  EXPECT(needed <= 1 << 20);
  OK(cudnnGetConvolutionBackwardFilterAlgorithm(handle, in, out, convolution, filter, CUDNN_CONVOLUTION_BWD_FILTER_PREFER_FASTEST, 0, &to_filter));

  const int size = 8 * 64 * 16 * 16;
  float *ones = managed<float>(size), *result = managed<float>(size), one = 1, zero = 0;
  for (int i = 0; i < size; ++i) ones[i] = 1;
  OK(cudnnConvolutionForward(handle, &one, in, ones, filter, ones, convolution, forward, 0, 0, &zero, out, result));
  finish();
  EXPECT(fabs(result[0] - 576) < 0.1 && fabs(result[8 * 64 * 14 * 14 - 1] - 576) < 0.1);
}
