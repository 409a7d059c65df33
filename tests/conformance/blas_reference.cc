#include "tests/conformance/blas_reference.h"

#include <algorithm>
#include <utility>

namespace gpuwire::conformance {

Dense::Dense(int rows, int columns, const std::function<Complex(int, int)>& element)
    : rows_(rows), columns_(columns) {
  for (int j = 0; j < columns; ++j) {
    for (int i = 0; i < rows; ++i) elements_.push_back(element(i, j));
  }
}

Dense Dense::operator*(const Dense& right) const {
  return {rows_, right.columns_, [&](int i, int j) {
            Complex sum = 0;
            for (int l = 0; l < columns_; ++l) sum += (*this)(i, l) * right(l, j);
            return sum;
          }};
}

Dense Dense::operator*(Complex factor) const {
  return {rows_, columns_, [&](int i, int j) { return (*this)(i, j) * factor; }};
}

Dense Dense::operator+(const Dense& right) const {
  return {rows_, columns_, [&](int i, int j) { return (*this)(i, j) + right(i, j); }};
}

Dense Dense::Op(cublasOperation_t operation) const {
  if (operation == CUBLAS_OP_N) return *this;
  if (operation == CUBLAS_OP_CONJG) return Op(CUBLAS_OP_C).Op(CUBLAS_OP_T);
  return {columns_, rows_, [&](int i, int j) {
            return operation == CUBLAS_OP_C ? std::conj((*this)(j, i)) : (*this)(j, i);
          }};
}

Dense Dense::WithDiagonal(Complex (*change)(Complex)) const {
  return {rows_, columns_,
          [&](int i, int j) { return i == j ? change((*this)(i, j)) : (*this)(i, j); }};
}

Dense Dense::AsDiagonal() const {
  return {rows_, rows_, [&](int i, int j) { return i == j ? (*this)(i, 0) : 0; }};
}

Layout Layout::Full(int rows, int columns, int padding, cublasOperation_t operation) {
  if (operation != CUBLAS_OP_N) std::swap(rows, columns);
  return {kFull, rows, columns, rows + padding};
}

Layout Layout::Band(int rows, int columns, int below, int above) {
  return {kBand, rows, columns, below + above + 3, below, above};
}

Layout Layout::Triangle(Storage storage, cublasFillMode_t fill, int n, int diagonals) {
  if (storage != kBand) diagonals = n;
  const bool upper = fill == CUBLAS_FILL_MODE_UPPER;
  return {storage, n, n, diagonals + 2, upper ? 0 : diagonals, upper ? diagonals : 0};
}

int64_t Layout::Index(int row, int column) const {
  if (row - column > below || column - row > above) return -1;
  if (storage == kVector) return VectorIndex(row, rows, leading);
  if (storage == kFull) return row + column * leading;
  if (storage == kBand) return above + row - column + column * leading;
  return row + column * (below == 0 ? column + 1 : 2 * rows - column - 1) / 2;
}

int64_t Layout::Size() const {
  int64_t size = 0;
  for (int j = 0; j < columns; ++j) {
    for (int i = 0; i < rows; ++i) size = std::max(size, Index(i, j) + 1);
  }
  return size;
}

Dense Layout::Load(const Elements& stored) const {
  return {rows, columns, [&](int i, int j) { return Index(i, j) < 0 ? 0 : stored[Index(i, j)]; }};
}

Elements Layout::Store(const Dense& matrix, Elements stored) const {
  for (int j = 0; j < columns; ++j) {
    for (int i = 0; i < rows; ++i) {
      if (Index(i, j) >= 0) stored[Index(i, j)] = matrix(i, j);
    }
  }
  return stored;
}

}  // namespace gpuwire::conformance
