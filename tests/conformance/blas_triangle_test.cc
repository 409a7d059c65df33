// cuBLAS's routines that use one triangle of a matrix: triangular, symmetric and Hermitian.

#include <algorithm>
#include <utility>
#include <vector>

#include "tests/conformance/blas_cases.h"

namespace gpuwire::conformance {
namespace {

Layout TriangleOf(const Call& call, int n) {
  return Layout::Triangle(call.routine->storage(), call.uplo, n, call.k);
}

// A Hermitian matrix has a real diagonal, whatever is stored there.
Dense WithProperDiagonal(const Call& call, const Dense& matrix) {
  if (call.routine->mirror() == CUBLAS_OP_T) return matrix;
  return matrix.WithDiagonal([](Complex z) { return Complex(z.real()); });
}

// Level 2 is level 3 with the square matrix on the left, and one column.
struct Factors {
  explicit Factors(const Call& call)
      : matrices(call.routine->Takes("side")),
        left(call.side == CUBLAS_SIDE_LEFT),
        order(matrices && left ? call.m : call.n) {}

  [[nodiscard]] Dense Product(const Dense& square, const Dense& other) const {
    return left ? square * other : other * square;
  }

  bool matrices;
  bool left;
  int order;
};

class BlasTriangles : public CaseTest {
 protected:
  // Gives op(A), which is far from singular.
  Dense PlaceTriangular(Call& call, int order) {
    const Dense random(order, order,
                       [](int i, int j) { return RandomScalar() / 8.0 + (i == j ? 2.0 : 0.0); });
    Dense a = Place(call.a, call.lda, TriangleOf(call, order), random).dense();
    if (call.diag == CUBLAS_DIAG_UNIT) a = a.WithDiagonal([](Complex) { return Complex(1); });
    return a.Op(call.trans);
  }

  Dense PlaceSymmetric(Call& call, int order) {
    const Dense half =
        Place(call.a, call.lda, TriangleOf(call, order)).dense().WithDiagonal([](Complex z) {
          return z / 2.0;
        });
    return half + half.Op(call.routine->mirror());
  }

  // The input of a product or of a solution, in b or x.
  Stored PlaceInput(Call& call, const Dense& input) {
    if (!Factors(call).matrices)
      return Place(call.x, call.incx, Layout::Vector(call.n, call.incx), input);
    return Place(call.b, call.ldb, Layout::Full(call.m, call.n, 1), input);
  }

