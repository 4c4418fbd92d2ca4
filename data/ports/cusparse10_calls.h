// Routines that cuSPARSE 11 and 12 removed, on top of its generic calls. Include this after cusparse.h.
#pragma once

#if defined(CUSPARSE_VER_MAJOR) && CUSPARSE_VER_MAJOR >= 11
#include <cuda_runtime_api.h>

// Makes the call only while all before it have succeeded.
#define LEGACY_STEP(call) status = status == CUSPARSE_STATUS_SUCCESS ? (call) : status

// The old routines found their own work space.
static inline cusparseStatus_t legacy_buffer(void** buffer, size_t bytes) {
  return cudaMalloc(buffer, bytes) == cudaSuccess ? CUSPARSE_STATUS_SUCCESS : CUSPARSE_STATUS_ALLOC_FAILED;
}

//: legacy_csr
// The generic calls take any matrix as general, so half of a symmetric one would give a wrong product.
static inline cusparseStatus_t legacy_csr(cusparseSpMatDescr_t* matrix, cudaDataType type, int rows,
                                          int columns, int entries, cusparseMatDescr_t description,
                                          const void* values, const int* row_starts, const int* indexes) {
  const cusparseMatrixType_t kind = cusparseGetMatType(description);
  if (kind == CUSPARSE_MATRIX_TYPE_SYMMETRIC || kind == CUSPARSE_MATRIX_TYPE_HERMITIAN)
    return CUSPARSE_STATUS_MATRIX_TYPE_NOT_SUPPORTED;
  return cusparseCreateCsr(matrix, rows, columns, entries, (void*)row_starts, (void*)indexes, (void*)values,
                           CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I, cusparseGetMatIndexBase(description),
                           type);
}

//: cusparseScsrmv cusparseDcsrmv cusparseCcsrmv cusparseZcsrmv
static inline cusparseStatus_t legacy_csrmv(cudaDataType type, cusparseHandle_t handle,
                                            cusparseOperation_t operation, int rows, int columns, int entries,
                                            const void* alpha, cusparseMatDescr_t description,
                                            const void* values, const int* row_starts, const int* indexes,
                                            const void* input, const void* beta, void* output) {
  const int is_plain = operation == CUSPARSE_OPERATION_NON_TRANSPOSE;
  cusparseSpMatDescr_t matrix = 0;
  cusparseDnVecDescr_t from = 0, to = 0;
  size_t bytes = 0;
  void* buffer = 0;
  cusparseStatus_t status =
      legacy_csr(&matrix, type, rows, columns, entries, description, values, row_starts, indexes);
  LEGACY_STEP(cusparseCreateDnVec(&from, is_plain ? columns : rows, (void*)input, type));
  LEGACY_STEP(cusparseCreateDnVec(&to, is_plain ? rows : columns, output, type));
  LEGACY_STEP(cusparseSpMV_bufferSize(handle, operation, alpha, matrix, from, beta, to, type,
                                      CUSPARSE_SPMV_ALG_DEFAULT, &bytes));
  LEGACY_STEP(legacy_buffer(&buffer, bytes));
  LEGACY_STEP(cusparseSpMV(handle, operation, alpha, matrix, from, beta, to, type, CUSPARSE_SPMV_ALG_DEFAULT,
                           buffer));
  cudaFree(buffer);
  if (to) cusparseDestroyDnVec(to);
  if (from) cusparseDestroyDnVec(from);
  if (matrix) cusparseDestroySpMat(matrix);
  return status;
}
#define cusparseScsrmv(...) legacy_csrmv(CUDA_R_32F, __VA_ARGS__)
#define cusparseDcsrmv(...) legacy_csrmv(CUDA_R_64F, __VA_ARGS__)
#define cusparseCcsrmv(...) legacy_csrmv(CUDA_C_32F, __VA_ARGS__)
#define cusparseZcsrmv(...) legacy_csrmv(CUDA_C_64F, __VA_ARGS__)

