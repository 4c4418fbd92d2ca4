// The BLAS calls of THC, which PyTorch has removed, on top of cuBLAS. Matrices are stored by columns.
#pragma once

#include <ATen/cuda/CUDAContext.h>
#include <ATen/cuda/Exceptions.h>

// A matrix that is `rows` by `columns` once it is transposed as asked. THC put up with any stride for one
// column.
struct thc_matrix {
  thc_matrix(char transpose, int64_t rows, int64_t columns, int64_t given_stride) {
    const bool is_plain = transpose == 'n' || transpose == 'N';
    operation = is_plain ? CUBLAS_OP_N : CUBLAS_OP_T;
    stride = (is_plain ? columns : rows) > 1 ? given_stride : std::max<int64_t>(is_plain ? rows : columns, 1);
  }

  cublasOperation_t operation;
  int stride;
};

//: THCudaBlas_Sgemm THCudaBlas_Dgemm THCudaBlas_SgemmBatched THCudaBlas_DgemmBatched
template <class Gemm, class Number, class Input, class Output, class... Batches>
void thc_gemm(Gemm gemm, char transpose_a, char transpose_b, int64_t m, int64_t n, int64_t k, Number alpha,
              Input a, int64_t lda, Input b, int64_t ldb, Number beta, Output c, int64_t ldc,
              Batches... batches) {
  const thc_matrix left(transpose_a, m, k, lda), right(transpose_b, k, n, ldb), result('n', m, n, ldc);
  TORCH_CUDABLAS_CHECK(gemm(at::cuda::getCurrentCUDABlasHandle(), left.operation, right.operation, m, n, k,
                            &alpha, a, left.stride, b, right.stride, &beta, c, result.stride, batches...));
}
#define THCudaBlas_Sgemm(state, ...) \
  thc_gemm<decltype(&cublasSgemm), float, const float*>(cublasSgemm, __VA_ARGS__)
#define THCudaBlas_Dgemm(state, ...) \
  thc_gemm<decltype(&cublasDgemm), double, const double*>(cublasDgemm, __VA_ARGS__)
#define THCudaBlas_SgemmBatched(state, ...) \
  thc_gemm<decltype(&cublasSgemmBatched), float, const float* const*>(cublasSgemmBatched, __VA_ARGS__)
#define THCudaBlas_DgemmBatched(state, ...) \
  thc_gemm<decltype(&cublasDgemmBatched), double, const double* const*>(cublasDgemmBatched, __VA_ARGS__)

//: THCudaBlas_Sgemv THCudaBlas_Dgemv
template <class Number, class Gemv>
void thc_gemv(Gemv gemv, char transpose, int64_t m, int64_t n, Number alpha, const Number* a, int64_t lda,
              const Number* x, int64_t incx, Number beta, Number* y, int64_t incy) {
  TORCH_CUDABLAS_CHECK(gemv(at::cuda::getCurrentCUDABlasHandle(), thc_matrix(transpose, m, n, lda).operation,
                            m, n, &alpha, a, thc_matrix('n', m, n, lda).stride, x, incx, &beta, y, incy));
}
#define THCudaBlas_Sgemv(state, ...) thc_gemv<float>(cublasSgemv, __VA_ARGS__)
#define THCudaBlas_Dgemv(state, ...) thc_gemv<double>(cublasDgemv, __VA_ARGS__)
