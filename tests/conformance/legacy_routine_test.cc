// Each routine of cublas.h must give the status and the bits of its `_v2` form, which the other
// tests hold to independent references.

#include <cublas.h>

#include <array>
#include <cctype>
#include <cstring>
#include <ostream>
#include <string>
#include <string_view>

#include "tests/conformance/support.h"

namespace gpuwire::conformance {
namespace {

// NOLINTBEGIN(google-explicit-constructor): one list of arguments serves both forms of a routine.
struct Letter {
  operator char() const { return letter; }
  operator cublasOperation_t() const { return Unknown<cublasOperation_t>(value); }
  operator cublasFillMode_t() const { return Unknown<cublasFillMode_t>(value); }
  operator cublasSideMode_t() const { return Unknown<cublasSideMode_t>(value); }
  operator cublasDiagType_t() const { return Unknown<cublasDiagType_t>(value); }

  char letter;
  int value;
};

struct Scalar {
  operator float() const { return narrow.x; }
  operator double() const { return wide.x; }
  operator cuComplex() const { return narrow; }
  operator cuDoubleComplex() const { return wide; }
  operator const float*() const { return &narrow.x; }
  operator const double*() const { return &wide.x; }
  operator const cuComplex*() const { return &narrow; }
  operator const cuDoubleComplex*() const { return &wide; }

  cuComplex narrow;
  cuDoubleComplex wide;
};
// NOLINTEND(google-explicit-constructor)

struct Call {
  Letter side{'L', CUBLAS_SIDE_LEFT}, uplo{'U', CUBLAS_FILL_MODE_UPPER};
  Letter trans{'N', CUBLAS_OP_N}, transb{'N', CUBLAS_OP_N}, diag{'N', CUBLAS_DIAG_NON_UNIT};
  int m = 5, n = 7, k = 3, kl = 1, ku = 2, lda = 9, ldb = 10, ldc = 11, incx = 2, incy = 3;
  Scalar alpha{{0.75F, -0.5F}, {0.75, -0.5}}, beta{{-1.25F, 0.25F}, {-1.25, 0.25}};
  Address a, b, c, result;
};

struct Routine {
  [[nodiscard]] bool Takes(const std::string& argument) const {
    return arguments.find(" " + argument + ",") != std::string_view::npos;
  }