//: cusparseScsrmm cusparseDcsrmm cusparseScsrmm2 cusparseDcsrmm2
// The dense matrices are stored by columns, and the result has `width` of them.
static inline cusparseStatus_t legacy_csrmm(
    cudaDataType type, cusparseHandle_t handle, cusparseOperation_t operation,
    cusparseOperation_t input_operation, int rows, int width, int columns, int entries, const void* alpha,
    cusparseMatDescr_t description, const void* values, const int* row_starts, const int* indexes,
    const void* input, int input_stride, const void* beta, void* output, int output_stride) {
  const int is_plain = operation == CUSPARSE_OPERATION_NON_TRANSPOSE;
  const int input_is_plain = input_operation == CUSPARSE_OPERATION_NON_TRANSPOSE;
  const int inner = is_plain ? columns : rows;
  cusparseSpMatDescr_t matrix = 0;
  cusparseDnMatDescr_t from = 0, to = 0;
  size_t bytes = 0;
  void* buffer = 0;
  cusparseStatus_t status =
      legacy_csr(&matrix, type, rows, columns, entries, description, values, row_starts, indexes);
  LEGACY_STEP(cusparseCreateDnMat(&from, input_is_plain ? inner : width, input_is_plain ? width : inner,
                                  input_stride, (void*)input, type, CUSPARSE_ORDER_COL));
  LEGACY_STEP(cusparseCreateDnMat(&to, is_plain ? rows : columns, width, output_stride, output, type,
                                  CUSPARSE_ORDER_COL));
  LEGACY_STEP(cusparseSpMM_bufferSize(handle, operation, input_operation, alpha, matrix, from, beta, to, type,
                                      CUSPARSE_SPMM_ALG_DEFAULT, &bytes));
  LEGACY_STEP(legacy_buffer(&buffer, bytes));
  LEGACY_STEP(cusparseSpMM(handle, operation, input_operation, alpha, matrix, from, beta, to, type,
                           CUSPARSE_SPMM_ALG_DEFAULT, buffer));
  cudaFree(buffer);
  if (to) cusparseDestroyDnMat(to);
  if (from) cusparseDestroyDnMat(from);
  if (matrix) cusparseDestroySpMat(matrix);
  return status;
}
#define cusparseScsrmm2(...) legacy_csrmm(CUDA_R_32F, __VA_ARGS__)
#define cusparseDcsrmm2(...) legacy_csrmm(CUDA_R_64F, __VA_ARGS__)
#define cusparseScsrmm(handle, operation, ...) \
  cusparseScsrmm2(handle, operation, CUSPARSE_OPERATION_NON_TRANSPOSE, __VA_ARGS__)
#define cusparseDcsrmm(handle, operation, ...) \
  cusparseDcsrmm2(handle, operation, CUSPARSE_OPERATION_NON_TRANSPOSE, __VA_ARGS__)

//: cusparseScsr2csc cusparseDcsr2csc
// The new call takes the two results for the indexes in the other order.
static inline cusparseStatus_t legacy_csr2csc(cudaDataType type, cusparseHandle_t handle, int rows,
                                              int columns, int entries, const void* values,
                                              const int* row_starts, const int* indexes, void* new_values,
                                              int* new_indexes, int* column_starts, cusparseAction_t action,
                                              cusparseIndexBase_t base) {
  size_t bytes = 0;
  void* buffer = 0;
  cusparseStatus_t status = cusparseCsr2cscEx2_bufferSize(handle, rows, columns, entries, values, row_starts,
                                                          indexes, new_values, column_starts, new_indexes,
                                                          type, action, base, CUSPARSE_CSR2CSC_ALG1, &bytes);
  LEGACY_STEP(legacy_buffer(&buffer, bytes));
  LEGACY_STEP(cusparseCsr2cscEx2(handle, rows, columns, entries, values, row_starts, indexes, new_values,
                                 column_starts, new_indexes, type, action, base, CUSPARSE_CSR2CSC_ALG1,
                                 buffer));
  cudaFree(buffer);
  return status;
}
#define cusparseScsr2csc(...) legacy_csr2csc(CUDA_R_32F, __VA_ARGS__)
#define cusparseDcsr2csc(...) legacy_csr2csc(CUDA_R_64F, __VA_ARGS__)

