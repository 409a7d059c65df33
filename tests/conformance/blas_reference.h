// Dense matrices on the host, with naive arithmetic, and the ways in which BLAS stores them.

#ifndef GPUWIRE_TESTS_CONFORMANCE_BLAS_REFERENCE_H_
#define GPUWIRE_TESTS_CONFORMANCE_BLAS_REFERENCE_H_

#include <climits>
#include <complex>
#include <cstdint>
#include <functional>
#include <vector>

#include "common/cuda_api.h"

namespace gpuwire::conformance {

using Complex = std::complex<double>;
using Elements = std::vector<Complex>;

// Where element `i` of a vector of `n` lies. A negative increment starts from the far end.
inline int64_t VectorIndex(int64_t i, int64_t n, int64_t increment) {
  return increment < 0 ? (n - 1 - i) * -increment : i * increment;
}

class Dense {
 public:
  Dense(int rows, int columns, const std::function<Complex(int, int)>& element);

  [[nodiscard]] Complex operator()(int row, int column) const {
    return elements_[row + column * rows_];
  }
  [[nodiscard]] const Elements& elements() const { return elements_; }
  [[nodiscard]] Dense operator*(const Dense& right) const;
  [[nodiscard]] Dense operator*(Complex factor) const;
  [[nodiscard]] Dense operator+(const Dense& right) const;
  [[nodiscard]] Dense Op(cublasOperation_t operation) const;
  // With `change` applied to each element of the main diagonal.
  [[nodiscard]] Dense WithDiagonal(Complex (*change)(Complex)) const;
  // The square matrix that has this column as its diagonal.
  [[nodiscard]] Dense AsDiagonal() const;

 private:
  int rows_;
  int columns_;
  Elements elements_;
};

// Which elements of a matrix are stored, and where.
struct Layout {
  enum Storage { kFull, kBand, kPacked, kVector };

  static Layout Vector(int n, int increment) { return {kVector, n, 1, increment}; }
  // These have a padded leading dimension. op(Full) is rows by columns.
  static Layout Full(int rows, int columns, int padding, cublasOperation_t operation = CUBLAS_OP_N);
  static Layout Band(int rows, int columns, int below, int above);
  // `diagonals` counts only in a band.
  static Layout Triangle(Storage storage, cublasFillMode_t fill, int n, int diagonals = 0);

  // -1 if the element is not stored.
  [[nodiscard]] int64_t Index(int row, int column) const;
  // Up to the last stored element.
  [[nodiscard]] int64_t Size() const;

  // Elements that are not stored are 0.
  [[nodiscard]] Dense Load(const Elements& stored) const;
  // Leaves the rest of `stored` as it is.
  [[nodiscard]] Elements Store(const Dense& matrix, Elements stored) const;

  Storage storage;
  int rows;
  int columns;
  int leading;  // A vector's increment.
  int below = INT_MAX;
  int above = INT_MAX;
};

}  // namespace gpuwire::conformance

#endif  // GPUWIRE_TESTS_CONFORMANCE_BLAS_REFERENCE_H_
