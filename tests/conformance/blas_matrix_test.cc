// cuBLAS's routines on matrices.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>

#include "tests/conformance/blas_support.h"

namespace gpuwire::conformance {
namespace {

constexpr std::array kOperations = {CUBLAS_OP_N, CUBLAS_OP_T, CUBLAS_OP_C};

// op(A), stored with a padded leading dimension and nothing after its last element.
struct Matrix {
  cublasOperation_t operation;
  int leading;
  Operand stored;

  [[nodiscard]] Complex At(int64_t row, int64_t column) const {
    if (operation == CUBLAS_OP_N) return stored.initial[row + column * leading];
    const Complex element = stored.initial[column + row * leading];
    return operation == CUBLAS_OP_C ? std::conj(element) : element;
  }
};

struct Gemv {
  BlasForm form;
  cublasHandle_t handle;
  cublasOperation_t trans;
  int m, n;
  Address alpha, a;
  int lda;
  Address x;
  int incx;
  Address beta, y;
  int incy;

  [[nodiscard]] cublasStatus_t Run() const {
    return GPUWIRE_CALL_FORM(form, gemv, handle, trans, m, n, alpha, a, lda, x, incx, beta, y,
                             incy);
  }
};

struct Gemm {
  BlasForm form;
  cublasHandle_t handle;
  cublasOperation_t transa, transb;
  int m, n, k;
  Address alpha, a;
  int lda;
  Address b;
  int ldb;
  Address beta, c;
  int ldc;

  [[nodiscard]] cublasStatus_t Run() const {
    return GPUWIRE_CALL_FORM(form, gemm, handle, transa, transb, m, n, k, alpha, a, lda, b, ldb,
                             beta, c, ldc);
  }
};

class BlasMatrices : public RoutineTest {
 protected:
  Matrix MakeMatrix(cublasOperation_t operation, int rows, int columns, int padding) {
    if (operation != CUBLAS_OP_N) std::swap(rows, columns);
    const int leading = rows + padding;
    return {operation, leading, MakeRandom(int64_t{leading} * (columns - 1) + rows)};
  }

  void CheckGemv(cublasOperation_t operation, int outputs, int inputs, int incx, int incy) {
    const Complex alpha = RandomScalar();
    const Complex beta = RandomScalar();
    const Matrix a = MakeMatrix(operation, outputs, inputs, 2);
    const Operand x = MakeRandom(int64_t{inputs - 1} * std::abs(incx) + 1);
    const Operand y = MakeRandom(int64_t{outputs - 1} * std::abs(incy) + 1);
    Elements expected = y.initial;
    // An empty matrix leaves y as it is, whatever beta.
    for (int i = 0; i < outputs && inputs > 0; ++i) {
      Complex sum = 0;
      for (int j = 0; j < inputs; ++j) sum += a.At(i, j) * x.initial[VectorIndex(j, inputs, incx)];
      Complex& element = expected[VectorIndex(i, outputs, incy)];
      element = alpha * sum + beta * element;
    }
    const bool plain = operation == CUBLAS_OP_N;
    const Gemv gemv{GetParam(),
                    handle(),
                    operation,
                    plain ? outputs : inputs,
                    plain ? inputs : outputs,
                    Scalar(alpha),
                    a.stored.data(),
                    a.leading,
                    x.data(),
                    incx,
                    Scalar(beta),
                    y.data(),
                    incy};
    EXPECT_OK(gemv.Run());
    EXPECT_TRUE(Holds(y, expected))
        << "operation " << operation << ", " << outputs << " by " << inputs;
  }

  void CheckGemm(cublasOperation_t transa, cublasOperation_t transb, int m, int n, int k) {
    const Complex alpha = RandomScalar();
    const Complex beta = RandomScalar();
    const Matrix a = MakeMatrix(transa, m, k, 1);
    const Matrix b = MakeMatrix(transb, k, n, 2);
    const Matrix c = MakeMatrix(CUBLAS_OP_N, m, n, 3);
    Elements expected = c.stored.initial;
    for (int64_t i = 0; i < m; ++i) {
      for (int64_t j = 0; j < n; ++j) {
        Complex sum = 0;
        for (int l = 0; l < k; ++l) sum += a.At(i, l) * b.At(l, j);
        expected[i + j * c.leading] = alpha * sum + beta * c.At(i, j);
      }
    }
    const Gemm gemm{GetParam(),
                    handle(),
                    transa,
                    transb,
                    m,
                    n,
                    k,
                    Scalar(alpha),
                    a.stored.data(),
                    a.leading,
                    b.stored.data(),
                    b.leading,
                    Scalar(beta),
                    c.stored.data(),
                    c.leading};
    EXPECT_OK(gemm.Run());
    EXPECT_TRUE(Holds(c.stored, expected))
        << "operations " << transa << " and " << transb << ", " << m << " by " << n << " by " << k;
  }

