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
  int count;
  int64_t stride;
  Operand operand;
};

class BlasGeneral : public CaseTest {
 protected:
  Batch PlaceBatch(Call& call, Address& address, int& leading, int64_t& stride, Layout layout) {
    const int count = call.routine->Takes("count") ? call.count : 1;
    const NumberType& type = &stride == &call.stride_c ? GetParam().out() : GetParam().in();
    leading = layout.leading = call.form.Aligned(layout.leading);
    stride = call.form.Aligned(layout.Size() + 3);
    Batch batch{layout, count, stride, Place(address, (count - 1) * stride + layout.Size(), type)};
    if (!call.routine->tables()) return batch;
    std::vector<void*> members;
    for (int i = count - 1; i >= 0; --i)
      members.push_back(static_cast<char*>(address.value) + i * stride * type.size());
    PlaceTable(address, members);
    return batch;
  }

  // Each member of `c` must become alpha * op(a) * op(b) + beta * c.
  void ExpectProducts(Call& call, const Batch& a, const Batch& b, const Batch& c) {
    const Complex alpha = PlaceScalar(call.alpha);
    const Complex beta = PlaceScalar(call.beta);
    Elements expected = c.operand.initial;
    // An empty matrix leaves a vector as it is, whatever beta.
    for (int i = 0; i < c.count && call.m > 0 && call.n > 0; ++i) {
      const Dense result =
          a.Member(i).Op(call.trans) * b.Member(i).Op(call.transb) * alpha + c.Member(i) * beta;
      const auto start = expected.begin() + i * c.stride;
      std::ranges::copy(c.layout.Store(result, {start, expected.end()}), start);
    }
    Expect(call, c.operand, expected);
  }
};

using BlasGemv = BlasGeneral;
using BlasGemm = BlasGeneral;
using BlasPairs = BlasGeneral;

