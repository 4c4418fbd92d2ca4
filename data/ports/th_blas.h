// The BLAS calls of TH, which PyTorch has removed, on top of ATen. Matrices are stored by columns.
#pragma once

#include <ATen/ATen.h>

template <class Number>
at::Tensor th_matrix(char transpose, int64_t rows, int64_t columns, const Number* values, int64_t stride) {
  const bool is_plain = transpose == 'n' || transpose == 'N';
  return at::from_blob(const_cast<Number*>(values), {rows, columns},
                       {is_plain ? 1 : stride, is_plain ? stride : 1}, at::dtype<Number>());
}

//: THFloatBlas_gemm THDoubleBlas_gemm
template <class Number>
void th_gemm(char transpose_a, char transpose_b, int64_t m, int64_t n, int64_t k, Number alpha,
             const Number* a, int64_t lda, const Number* b, int64_t ldb, Number beta, Number* c,
             int64_t ldc) {
  th_matrix('n', m, n, c, ldc)
      .addmm_(th_matrix(transpose_a, m, k, a, lda), th_matrix(transpose_b, k, n, b, ldb), beta, alpha);
}
#define THFloatBlas_gemm th_gemm<float>
#define THDoubleBlas_gemm th_gemm<double>

//: THFloatBlas_gemv THDoubleBlas_gemv
template <class Number>
void th_gemv(char transpose, int64_t m, int64_t n, Number alpha, const Number* a, int64_t lda,
             const Number* x, int64_t incx, Number beta, Number* y, int64_t incy) {
  const bool is_plain = transpose == 'n' || transpose == 'N';
  if (!is_plain) std::swap(m, n);
  th_matrix('t', m, 1, y, incy)
      .addmm_(th_matrix(transpose, m, n, a, lda), th_matrix('t', n, 1, x, incx), beta, alpha);
}
#define THFloatBlas_gemv th_gemv<float>
#define THDoubleBlas_gemv th_gemv<double>