  static Dense RandomInput(const Call& call) {
    const bool matrices = Factors(call).matrices;
    return {matrices ? call.m : call.n, matrices ? call.n : 1,
            [](int, int) { return RandomScalar(); }};
  }
};

TEST_P(BlasTriangles, TriangularProducts) {
  const auto routines = {
      GPUWIRE_ROUTINE(FORM, trmv, uplo, trans, diag, n, a, lda, x, incx),
      GPUWIRE_ROUTINE(FORM, tbmv, uplo, trans, diag, n, k, a, lda, x, incx),
      GPUWIRE_ROUTINE(FORM, tpmv, uplo, trans, diag, n, a, x, incx),
      GPUWIRE_ROUTINE(FORM, trmm, side, uplo, trans, diag, m, n, alpha, a, lda, b, ldb, c, ldc)};
  ForEachCase(routines, [&](Call& call) {
    const Factors factors(call);
    const Stored input = PlaceInput(call, RandomInput(call));
    const Dense product = factors.Product(PlaceTriangular(call, factors.order), input.dense());
    if (!factors.matrices) return Expect(call, input, product);
    const Complex alpha = PlaceScalar(call.alpha);
    Expect(call, Place(call.c, call.ldc, Layout::Full(call.m, call.n, 3)), product * alpha);
    Call in_place = call;
    in_place.c = call.b;
    in_place.ldc = call.ldb;
    Expect(in_place, input, product * alpha);
  });
}

TEST_P(BlasTriangles, TriangularSolutions) {
  const auto routines = {
      GPUWIRE_ROUTINE(FORM, trsv, uplo, trans, diag, n, a, lda, x, incx),
      GPUWIRE_ROUTINE(FORM, tbsv, uplo, trans, diag, n, k, a, lda, x, incx),
      GPUWIRE_ROUTINE(FORM, tpsv, uplo, trans, diag, n, a, x, incx),
      GPUWIRE_ROUTINE(FORM, trsm, side, uplo, trans, diag, m, n, alpha, a, lda, b, ldb)};
  ForEachCase(routines, [&](Call& call) {
    const Factors factors(call);
    const Dense solution = RandomInput(call);
    const Stored input =
        PlaceInput(call, factors.Product(PlaceTriangular(call, factors.order), solution));
    Expect(call, input, solution * (factors.matrices ? PlaceScalar(call.alpha) : 1));
  });
}

TEST_P(BlasTriangles, BatchesOfTriangularSolutions) {
  const auto routines = {GPUWIRE_ROUTINE(FORM, trsmBatched, side, uplo, trans, diag, m, n, alpha, a,
                                         lda, b, ldb, count)};
  ForEachCase(routines, [&](Call& call) {
    const Factors factors(call);
    const Complex alpha = PlaceScalar(call.alpha);
    std::vector<void*> as, bs;
    std::vector<std::pair<Stored, Dense>> members;
    // An empty batch lists one, which must stay as it is.
    for (int i = 0; i < std::max(call.count, 1); ++i) {
      const Dense solution = RandomInput(call);
      const Stored input =
          PlaceInput(call, factors.Product(PlaceTriangular(call, factors.order), solution));
      members.emplace_back(input, i < call.count ? solution * alpha : input.dense());
      as.push_back(call.a);
      bs.push_back(call.b);
    }
    PlaceTable(call.a, as);
    PlaceTable(call.b, bs);
    EXPECT_OK(call.Run());
    for (const auto& [b, expected] : members) {
      EXPECT_TRUE(Holds(b.operand, b.layout.Store(expected, b.operand.initial))) << call.m;
    }
  });
}

TEST_P(BlasTriangles, SymmetricProducts) {
  const auto routines = {
      GPUWIRE_ROUTINE(FORM, symv, uplo, n, alpha, a, lda, x, incx, beta, y, incy),
      GPUWIRE_ROUTINE(COMPLEX, hemv, uplo, n, alpha, a, lda, x, incx, beta, y, incy),
      GPUWIRE_ROUTINE(REAL, sbmv, uplo, n, k, alpha, a, lda, x, incx, beta, y, incy),
      GPUWIRE_ROUTINE(COMPLEX, hbmv, uplo, n, k, alpha, a, lda, x, incx, beta, y, incy),
      GPUWIRE_ROUTINE(REAL, spmv, uplo, n, alpha, a, x, incx, beta, y, incy),
      GPUWIRE_ROUTINE(COMPLEX, hpmv, uplo, n, alpha, a, x, incx, beta, y, incy),
      GPUWIRE_ROUTINE(FORM, symm, side, uplo, m, n, alpha, a, lda, b, ldb, beta, c, ldc),
      GPUWIRE_ROUTINE(COMPLEX, hemm, side, uplo, m, n, alpha, a, lda, b, ldb, beta, c, ldc)};
  ForEachCase(routines, [&](Call& call) {
    const Factors factors(call);
    const Complex alpha = PlaceScalar(call.alpha);
    const Complex beta = PlaceScalar(call.beta);
    const Dense a = PlaceSymmetric(call, factors.order);
    const Dense input = PlaceInput(call, RandomInput(call)).dense();
    const Stored output = factors.matrices
                              ? Place(call.c, call.ldc, Layout::Full(call.m, call.n, 3))
                              : Place(call.y, call.incy, Layout::Vector(call.n, call.incy));
    Expect(call, output, factors.Product(a, input) * alpha + output.dense() * beta);
  });
}

TEST_P(BlasTriangles, UpdatesByVectors) {
  const auto routines = {GPUWIRE_ROUTINE(FORM, syr, uplo, n, alpha, x, incx, a, lda),
                         GPUWIRE_ROUTINE(COMPLEX, her, uplo, n, alpha, x, incx, a, lda),
                         GPUWIRE_ROUTINE(REAL, spr, uplo, n, alpha, x, incx, a),
                         GPUWIRE_ROUTINE(COMPLEX, hpr, uplo, n, alpha, x, incx, a),
                         GPUWIRE_ROUTINE(FORM, syr2, uplo, n, alpha, x, incx, y, incy, a, lda),
                         GPUWIRE_ROUTINE(COMPLEX, her2, uplo, n, alpha, x, incx, y, incy, a, lda),
                         GPUWIRE_ROUTINE(REAL, spr2, uplo, n, alpha, x, incx, y, incy, a),
                         GPUWIRE_ROUTINE(COMPLEX, hpr2, uplo, n, alpha, x, incx, y, incy, a)};
  ForEachCase(routines, [&](Call& call) {
    const cublasOperation_t mirror = call.routine->mirror();
    const bool two = call.routine->Takes("y");
    const Complex alpha = PlaceScalar(call.alpha, /*real=*/!two && mirror == CUBLAS_OP_C);
    const Dense x = Place(call.x, call.incx, Layout::Vector(call.n, call.incx)).dense();
    const Dense y = two ? Place(call.y, call.incy, Layout::Vector(call.n, call.incy)).dense() : x;
    const Stored a = Place(call.a, call.lda, TriangleOf(call, call.n));
    const Dense product = x * y.Op(mirror) * alpha;
    Expect(call, a,
           WithProperDiagonal(call, a.dense() + (two ? product + product.Op(mirror) : product)));
  });
}

TEST_P(BlasTriangles, UpdatesByMatrices) {
  const auto routines = {
      GPUWIRE_ROUTINE(FORM, syrk, uplo, trans, n, k, alpha, a, lda, beta, c, ldc),
      GPUWIRE_ROUTINE(COMPLEX, herk, uplo, trans, n, k, alpha, a, lda, beta, c, ldc),
      GPUWIRE_FUNCTION("C", "syrkEx", cublasCsyrkEx, uplo, trans, n, k, alpha, a, in, lda, beta, c,
                       out, ldc),
      GPUWIRE_FUNCTION("C", "syrk3mEx", cublasCsyrk3mEx, uplo, trans, n, k, alpha, a, in, lda, beta,
                       c, out, ldc),
      GPUWIRE_FUNCTION("C", "herkEx", cublasCherkEx, uplo, trans, n, k, alpha, a, in, lda, beta, c,
                       out, ldc),
      GPUWIRE_FUNCTION("C", "herk3mEx", cublasCherk3mEx, uplo, trans, n, k, alpha, a, in, lda, beta,
                       c, out, ldc),
      GPUWIRE_ROUTINE(FORM, syr2k, uplo, trans, n, k, alpha, a, lda, b, ldb, beta, c, ldc),
      GPUWIRE_ROUTINE(COMPLEX, her2k, uplo, trans, n, k, alpha, a, lda, b, ldb, beta, c, ldc),
      GPUWIRE_ROUTINE(FORM, syrkx, uplo, trans, n, k, alpha, a, lda, b, ldb, beta, c, ldc),
      GPUWIRE_ROUTINE(COMPLEX, herkx, uplo, trans, n, k, alpha, a, lda, b, ldb, beta, c, ldc)};
  ForEachCase(routines, [&](Call& call) {
    const cublasOperation_t mirror = call.routine->mirror();
    const bool hermitian = mirror == CUBLAS_OP_C;
    const bool has_b = call.routine->Takes("b");
    const Complex alpha = PlaceScalar(call.alpha, /*real=*/hermitian && !has_b);
    const Complex beta = PlaceScalar(call.beta, /*real=*/hermitian);
    const Dense a = Place(call.a, call.lda, Layout::Full(call.n, call.k, 1, call.trans)).dense();
    const Dense b =
        has_b ? Place(call.b, call.ldb, Layout::Full(call.n, call.k, 3, call.trans)).dense() : a;
    const Stored c = Place(call.c, call.ldc, TriangleOf(call, call.n));
    // CUBLAS_OP_T and CUBLAS_OP_C mean the same here.
    const cublasOperation_t trans = call.trans == CUBLAS_OP_N ? CUBLAS_OP_N : mirror;
    Dense sum = a.Op(trans) * b.Op(trans).Op(mirror) * alpha;
    if (call.routine->name.ends_with("2k")) sum = sum + sum.Op(mirror);
    Expect(call, c, WithProperDiagonal(call, sum + c.dense() * beta));
  });
}

INSTANTIATE_TEST_SUITE_P(Forms, BlasTriangles, testing::ValuesIn(AllBlasForms()),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace gpuwire::conformance