#define GPUWIRE_CALL_MIXED(form, routine, ...)                                          \
  ((form).name() == "HSH"   ? GPUWIRE_CALL_WIDTH(form, cublasHSH##routine, __VA_ARGS__) \
   : (form).name() == "HSS" ? GPUWIRE_CALL_WIDTH(form, cublasHSS##routine, __VA_ARGS__) \
   : (form).name() == "TST" ? GPUWIRE_CALL_WIDTH(form, cublasTST##routine, __VA_ARGS__) \
                            : GPUWIRE_CALL_WIDTH(form, cublasTSS##routine, __VA_ARGS__))

TEST_P(BlasGemv, MatricesTimesVectors) {
  const auto routines = {
      GPUWIRE_ROUTINE(FORM, gemv, trans, m, n, alpha, a, lda, x, incx, beta, y, incy),
      GPUWIRE_ROUTINE(FORM, gbmv, trans, m, n, kl, ku, alpha, a, lda, x, incx, beta, y, incy),
      GPUWIRE_ROUTINE(FORM, gemvStridedBatched, trans, m, n, alpha, a, lda, stride_a, x, incx,
                      stride_b, beta, y, incy, stride_c, count),
      GPUWIRE_ROUTINE(FORM, gemvBatched, trans, m, n, alpha, a, lda, x, incx, beta, y, incy, count),
      GPUWIRE_ROUTINE_BY("gemvStridedBatched", "EX", GPUWIRE_CALL_MIXED, gemvStridedBatched, trans,
                         m, n, alpha, a, lda, stride_a, x, incx, stride_b, beta, y, incy, stride_c,
                         count),
      GPUWIRE_ROUTINE_BY("gemvBatched", "EX", GPUWIRE_CALL_MIXED, gemvBatched, trans, m, n, alpha,
                         a, lda, x, incx, beta, y, incy, count)};
  ForEachCase(routines, [&](Call& call) {
    const bool band = call.routine->Takes("kl");
    const bool plain = call.trans == CUBLAS_OP_N || call.trans == CUBLAS_OP_CONJG;
    const Layout a =
        band ? Layout::Band(call.m, call.n, call.kl, call.ku) : Layout::Full(call.m, call.n, 2);
    const Layout x = Layout::Vector(plain ? call.n : call.m, call.incx);
    const Layout y = Layout::Vector(plain ? call.m : call.n, call.incy);
    ExpectProducts(call, PlaceBatch(call, call.a, call.lda, call.stride_a, a),
                   PlaceBatch(call, call.x, call.incx, call.stride_b, x),
                   PlaceBatch(call, call.y, call.incy, call.stride_c, y));
  });
}

TEST_P(BlasGemm, MatricesTimesMatrices) {
  const auto routines = {
      GPUWIRE_ROUTINE(COMPLEX, gemm3m, trans, transb, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc),
      GPUWIRE_ROUTINE(FORM, gemmStridedBatched, trans, transb, m, n, k, alpha, a, lda, stride_a, b,
                      ldb, stride_b, beta, c, ldc, stride_c, count),
      GPUWIRE_ROUTINE(FORM, gemmBatched, trans, transb, m, n, k, alpha, a, lda, b, ldb, beta, c,
                      ldc, count),
      GPUWIRE_FUNCTION("C", "Cgemm3mStridedBatched", cublasCgemm3mStridedBatched, trans, transb, m,
                       n, k, alpha, a, lda, stride_a, b, ldb, stride_b, beta, c, ldc, stride_c,
                       count),
      GPUWIRE_FUNCTION("C", "Cgemm3mBatched", cublasCgemm3mBatched, trans, transb, m, n, k, alpha,
                       a, lda, b, ldb, beta, c, ldc, count),
      GPUWIRE_FUNCTION("HHH", "Hgemm", cublasHgemm, trans, transb, m, n, k, alpha, a, lda, b, ldb,
                       beta, c, ldc),
      GPUWIRE_FUNCTION("HHH", "HgemmStridedBatched", cublasHgemmStridedBatched, trans, transb, m, n,
                       k, alpha, a, lda, stride_a, b, ldb, stride_b, beta, c, ldc, stride_c, count),
      GPUWIRE_FUNCTION("HHH", "HgemmBatched", cublasHgemmBatched, trans, transb, m, n, k, alpha, a,
                       lda, b, ldb, beta, c, ldc, count),
      GPUWIRE_FUNCTION("SSS HSH HSS TST TSS BSS", "SgemmEx", cublasSgemmEx, trans, transb, m, n, k,
                       alpha, a, in, lda, b, in, ldb, beta, c, out, ldc),
      GPUWIRE_FUNCTION("CCC YCC", "CgemmEx", cublasCgemmEx, trans, transb, m, n, k, alpha, a, in,
                       lda, b, in, ldb, beta, c, out, ldc),
      GPUWIRE_FUNCTION("CCC YCC", "Cgemm3mEx", cublasCgemm3mEx, trans, transb, m, n, k, alpha, a,
                       in, lda, b, in, ldb, beta, c, out, ldc),
      GPUWIRE_FUNCTION("EX", "GemmEx", cublasGemmEx, trans, transb, m, n, k, alpha, a, in, lda, b,
                       in, ldb, beta, c, out, ldc, compute, algo),
      GPUWIRE_FUNCTION("EX", "GemmBatchedEx", cublasGemmBatchedEx, trans, transb, m, n, k, alpha, a,
                       in, lda, b, in, ldb, beta, c, out, ldc, count, compute, algo),
      GPUWIRE_FUNCTION("EX", "GemmStridedBatchedEx", cublasGemmStridedBatchedEx, trans, transb, m,
                       n, k, alpha, a, in, lda, stride_a, b, in, ldb, stride_b, beta, c, out, ldc,
                       stride_c, count, compute, algo)};
  ForEachCase(routines, [&](Call& call) {
    const Layout a = Layout::Full(call.m, call.k, 1, call.trans);
    const Layout b = Layout::Full(call.k, call.n, 2, call.transb);
    const Layout c = Layout::Full(call.m, call.n, 3);
    ExpectProducts(call, PlaceBatch(call, call.a, call.lda, call.stride_a, a),
                   PlaceBatch(call, call.b, call.ldb, call.stride_b, b),
                   PlaceBatch(call, call.c, call.ldc, call.stride_c, c));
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

TEST_P(BlasPairs, PairsOfVectors) {
  const auto routines = {
      GPUWIRE_ROUTINE(FORM, copy, n, x, incx, y, incy),
      GPUWIRE_ROUTINE(FORM, swap, n, x, incx, y, incy),
      GPUWIRE_ROUTINE(FORM, rot, n, x, incx, y, incy, alpha, beta),
      GPUWIRE_ROUTINE_BY("srot", "COMPLEX", GPUWIRE_CALL_REAL_SINE, , n, x, incx, y, incy, alpha,
                         beta),
      GPUWIRE_FUNCTION("EX", "copy", cublasCopyEx, n, x, in, incx, y, in, incy),
      GPUWIRE_FUNCTION("EX", "swap", cublasSwapEx, n, x, in, incx, y, in, incy),
      GPUWIRE_FUNCTION("EX", "rot", cublasRotEx, n, x, in, incx, y, in, incy, alpha, beta, in,
                       exec),
      GPUWIRE_FUNCTION("CCC ZZZ", "srot", cublasRotEx, n, x, in, incx, y, in, incy, alpha, beta,
                       form.doubles() ? CUDA_R_64F : CUDA_R_32F, exec)};
  ForEachCase(routines, [&](Call& call) {
    const Stored x = Place(call.x, call.incx, Layout::Vector(call.n, call.incx));
    const Stored y = Place(call.y, call.incy, Layout::Vector(call.n, call.incy));
    Dense new_x = call.routine->name == "swap" ? y.dense() : x.dense();
    Dense new_y = x.dense();
    if (call.routine->Takes("alpha")) {
      const Complex cosine = PlaceScalar(call.alpha, /*real=*/true, GetParam().in());
      const Complex sine =
          PlaceScalar(call.beta, /*real=*/call.routine->name == "srot", GetParam().in());
      new_x = x.dense() * cosine + y.dense() * sine;
      new_y = y.dense() * cosine + x.dense() * -std::conj(sine);
    }
    Expect(call, y, new_y);
    EXPECT_TRUE(Holds(x.operand, x.layout.Store(new_x, x.operand.initial))) << call.routine->name;
  });
}

INSTANTIATE_TEST_SUITE_P(Forms, BlasGeneral, testing::ValuesIn(AllBlasForms()),
                         testing::PrintToStringParamName());
INSTANTIATE_TEST_SUITE_P(Forms, BlasGemv, testing::ValuesIn(BlasForms("S D C Z HSH HSS TST TSS")),
                         testing::PrintToStringParamName());
INSTANTIATE_TEST_SUITE_P(
    Forms, BlasGemm,
    testing::ValuesIn(BlasForms("S D C Z SSS DDD CCC ZZZ HHH HSH HSS TST TSS BSS BII YCC")),
    testing::PrintToStringParamName());
INSTANTIATE_TEST_SUITE_P(Forms, BlasPairs, testing::ValuesIn(VectorForms()),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace gpuwire::conformance
