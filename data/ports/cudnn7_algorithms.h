// cuDNN 7's calls that choose an algorithm, which cuDNN 8 removed. Each takes the best one that works within
// the caller's limit on the workspace. Include this after cudnn.h.
#pragma once

#if defined(CUDNN_MAJOR) && CUDNN_MAJOR >= 8
//: cudnnGetConvolutionForwardAlgorithm cudnnConvolutionFwdPreference_t
typedef enum {
  CUDNN_CONVOLUTION_FWD_NO_WORKSPACE,
  CUDNN_CONVOLUTION_FWD_PREFER_FASTEST,
  CUDNN_CONVOLUTION_FWD_SPECIFY_WORKSPACE_LIMIT
} cudnnConvolutionFwdPreference_t;

static inline cudnnStatus_t cudnnGetConvolutionForwardAlgorithm(
    cudnnHandle_t handle, cudnnTensorDescriptor_t first, cudnnFilterDescriptor_t second,
    cudnnConvolutionDescriptor_t convolution, cudnnTensorDescriptor_t result,
    cudnnConvolutionFwdPreference_t preference, size_t limit, cudnnConvolutionFwdAlgo_t* algorithm) {
  cudnnConvolutionFwdAlgoPerf_t ranked[2 * CUDNN_CONVOLUTION_FWD_ALGO_COUNT];
  int count = 0, i;
  const cudnnStatus_t status = cudnnGetConvolutionForwardAlgorithm_v7(
      handle, first, second, convolution, result, 2 * CUDNN_CONVOLUTION_FWD_ALGO_COUNT, &count, ranked);
  if (status != CUDNN_STATUS_SUCCESS) return status;
  if (preference == CUDNN_CONVOLUTION_FWD_NO_WORKSPACE) limit = 0;
  for (i = 0; i < count; ++i) {
    size_t needed = 0;
    if (ranked[i].status != CUDNN_STATUS_SUCCESS ||
        cudnnGetConvolutionForwardWorkspaceSize(handle, first, second, convolution, result, ranked[i].algo,
                                                &needed) != CUDNN_STATUS_SUCCESS ||
        (preference != CUDNN_CONVOLUTION_FWD_PREFER_FASTEST && needed > limit))
      continue;
    *algorithm = ranked[i].algo;
    return CUDNN_STATUS_SUCCESS;
  }
  return CUDNN_STATUS_NOT_SUPPORTED;
}

//: cudnnGetConvolutionBackwardDataAlgorithm cudnnConvolutionBwdDataPreference_t
typedef enum {
  CUDNN_CONVOLUTION_BWD_DATA_NO_WORKSPACE,
  CUDNN_CONVOLUTION_BWD_DATA_PREFER_FASTEST,
  CUDNN_CONVOLUTION_BWD_DATA_SPECIFY_WORKSPACE_LIMIT
} cudnnConvolutionBwdDataPreference_t;

static inline cudnnStatus_t cudnnGetConvolutionBackwardDataAlgorithm(
    cudnnHandle_t handle, cudnnFilterDescriptor_t first, cudnnTensorDescriptor_t second,
    cudnnConvolutionDescriptor_t convolution, cudnnTensorDescriptor_t result,
    cudnnConvolutionBwdDataPreference_t preference, size_t limit, cudnnConvolutionBwdDataAlgo_t* algorithm) {
  cudnnConvolutionBwdDataAlgoPerf_t ranked[2 * CUDNN_CONVOLUTION_BWD_DATA_ALGO_COUNT];
  int count = 0, i;
  const cudnnStatus_t status = cudnnGetConvolutionBackwardDataAlgorithm_v7(
      handle, first, second, convolution, result, 2 * CUDNN_CONVOLUTION_BWD_DATA_ALGO_COUNT, &count, ranked);
  if (status != CUDNN_STATUS_SUCCESS) return status;
  if (preference == CUDNN_CONVOLUTION_BWD_DATA_NO_WORKSPACE) limit = 0;
  for (i = 0; i < count; ++i) {
    size_t needed = 0;
    if (ranked[i].status != CUDNN_STATUS_SUCCESS ||
        cudnnGetConvolutionBackwardDataWorkspaceSize(handle, first, second, convolution, result,
                                                     ranked[i].algo, &needed) != CUDNN_STATUS_SUCCESS ||
        (preference != CUDNN_CONVOLUTION_BWD_DATA_PREFER_FASTEST && needed > limit))
      continue;
    *algorithm = ranked[i].algo;
    return CUDNN_STATUS_SUCCESS;
  }
  return CUDNN_STATUS_NOT_SUPPORTED;
}

//: cudnnGetConvolutionBackwardFilterAlgorithm cudnnConvolutionBwdFilterPreference_t
typedef enum {
  CUDNN_CONVOLUTION_BWD_FILTER_NO_WORKSPACE,
  CUDNN_CONVOLUTION_BWD_FILTER_PREFER_FASTEST,
  CUDNN_CONVOLUTION_BWD_FILTER_SPECIFY_WORKSPACE_LIMIT
} cudnnConvolutionBwdFilterPreference_t;

static inline cudnnStatus_t cudnnGetConvolutionBackwardFilterAlgorithm(
    cudnnHandle_t handle, cudnnTensorDescriptor_t first, cudnnTensorDescriptor_t second,
    cudnnConvolutionDescriptor_t convolution, cudnnFilterDescriptor_t result,
    cudnnConvolutionBwdFilterPreference_t preference, size_t limit,
    cudnnConvolutionBwdFilterAlgo_t* algorithm) {
  cudnnConvolutionBwdFilterAlgoPerf_t ranked[2 * CUDNN_CONVOLUTION_BWD_FILTER_ALGO_COUNT];
  int count = 0, i;
  const cudnnStatus_t status = cudnnGetConvolutionBackwardFilterAlgorithm_v7(
      handle, first, second, convolution, result, 2 * CUDNN_CONVOLUTION_BWD_FILTER_ALGO_COUNT, &count,
      ranked);
  if (status != CUDNN_STATUS_SUCCESS) return status;
  if (preference == CUDNN_CONVOLUTION_BWD_FILTER_NO_WORKSPACE) limit = 0;
  for (i = 0; i < count; ++i) {
    size_t needed = 0;
    if (ranked[i].status != CUDNN_STATUS_SUCCESS ||
        cudnnGetConvolutionBackwardFilterWorkspaceSize(handle, first, second, convolution, result,
                                                       ranked[i].algo, &needed) != CUDNN_STATUS_SUCCESS ||
        (preference != CUDNN_CONVOLUTION_BWD_FILTER_PREFER_FASTEST && needed > limit))
      continue;
    *algorithm = ranked[i].algo;
    return CUDNN_STATUS_SUCCESS;
  }
  return CUDNN_STATUS_NOT_SUPPORTED;
}

//:
#endif
