// cuBLAS's routines on general and band matrices, on batches, and on pairs of vectors.

#include <algorithm>

#include "tests/conformance/blas_cases.h"

namespace gpuwire::conformance {
namespace {

// The members of a batch, with a gap between them.
struct Batch {
  [[nodiscard]] Dense Member(int i) const {
    return layout.Load({operand.initial.begin() + i * stride, operand.initial.end()});
  }

  Layout layout;
  int64_t stride;
  Operand operand;
};

class BlasGeneral : public CaseTest {
 protected:
  Batch PlaceBatch(Address& address, int& leading, int64_t& stride, const Layout& layout,
                   int count) {
    leading = layout.leading;
    stride = layout.Size() + 3;
    return {layout, stride, Place(address, (count - 1) * stride + layout.Size())};
  }

  // Each member of `c` must become alpha * op(a) * op(b) + beta * c.
  void ExpectProducts(Call& call, int count, const Batch& a, const Batch& b, const Batch& c) {
    const Complex alpha = PlaceScalar(call.alpha);
    const Complex beta = PlaceScalar(call.beta);
    Elements expected = c.operand.initial;
    // An empty matrix leaves a vector as it is, whatever beta.
    for (int i = 0; i < count && call.m > 0 && call.n > 0; ++i) {
      const Dense result =
          a.Member(i).Op(call.trans) * b.Member(i).Op(call.transb) * alpha + c.Member(i) * beta;
      const auto start = expected.begin() + i * c.stride;
      std::ranges::copy(c.layout.Store(result, {start, expected.end()}), start);
    }
    Expect(call, c.operand, expected);
  }
};

TEST_P(BlasGeneral, MatricesTimesVectors) {
  const auto routines = {
      GPUWIRE_ROUTINE(FORM, gemv, trans, m, n, alpha, a, lda, x, incx, beta, y, incy),
      GPUWIRE_ROUTINE(FORM, gbmv, trans, m, n, kl, ku, alpha, a, lda, x, incx, beta, y, incy),
      GPUWIRE_ROUTINE(FORM, gemvStridedBatched, trans, m, n, alpha, a, lda, stride_a, x, incx,
                      stride_b, beta, y, incy, stride_c, count)};
  ForEachCase(routines, [&](Call& call) {
    const bool band = call.routine->Takes("kl");
    const bool plain = call.trans == CUBLAS_OP_N || call.trans == CUBLAS_OP_CONJG;
    const int count = call.routine->Takes("count") ? call.count : 1;
    const Layout a =
        band ? Layout::Band(call.m, call.n, call.kl, call.ku) : Layout::Full(call.m, call.n, 2);
    const Layout x = Layout::Vector(plain ? call.n : call.m, call.incx);
    const Layout y = Layout::Vector(plain ? call.m : call.n, call.incy);
    ExpectProducts(call, count, PlaceBatch(call.a, call.lda, call.stride_a, a, count),
                   PlaceBatch(call.x, call.incx, call.stride_b, x, count),
                   PlaceBatch(call.y, call.incy, call.stride_c, y, count));
  });
}

TEST_P(BlasGeneral, MatricesTimesMatrices) {
  const auto routines = {
      GPUWIRE_ROUTINE(COMPLEX, gemm3m, trans, transb, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc),
      GPUWIRE_ROUTINE(FORM, gemmStridedBatched, trans, transb, m, n, k, alpha, a, lda, stride_a, b,
                      ldb, stride_b, beta, c, ldc, stride_c, count),
      GPUWIRE_ROUTINE_BY("gemm3mStridedBatched", "C", GPUWIRE_CALL_WIDTH,
                         cublasCgemm3mStridedBatched, trans, transb, m, n, k, alpha, a, lda,
                         stride_a, b, ldb, stride_b, beta, c, ldc, stride_c, count)};
  ForEachCase(routines, [&](Call& call) {
    const int count = call.routine->Takes("count") ? call.count : 1;
    const Layout a = Layout::Full(call.m, call.k, 1, call.trans);
    const Layout b = Layout::Full(call.k, call.n, 2, call.transb);
    const Layout c = Layout::Full(call.m, call.n, 3);
    ExpectProducts(call, count, PlaceBatch(call.a, call.lda, call.stride_a, a, count),
                   PlaceBatch(call.b, call.ldb, call.stride_b, b, count),
                   PlaceBatch(call.c, call.ldc, call.stride_c, c, count));
  });
}

TEST_P(BlasGeneral, OuterProducts) {
  const auto routines = {GPUWIRE_ROUTINE(REAL, ger, m, n, alpha, x, incx, y, incy, a, lda),
                         GPUWIRE_ROUTINE(COMPLEX, geru, m, n, alpha, x, incx, y, incy, a, lda),
                         GPUWIRE_ROUTINE(COMPLEX, gerc, m, n, alpha, x, incx, y, incy, a, lda)};
  ForEachCase(routines, [&](Call& call) {
    const Complex alpha = PlaceScalar(call.alpha);
    const Dense x = Place(call.x, call.incx, Layout::Vector(call.m, call.incx)).dense();
    const Dense y = Place(call.y, call.incy, Layout::Vector(call.n, call.incy)).dense();
    const Stored a = Place(call.a, call.lda, Layout::Full(call.m, call.n, 2));
    const Dense row = y.Op(call.routine->name == "gerc" ? CUBLAS_OP_C : CUBLAS_OP_T);
    Expect(call, a, a.dense() + x * row * alpha);
  });
}

TEST_P(BlasGeneral, SumsOfMatrices) {
  const auto routines = {
      GPUWIRE_ROUTINE(FORM, geam, trans, transb, m, n, alpha, a, lda, beta, b, ldb, c, ldc)};
  ForEachCase(routines, [&](Call& call) {
    const Complex alpha = PlaceScalar(call.alpha);
    const Complex beta = PlaceScalar(call.beta);
    const Stored a = Place(call.a, call.lda, Layout::Full(call.m, call.n, 1, call.trans));
    const Stored b = Place(call.b, call.ldb, Layout::Full(call.m, call.n, 2, call.transb));
    const Stored c = Place(call.c, call.ldc, Layout::Full(call.m, call.n, 3));
    const Dense sum = a.dense().Op(call.trans) * alpha + b.dense().Op(call.transb) * beta;
    Expect(call, c, sum);
    if (call.m < 2 || call.n < 2) return;
    Call in_place = call;
    in_place.c = call.a;
    in_place.ldc = call.lda;
    if (call.trans == CUBLAS_OP_N) return Expect(in_place, a, sum);
    EXPECT_STATUS(in_place.Run(), CUBLAS_STATUS_INVALID_VALUE);
  });
}

TEST_P(BlasGeneral, DiagonalMatricesTimesMatrices) {
  ForEachCase({GPUWIRE_ROUTINE(FORM, dgmm, side, m, n, a, lda, x, incx, c, ldc)}, [&](Call& call) {
    const bool left = call.side == CUBLAS_SIDE_LEFT;
    const Dense a = Place(call.a, call.lda, Layout::Full(call.m, call.n, 1)).dense();
    const Dense x =
        Place(call.x, call.incx, Layout::Vector(left ? call.m : call.n, call.incx)).dense();
    const Stored c = Place(call.c, call.ldc, Layout::Full(call.m, call.n, 2));
    Expect(call, c, left ? x.AsDiagonal() * a : a * x.AsDiagonal());
  });
}

// The two names differ in more than their type.
#define GPUWIRE_CALL_REAL_SINE(form, unused, ...) \
  GPUWIRE_CALL_EITHER(form, cublasCsrot, cublasZdrot, __VA_ARGS__)

TEST_P(BlasGeneral, PairsOfVectors) {
  const auto routines = {GPUWIRE_ROUTINE(FORM, copy, n, x, incx, y, incy),
                         GPUWIRE_ROUTINE(FORM, swap, n, x, incx, y, incy),
                         GPUWIRE_ROUTINE(FORM, rot, n, x, incx, y, incy, alpha, beta),
                         GPUWIRE_ROUTINE_BY("srot", "COMPLEX", GPUWIRE_CALL_REAL_SINE, , n, x, incx,
                                            y, incy, alpha, beta)};
  ForEachCase(routines, [&](Call& call) {
    const Stored x = Place(call.x, call.incx, Layout::Vector(call.n, call.incx));
    const Stored y = Place(call.y, call.incy, Layout::Vector(call.n, call.incy));
    Dense new_x = call.routine->name == "swap" ? y.dense() : x.dense();
    Dense new_y = x.dense();
    if (call.routine->Takes("alpha")) {
      const Complex cosine = PlaceScalar(call.alpha, /*real=*/true);
      const Complex sine = PlaceScalar(call.beta, /*real=*/call.routine->name == "srot");
      new_x = x.dense() * cosine + y.dense() * sine;
      new_y = y.dense() * cosine + x.dense() * -std::conj(sine);
    }
    Expect(call, y, new_y);
    EXPECT_TRUE(Holds(x.operand, x.layout.Store(new_x, x.operand.initial))) << call.routine->name;
  });
}

INSTANTIATE_TEST_SUITE_P(Forms, BlasGeneral, testing::ValuesIn(AllBlasForms()),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace gpuwire::conformance
