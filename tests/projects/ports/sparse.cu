#include <cusparse.h>
#include <math.h>
#include <initializer_list>
#include "check.h"

#define OK(call) EXPECT((call) == CUSPARSE_STATUS_SUCCESS && cudaDeviceSynchronize() == cudaSuccess)

template <class T>
T* array_of(std::initializer_list<T> values) {
  T *memory = managed<T>(16), *next = memory;
  for (T value : values) *next++ = value;
  return memory;
}

int main() {
  cusparseHandle_t handle;
  cusparseMatDescr_t about;
  OK(cusparseCreate(&handle));
  cusparseCreateMatDescr(&about);
  cusparseSetMatIndexBase(about, CUSPARSE_INDEX_BASE_ONE);
  // 1 0 2
  // 0 3 0
  double *values = array_of({1.0, 2.0, 3.0}), *in = array_of({1.0, 10.0, 100.0, 2.0, 20.0, 200.0}), *out = array_of({5.0, 5.0});
  int *starts = array_of({1, 3, 4}), *indexes = array_of({1, 3, 2});
  const double one = 1, zero = 0;
  OK(cusparseDcsrmv(handle, CUSPARSE_OPERATION_NON_TRANSPOSE, 2, 3, 3, &one, about, values, starts, indexes, in, &one, out));
  EXPECT(out[0] == 206 && out[1] == 35);
  OK(cusparseDcsrmv(handle, CUSPARSE_OPERATION_TRANSPOSE, 2, 3, 3, &one, about, values, starts, indexes, in, &zero, out));
  EXPECT(out[0] == 1 && out[1] == 30 && out[2] == 2);
  OK(cusparseDcsrmm(handle, CUSPARSE_OPERATION_NON_TRANSPOSE, 2, 2, 3, 3, &one, about, values, starts, indexes, in, 3, &zero, out, 2));
  EXPECT(out[0] == 201 && out[1] == 30 && out[2] == 402 && out[3] == 60);

  int *rows = managed<int>(4), *columns = managed<int>(4);
  OK(cusparseDcsr2csc(handle, 2, 3, 3, values, starts, indexes, out, rows, columns, CUSPARSE_ACTION_NUMERIC, CUSPARSE_INDEX_BASE_ONE));
  EXPECT(out[1] == 3 && rows[0] == 1 && rows[1] == 2 && rows[2] == 1 && columns[3] == 4);
  OK(cusparseDcsr2dense(handle, 2, 3, about, values, starts, indexes, out, 2));
  EXPECT(out[0] == 1 && out[1] == 0 && out[3] == 3 && out[4] == 2);
  OK(cusparseDdense2csr(handle, 2, 3, about, out, 2, array_of({2, 1}), in, rows, columns));
  EXPECT(in[1] == 2 && rows[2] == 4 && columns[1] == 3);

  double* sides = array_of({3.0, 4.0, 3.0});
  OK(cusparseDgtsv(handle, 3, 1, array_of({0.0, 1.0, 1.0}), array_of({2.0, 2.0, 2.0}), array_of({1.0, 1.0, 0.0}), sides, 3));
  EXPECT(fabs(sides[0] - 1) + fabs(sides[1] - 1) + fabs(sides[2] - 1) < 1e-12);

  cusparseSetMatType(about, CUSPARSE_MATRIX_TYPE_SYMMETRIC);  // to check
  EXPECT(cusparseDcsrmv(handle, CUSPARSE_OPERATION_NON_TRANSPOSE, 2, 2, 3, &one, about, values, starts, indexes, in, &one, out) != 0);
}