//: cusparseScsr2dense cusparseDcsr2dense
static inline cusparseStatus_t legacy_csr2dense(cudaDataType type, cusparseHandle_t handle, int rows,
                                                int columns, cusparseMatDescr_t description,
                                                const void* values, const int* row_starts, const int* indexes,
                                                void* output, int stride) {
  cusparseSpMatDescr_t matrix = 0;
  cusparseDnMatDescr_t dense = 0;
  size_t bytes = 0;
  void* buffer = 0;
  int end = 0;
  cusparseStatus_t status = CUSPARSE_STATUS_EXECUTION_FAILED;
  if (cudaDeviceSynchronize() == cudaSuccess &&
      cudaMemcpy(&end, row_starts + rows, sizeof end, cudaMemcpyDefault) == cudaSuccess)
    status = legacy_csr(&matrix, type, rows, columns, end - cusparseGetMatIndexBase(description), description,
                        values, row_starts, indexes);
  LEGACY_STEP(cusparseCreateDnMat(&dense, rows, columns, stride, output, type, CUSPARSE_ORDER_COL));
  LEGACY_STEP(
      cusparseSparseToDense_bufferSize(handle, matrix, dense, CUSPARSE_SPARSETODENSE_ALG_DEFAULT, &bytes));
  LEGACY_STEP(legacy_buffer(&buffer, bytes));
  LEGACY_STEP(cusparseSparseToDense(handle, matrix, dense, CUSPARSE_SPARSETODENSE_ALG_DEFAULT, buffer));
  cudaFree(buffer);
  if (dense) cusparseDestroyDnMat(dense);
  if (matrix) cusparseDestroySpMat(matrix);
  return status;
}
#define cusparseScsr2dense(...) legacy_csr2dense(CUDA_R_32F, __VA_ARGS__)
#define cusparseDcsr2dense(...) legacy_csr2dense(CUDA_R_64F, __VA_ARGS__)

//: cusparseSdense2csr cusparseDdense2csr
static inline cusparseStatus_t legacy_dense2csr(cudaDataType type, cusparseHandle_t handle, int rows,
                                                int columns, cusparseMatDescr_t description,
                                                const void* input, int stride, const int* row_lengths,
                                                void* values, int* row_starts, int* indexes) {
  cusparseSpMatDescr_t matrix = 0;
  cusparseDnMatDescr_t dense = 0;
  size_t bytes = 0;
  void* buffer = 0;
  cusparseStatus_t status = legacy_csr(&matrix, type, rows, columns, 0, description, 0, row_starts, 0);
  (void)row_lengths;
  LEGACY_STEP(cusparseCreateDnMat(&dense, rows, columns, stride, (void*)input, type, CUSPARSE_ORDER_COL));
  LEGACY_STEP(
      cusparseDenseToSparse_bufferSize(handle, dense, matrix, CUSPARSE_DENSETOSPARSE_ALG_DEFAULT, &bytes));
  LEGACY_STEP(legacy_buffer(&buffer, bytes));
  LEGACY_STEP(
      cusparseDenseToSparse_analysis(handle, dense, matrix, CUSPARSE_DENSETOSPARSE_ALG_DEFAULT, buffer));
  LEGACY_STEP(cusparseCsrSetPointers(matrix, row_starts, indexes, values));
  LEGACY_STEP(
      cusparseDenseToSparse_convert(handle, dense, matrix, CUSPARSE_DENSETOSPARSE_ALG_DEFAULT, buffer));
  cudaFree(buffer);
  if (dense) cusparseDestroyDnMat(dense);
  if (matrix) cusparseDestroySpMat(matrix);
  return status;
}
#define cusparseSdense2csr(...) legacy_dense2csr(CUDA_R_32F, __VA_ARGS__)
#define cusparseDdense2csr(...) legacy_dense2csr(CUDA_R_64F, __VA_ARGS__)

//: cusparseSgtsv cusparseDgtsv
#define LEGACY_GTSV(name, number) \
  static inline cusparseStatus_t name(cusparseHandle_t handle, int size, int count, const number* below, \
                                      const number* diagonal, const number* above, number* sides, \
                                      int stride) { \
    size_t bytes = 0; \
    void* buffer = 0; \
    cusparseStatus_t status = \
        name##2_bufferSizeExt(handle, size, count, below, diagonal, above, sides, stride, &bytes); \
    LEGACY_STEP(legacy_buffer(&buffer, bytes)); \
    LEGACY_STEP(name##2(handle, size, count, below, diagonal, above, sides, stride, buffer)); \
    cudaFree(buffer); \
    return status; \
  }
LEGACY_GTSV(cusparseSgtsv, float)
LEGACY_GTSV(cusparseDgtsv, double)

//:
#endif
