#include "server/backend/cpu/blas_arguments.h"

#include <algorithm>

namespace gpuwire::cpu::blas {

CBLAS_TRANSPOSE Arguments::Operation(cublasOperation_t operation) {
  if (operation == CUBLAS_OP_T) return CblasTrans;
  if (operation == CUBLAS_OP_C) return CblasConjTrans;
  Require(operation == CUBLAS_OP_N,
          "an operation is none of CUBLAS_OP_N, CUBLAS_OP_T and CUBLAS_OP_C");
  return CblasNoTrans;
}

CBLAS_UPLO Arguments::Fill(cublasFillMode_t fill) {
  if (fill == CUBLAS_FILL_MODE_UPPER) return CblasUpper;
  Require(fill == CUBLAS_FILL_MODE_LOWER, "the fill mode is neither lower nor upper");
  return CblasLower;
}

CBLAS_DIAG Arguments::Diagonal(cublasDiagType_t diagonal) {
  if (diagonal == CUBLAS_DIAG_UNIT) return CblasUnit;
  Require(diagonal == CUBLAS_DIAG_NON_UNIT, "the diagonal is neither unit nor non-unit");
  return CblasNonUnit;
}

CBLAS_SIDE Arguments::Side(cublasSideMode_t side) {
  if (side == CUBLAS_SIDE_RIGHT) return CblasRight;
  Require(side == CUBLAS_SIDE_LEFT, "the side is neither left nor right");
  return CblasLeft;
}

void Arguments::Require(bool condition, const char* reason) {
  if (!condition && invalid_ == nullptr) invalid_ = reason;
}

void Arguments::Sizes(std::initializer_list<int64_t> sizes) {
  Require(std::min(sizes) >= 0, "a size is negative");
  if (fits_ == CUBLAS_STATUS_SUCCESS) fits_ = CheckFitsInt(sizes);
}

void Arguments::Leading(int64_t leading, int64_t rows, const char* reason) {
  Require(leading >= std::max<int64_t>(1, rows), reason);
  Sizes({leading});
}

void Arguments::Beside(CBLAS_SIDE side, int64_t m, int64_t n, int64_t lda, int64_t ldb,
                       int64_t ldc) {
  Sizes({m, n});
  Leading(lda, side == CblasLeft ? m : n, "lda is less than the rows of A, or than 1");
  Leading(ldb, m, "ldb is less than m, or than 1");
  Leading(ldc, m, "ldc is less than m, or than 1");
}

void Arguments::Vector(int64_t n, int64_t increment) {
  Require(increment != 0, "an increment is 0");
  if (n > 0 && fits_ == CUBLAS_STATUS_SUCCESS) fits_ = CheckVectorFitsInt(n, increment);
}

cublasStatus_t Arguments::status() const {
  return invalid_ != nullptr ? InvalidValue(invalid_) : fits_;
}

CBLAS_UPLO Triangle::Check(Arguments& arguments) const {
  arguments.Sizes({n, diagonals});
  if (storage == kFull)
    arguments.Leading(leading, n, "a leading dimension is less than n, or than 1");
  if (storage == kBand) {
    arguments.Require(leading > diagonals, "lda is less than k + 1");
    arguments.Sizes({leading});
  }
  return arguments.Fill(fill);
}

}  // namespace gpuwire::cpu::blas
