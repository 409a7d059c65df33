// The arguments of cuBLAS's routines on matrices: their checks, and their forms in CBLAS.

#ifndef GPUWIRE_SERVER_BACKEND_CPU_BLAS_ARGUMENTS_H_
#define GPUWIRE_SERVER_BACKEND_CPU_BLAS_ARGUMENTS_H_

#include <cblas.h>

#include <cstdint>
#include <initializer_list>

#include "server/backend/cpu/blas.h"

namespace gpuwire::cpu::blas {

// Collects the verdicts on a call's arguments. An invalid one outranks one that is too large.
class Arguments {
 public:
  // These give a harmless value for one that they refuse.
  CBLAS_TRANSPOSE Operation(cublasOperation_t operation);
  CBLAS_UPLO Fill(cublasFillMode_t fill);
  CBLAS_DIAG Diagonal(cublasDiagType_t diagonal);
  CBLAS_SIDE Side(cublasSideMode_t side);

  void Require(bool condition, const char* reason);
  void Sizes(std::initializer_list<int64_t> sizes);
  // `leading` must be at least `rows`, and 1.
  void Leading(int64_t leading, int64_t rows, const char* reason);
  // B and C are m by n, and A is the square matrix on that side of B.
  void Beside(CBLAS_SIDE side, int64_t m, int64_t n, int64_t lda, int64_t ldb, int64_t ldc);
  // A vector of n elements, whose increment must not be 0.
  void Vector(int64_t n, int64_t increment);

  [[nodiscard]] cublasStatus_t status() const;

 private:
  const char* invalid_ = nullptr;
  cublasStatus_t fits_ = CUBLAS_STATUS_SUCCESS;
};

// How one triangle of an n by n matrix is stored.
struct Triangle {
  enum Storage { kFull, kBand, kPacked };

  // Gives the triangle as CBLAS names it.
  CBLAS_UPLO Check(Arguments& arguments) const;

  // The rows of a column that lie in the triangle are [Begin, End).
  [[nodiscard]] int64_t Begin(int64_t column) const { return upper() ? 0 : column; }
  [[nodiscard]] int64_t End(int64_t column) const { return upper() ? column + 1 : n; }
  [[nodiscard]] bool upper() const { return fill == CUBLAS_FILL_MODE_UPPER; }

  Storage storage;
  cublasFillMode_t fill;
  int64_t n;
  int64_t leading = 0;    // Unless packed.
  int64_t diagonals = 0;  // Of a band, beside the main one.
};

// The part that every "output = alpha * left * right + beta * output" shares. `product(alpha,
// beta)` computes all of it, and `scale(beta)` the last term alone, so that inputs which do not
// count are not read, and may be null. The operands are pointers, or Matrices.
template <typename Alpha, typename Input, typename Beta, typename Output, typename Product,
          typename Scale>
cublasStatus_t LaunchUpdate(const cublasContext& context, const Alpha* alpha_at, const Input& left,
                            const Input& right, bool empty, const Beta* beta_at,
                            const Output& output, const Product& product, const Scale& scale) {
  if (alpha_at == nullptr || beta_at == nullptr) return InvalidValue("alpha or beta is null");
  const Scalar<Alpha> alpha(context, alpha_at);
  const Scalar<Beta> beta(context, beta_at);
  if (!empty && !alpha.IsKnownToBe(0)) {
    GPUWIRE_CPU_TRY(CheckOperand(left));
    GPUWIRE_CPU_TRY(CheckOperand(right));
  } else if (beta.IsKnownToBe(1)) {
    return CUBLAS_STATUS_SUCCESS;
  }
  GPUWIRE_CPU_TRY(CheckOperand(output));
  return Launch(context, [=] {
    if (empty || alpha.Read() == Alpha{}) {
      scale(beta.Read());
    } else {
      product(alpha.Read(), beta.Read());
    }
  });
}

// The same for an output vector of n elements. `add(alpha)` adds the product to it.
template <typename T, typename Add>
cublasStatus_t LaunchVectorUpdate(const cublasContext& context, const T* alpha_at, const T* a,
                                  const T* x, const T* beta_at, int64_t n, T* y, int64_t incy,
                                  const Add& add) {
  const auto scale = [=](T beta) { ApplyBeta(n, beta, y, std::abs(incy)); };
  const auto product = [=](T alpha, T beta) {
    scale(beta);
    add(alpha);
  };
  return LaunchUpdate(context, alpha_at, a, x, /*empty=*/false, beta_at, y, product, scale);
}

// Applies beta to an m by n matrix.
template <typename T>
void ScaleMatrix(int64_t m, int64_t n, T beta, T* c, int64_t leading) {
  for (int64_t column = 0; column < n; ++column) ApplyBeta(m, beta, c + column * leading, 1);
}

}  // namespace gpuwire::cpu::blas

#endif  // GPUWIRE_SERVER_BACKEND_CPU_BLAS_ARGUMENTS_H_