  // Both compute output = alpha * input * 3 + beta * output, on vectors of two.
  Gemv SmallGemv(Complex alpha, const Operand& input, Complex beta, const Operand& output) {
    return {GetParam(),
            handle(),
            CUBLAS_OP_N,
            2,
            1,
            Scalar(alpha),
            input.data(),
            2,
            Make({3}).data(),
            1,
            Scalar(beta),
            output.data(),
            1};
  }
  Gemm SmallGemm(Complex alpha, const Operand& input, Complex beta, const Operand& output) {
    return {GetParam(),
            handle(),
            CUBLAS_OP_N,
            CUBLAS_OP_N,
            2,
            1,
            1,
            Scalar(alpha),
            input.data(),
            2,
            Make({3}).data(),
            1,
            Scalar(beta),
            output.data(),
            2};
  }
};

TEST_P(BlasMatrices, GemvMatchesTheReference) {
  for (const auto mode : {CUBLAS_POINTER_MODE_HOST, CUBLAS_POINTER_MODE_DEVICE}) {
    SetPointerMode(mode);
    for (const cublasOperation_t operation : kOperations) {
      CheckGemv(operation, 37, 53, 1, 1);
      CheckGemv(operation, 11, 5, -2, 3);
      CheckGemv(operation, 4, 9, 3, -2);
      CheckGemv(operation, 4, 3, 0, 1);
    }
    CheckGemv(CUBLAS_OP_N, 0, 3, 1, 1);
    CheckGemv(CUBLAS_OP_N, 3, 0, 1, 1);
  }
}

TEST_P(BlasMatrices, GemmMatchesTheReference) {
  for (const auto mode : {CUBLAS_POINTER_MODE_HOST, CUBLAS_POINTER_MODE_DEVICE}) {
    SetPointerMode(mode);
    for (const cublasOperation_t transa : kOperations) {
      for (const cublasOperation_t transb : kOperations) CheckGemm(transa, transb, 7, 5, 11);
    }
    CheckGemm(CUBLAS_OP_N, CUBLAS_OP_T, 67, 35, 49);
    CheckGemm(CUBLAS_OP_N, CUBLAS_OP_N, 0, 3, 2);
    CheckGemm(CUBLAS_OP_N, CUBLAS_OP_N, 3, 0, 2);
    CheckGemm(CUBLAS_OP_N, CUBLAS_OP_N, 3, 2, 0);
  }
}

TEST_P(BlasMatrices, OperandsThatAreMultipliedByZeroAreNotRead) {
  for (const bool vector : {false, true}) {
    const auto run = [&](Complex alpha, const Elements& input, Complex beta,
                         const Elements& start) {
      Operand output = Make(start);
      EXPECT_OK(vector ? SmallGemv(alpha, Make(input), beta, output).Run()
                       : SmallGemm(alpha, Make(input), beta, output).Run());
      return output;
    };
    EXPECT_TRUE(Holds(run(2, {1, 2}, 0, {NAN, NAN}), {6, 12})) << vector;
    EXPECT_TRUE(Holds(run(0, {NAN, NAN}, 2, {1, 2}), {2, 4})) << vector;
  }
}

TEST_P(BlasMatrices, GemvRefusesBadArguments) {
  const Gemv gemv = SmallGemv(1, MakeRandom(2), 0, MakeRandom(2));
  EXPECT_CHANGE_GIVES(gemv, handle = nullptr, CUBLAS_STATUS_NOT_INITIALIZED);
  EXPECT_CHANGE_GIVES(gemv, lda = 1, CUBLAS_STATUS_INVALID_VALUE);
  EXPECT_CHANGE_GIVES(gemv, a = {}, CUBLAS_STATUS_INVALID_VALUE);
  EXPECT_CHANGE_GIVES(gemv, y = {}, CUBLAS_STATUS_INVALID_VALUE);
}

TEST_P(BlasMatrices, GemmRefusesBadArgumentsAndThenComputesNothing) {
  const Operand c = Make({0, 0});
  const Gemm gemm = SmallGemm(1, Make({1, 2}), 1, c);
  EXPECT_CHANGE_GIVES(gemm, handle = nullptr, CUBLAS_STATUS_NOT_INITIALIZED);
  EXPECT_CHANGE_GIVES(gemm, transa = Unknown<cublasOperation_t>(), CUBLAS_STATUS_INVALID_VALUE);
  EXPECT_CHANGE_GIVES(gemm, transb = CUBLAS_OP_CONJG, CUBLAS_STATUS_INVALID_VALUE);
  EXPECT_CHANGE_GIVES(gemm, m = -1, CUBLAS_STATUS_INVALID_VALUE);
  EXPECT_CHANGE_GIVES(gemm, n = -1, CUBLAS_STATUS_INVALID_VALUE);
  EXPECT_CHANGE_GIVES(gemm, k = -1, CUBLAS_STATUS_INVALID_VALUE);
  EXPECT_CHANGE_GIVES(gemm, lda = 1, CUBLAS_STATUS_INVALID_VALUE);
  EXPECT_CHANGE_GIVES(gemm, ldb = 0, CUBLAS_STATUS_INVALID_VALUE);
  EXPECT_CHANGE_GIVES(gemm, ldc = 1, CUBLAS_STATUS_INVALID_VALUE);
  EXPECT_CHANGE_GIVES(gemm, alpha = {}, CUBLAS_STATUS_INVALID_VALUE);
  EXPECT_CHANGE_GIVES(gemm, beta = {}, CUBLAS_STATUS_INVALID_VALUE);
  EXPECT_CHANGE_GIVES(gemm, b = {}, CUBLAS_STATUS_INVALID_VALUE);
  EXPECT_CHANGE_GIVES(gemm, c = {}, CUBLAS_STATUS_INVALID_VALUE);
  constexpr int kGoodCalls = 2 * 13;
  EXPECT_TRUE(Holds(c, {3 * kGoodCalls, 6 * kGoodCalls}));
}

INSTANTIATE_TEST_SUITE_P(Forms, BlasMatrices, testing::ValuesIn(AllBlasForms()),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace gpuwire::conformance