  std::string_view name;
  std::string_view arguments;
  void (*legacy)(const Call&);
  cublasStatus_t (*modern)(cublasHandle_t, const Call&);
};

void PrintTo(const Routine& routine, std::ostream* out) { *out << routine.name; }

template <typename T>
void Store(Address result, T value) {
  std::memcpy(result.value, &value, sizeof(value));
}

#define UNPACK                                                                                     \
  const auto& [side, uplo, trans, transb, diag, m, n, k, kl, ku, lda, ldb, ldc, incx, incy, alpha, \
               beta, a, b, c, result] = call

#define PAIR(name, arguments, legacy, modern)         \
  Routine {                                           \
    #name, " " arguments ",",                         \
        [](const Call& call) {                        \
          UNPACK;                                     \
          legacy;                                     \
        },                                            \
        [](cublasHandle_t handle, const Call& call) { \
          UNPACK;                                     \
          return modern;                              \
        }                                             \
  }

#define PLAIN(name, ...) \
  PAIR(name, #__VA_ARGS__, cublas##name(__VA_ARGS__), cublas##name##_v2(handle, __VA_ARGS__))
#define RESULT(name, ...)                                            \
  PAIR(name, #__VA_ARGS__, Store(result, cublas##name(__VA_ARGS__)), \
       cublas##name##_v2(handle, __VA_ARGS__, result))
#define IN_PLACE(name, ...)                           \
  PAIR(name, #__VA_ARGS__, cublas##name(__VA_ARGS__), \
       cublas##name##_v2(handle, __VA_ARGS__, b, ldb))

#define FOUR(kind, s, d, c, z, ...) \
  kind(s, __VA_ARGS__), kind(d, __VA_ARGS__), kind(c, __VA_ARGS__), kind(z, __VA_ARGS__)
#define ALL(kind, name, ...) FOUR(kind, S##name, D##name, C##name, Z##name, __VA_ARGS__)
#define MIRRORED(name, ...) FOUR(PLAIN, Ss##name, Ds##name, Ch##name, Zh##name, __VA_ARGS__)
#define TWO(kind, first, second, ...) kind(first, __VA_ARGS__), kind(second, __VA_ARGS__)

// A matrix comes as `a`, and the vectors x and y as `b` and `c`.
const Routine kRoutines[] = {
    FOUR(RESULT, Snrm2, Dnrm2, Scnrm2, Dznrm2, n, b, incx),
    FOUR(RESULT, Sasum, Dasum, Scasum, Dzasum, n, b, incx),
    FOUR(RESULT, Isamax, Idamax, Icamax, Izamax, n, b, incx),
    FOUR(RESULT, Isamin, Idamin, Icamin, Izamin, n, b, incx),
    FOUR(RESULT, Sdot, Ddot, Cdotu, Zdotu, n, b, incx, c, incy),
    TWO(RESULT, Cdotc, Zdotc, n, b, incx, c, incy),
    ALL(PLAIN, scal, n, alpha, b, incx),
    TWO(PLAIN, Csscal, Zdscal, n, alpha, b, incx),
    ALL(PLAIN, axpy, n, alpha, b, incx, c, incy),
    ALL(PLAIN, copy, n, b, incx, c, incy),
    ALL(PLAIN, swap, n, b, incx, c, incy),
    ALL(PLAIN, rot, n, b, incx, c, incy, alpha, beta),
    TWO(PLAIN, Csrot, Zdrot, n, b, incx, c, incy, alpha, beta),
    ALL(PLAIN, gemv, trans, m, n, alpha, a, lda, b, incx, beta, c, incy),
    ALL(PLAIN, gbmv, trans, m, n, kl, ku, alpha, a, lda, b, incx, beta, c, incy),
    ALL(PLAIN, trmv, uplo, trans, diag, n, a, lda, b, incx),
    ALL(PLAIN, trsv, uplo, trans, diag, n, a, lda, b, incx),
    ALL(PLAIN, tbmv, uplo, trans, diag, n, k, a, lda, b, incx),
    ALL(PLAIN, tbsv, uplo, trans, diag, n, k, a, lda, b, incx),
    ALL(PLAIN, tpmv, uplo, trans, diag, n, a, b, incx),
    ALL(PLAIN, tpsv, uplo, trans, diag, n, a, b, incx),
    FOUR(PLAIN, Ssymv, Dsymv, Chemv, Zhemv, uplo, n, alpha, a, lda, b, incx, beta, c, incy),
    MIRRORED(bmv, uplo, n, k, alpha, a, lda, b, incx, beta, c, incy),
    MIRRORED(pmv, uplo, n, alpha, a, b, incx, beta, c, incy),
    FOUR(PLAIN, Sger, Dger, Cgeru, Zgeru, m, n, alpha, b, incx, c, incy, a, lda),
    TWO(PLAIN, Cgerc, Zgerc, m, n, alpha, b, incx, c, incy, a, lda),
    FOUR(PLAIN, Ssyr, Dsyr, Cher, Zher, uplo, n, alpha, b, incx, a, lda),
    FOUR(PLAIN, Ssyr2, Dsyr2, Cher2, Zher2, uplo, n, alpha, b, incx, c, incy, a, lda),
    MIRRORED(pr, uplo, n, alpha, b, incx, a),
    MIRRORED(pr2, uplo, n, alpha, b, incx, c, incy, a),
    ALL(PLAIN, gemm, trans, transb, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc),
    ALL(PLAIN, syrk, uplo, trans, n, k, alpha, a, lda, beta, c, ldc),
    TWO(PLAIN, Cherk, Zherk, uplo, trans, n, k, alpha, a, lda, beta, c, ldc),
    ALL(PLAIN, syr2k, uplo, trans, n, k, alpha, a, lda, b, ldb, beta, c, ldc),
    TWO(PLAIN, Cher2k, Zher2k, uplo, trans, n, k, alpha, a, lda, b, ldb, beta, c, ldc),
    ALL(PLAIN, symm, side, uplo, m, n, alpha, a, lda, b, ldb, beta, c, ldc),
    TWO(PLAIN, Chemm, Zhemm, side, uplo, m, n, alpha, a, lda, b, ldb, beta, c, ldc),
    ALL(PLAIN, trsm, side, uplo, trans, diag, m, n, alpha, a, lda, b, ldb),
    ALL(IN_PLACE, trmm, side, uplo, trans, diag, m, n, alpha, a, lda, b, ldb),
};

struct Mode {
  std::string name;
  Letter Call::* member;
  std::vector<Letter> others;
};

const std::vector<Letter> kTransposes = {{'n', CUBLAS_OP_N},
                                         {'T', CUBLAS_OP_T},
                                         {'t', CUBLAS_OP_T},
                                         {'C', CUBLAS_OP_C},
                                         {'c', CUBLAS_OP_C}};
const Mode kModes[] = {
    {"side", &Call::side, {{'l', CUBLAS_SIDE_LEFT}, {'R', CUBLAS_SIDE_RIGHT}}},
    {"uplo", &Call::uplo, {{'u', CUBLAS_FILL_MODE_UPPER}, {'L', CUBLAS_FILL_MODE_LOWER}}},
    {"diag", &Call::diag, {{'n', CUBLAS_DIAG_NON_UNIT}, {'U', CUBLAS_DIAG_UNIT}}},
    {"trans", &Call::trans, kTransposes},
    {"transb", &Call::transb, kTransposes}};

class LegacyRoutineTest : public DeviceTest, public testing::WithParamInterface<Routine> {
 protected:
  static constexpr size_t kOperand = 256;  // Numbers, two to a complex element.

  struct Outcome {
    cublasStatus_t status;
    bool had_effect;
  };

  void Open() override { EXPECT_OK(cublasCreate_v2(&handle_)); }
  void Close() override { EXPECT_OK(cublasDestroy_v2(handle_)); }

  // Runs the two forms on two copies of the same random operands.
  Outcome Compare(Call call) {
    const Routine& routine = GetParam();
    const char type = std::toupper(routine.name[routine.name[0] == 'I' ? 1 : 0]);
    const bool doubles = type == 'D' || type == 'Z';
    const Values before = Random(3 * kOperand);
    Values twice = before;
    twice.insert(twice.end(), before.begin(), before.end());
    const DeviceArray memory(doubles, twice);
    std::array<std::array<uint64_t, 2>, 2> results = {};
    const auto place = [&](size_t copy) {
      const size_t bytes = kOperand * (doubles ? sizeof(double) : sizeof(float));
      call.a = memory.data(3 * copy * bytes);
      call.b = memory.data((3 * copy + 1) * bytes);
      call.c = memory.data((3 * copy + 2) * bytes);
      call.result = {results[copy].data()};
      return call;
    };
    routine.legacy(place(0));
    const cublasStatus_t status = cublasGetError();
    EXPECT_STATUS(routine.modern(handle_, place(1)), status);
    const Values after = memory.Read();
    const Values legacy(after.begin(), after.begin() + before.size());
    EXPECT_TRUE(Near(legacy, Values(after.begin() + before.size(), after.end()), 0));
    EXPECT_TRUE(results[0] == results[1]);
    return {status, legacy != before || results[0][0] != 0};
  }

  Outcome CompareWith(int Call::* member, int value) {
    Call call;
    call.*member = value;
    return Compare(call);
  }

  // Most of level 1, and gemv, let bad arguments pass.
  void ExpectRefusal(const Outcome& outcome) {
    if (!GetParam().Takes("a") || GetParam().name.ends_with("gemv")) return;
    EXPECT_STATUS(outcome.status, CUBLAS_STATUS_INVALID_VALUE);
    EXPECT_FALSE(outcome.had_effect);
  }

 private:
  cublasHandle_t handle_ = nullptr;
};

TEST_P(LegacyRoutineTest, MatchesItsV2Form) {
  const Routine& routine = GetParam();
  const Outcome good = Compare({});
  EXPECT_OK(good.status);
  EXPECT_TRUE(good.had_effect);

  ExpectRefusal(CompareWith(&Call::n, -1));
  if (routine.Takes("lda")) ExpectRefusal(CompareWith(&Call::lda, 1));
  if (routine.Takes("a") && routine.Takes("incx")) ExpectRefusal(CompareWith(&Call::incx, 0));
  for (const Mode& mode : kModes) {
    if (!routine.Takes(mode.name)) continue;
    Call call;
    call.*mode.member = {'X', 99};
    ExpectRefusal(Compare(call));
    for (const Letter letter : mode.others) {
      SCOPED_TRACE(mode.name + " = " + letter.letter);
      call.*mode.member = letter;
      Compare(call);
    }
  }

  const Outcome empty = CompareWith(&Call::n, 0);
  EXPECT_OK(empty.status);
  EXPECT_FALSE(empty.had_effect);
  if (routine.Takes("k")) EXPECT_OK(CompareWith(&Call::k, 0).status);
  if (routine.Takes("incx")) EXPECT_OK(CompareWith(&Call::incx, -3).status);
  if (routine.Takes("incy")) EXPECT_OK(CompareWith(&Call::incy, -2).status);
}

INSTANTIATE_TEST_SUITE_P(Each, LegacyRoutineTest, testing::ValuesIn(kRoutines),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace gpuwire::conformance
