// cuBLAS's factorisations and solvers on batches, and its packing of triangles.

#include <algorithm>
#include <utility>

#include "tests/conformance/blas_cases.h"

// These routines have no _64 forms.
#define GPUWIRE_CALL(routine, ...)                          \
  (GetParam().type == 'S'   ? cublasS##routine(__VA_ARGS__) \
   : GetParam().type == 'D' ? cublasD##routine(__VA_ARGS__) \
   : GetParam().type == 'C' ? cublasC##routine(__VA_ARGS__) \
                            : cublasZ##routine(__VA_ARGS__))

namespace gpuwire::conformance {
namespace {

constexpr int kCount = 3;

// Each member has an allocation of its own, and a padded leading dimension.
struct Table {
  std::vector<Stored> members;
  Address address;
  int leading;
};

Dense Identity(int n) {
  return {n, n, [](int i, int j) { return i == j ? 1 : 0; }};
}

Dense Upper(const Dense& a, int rows, int columns) {
  return {rows, columns, [&](int i, int j) { return i <= j ? a(i, j) : 0; }};
}

class BlasSolvers : public RoutineTest {
 protected:
  Table MakeTable(int rows, int columns, int padding,
                  const std::function<Complex(int member, int, int)>& element) {
    const Layout layout = Layout::Full(rows, columns, padding);
    Table table{{}, {}, layout.leading};
    std::vector<void*> addresses;
    for (int member = 0; member < kCount; ++member) {
      const Dense matrix(rows, columns, [&](int i, int j) { return element(member, i, j); });
      table.members.push_back({layout, Make(layout.Store(matrix, RandomElements(layout.Size())))});
      addresses.push_back(table.members.back().operand.data());
    }
    table.address = MakeTableOf(addresses);
    return table;
  }

  Table RandomTable(int rows, int columns, int padding) {
    return MakeTable(rows, columns, padding, [](int, int, int) { return RandomScalar(); });
  }

  // Far from singular. With `shifted`, each member has its large elements on another diagonal.
  Table RegularTable(int rows, int columns, bool shifted) {
    return MakeTable(rows, columns, 2, [&](int member, int i, int j) {
      return RandomScalar() / (1.0 * rows) + (i == (j + (shifted ? member : 0)) % rows ? 3.0 : 0.0);
    });
  }

  // Member 1 has only zeros in its second column.
  Table SingularTable() {
    return MakeTable(3, 3, 1, [](int member, int i, int j) {
      return member == 1 && j == 1 ? 0 : RandomScalar() / 4.0 + (i == j ? 3.0 : 0.0);
    });
  }

  Operand MakeInts(int count) {
    return Make(Elements(std::max(count, 1), 77), NumberType::Of('I'));
  }

  // What a member holds now. Its gaps must be as they were.
  static Dense Result(const Table& table, int member) {
    const auto& [layout, operand] = table.members[member];
    const Elements now = operand.Read();
    EXPECT_TRUE(layout.Store(layout.Load(operand.initial), now) == operand.initial)
        << "a gap has changed";
    return layout.Load(now);
  }

  static testing::AssertionResult Same(const Dense& actual, const Dense& expected) {
    return Near(Flatten(actual.elements()), Flatten(expected.elements()),
                GetParam().out().tolerance);
  }

  // P * A must be L * U.
  static void ExpectFactors(const Table& a, int member, int n, const Elements& pivots) {
    const Dense factors = Result(a, member);
    const Dense lower(n, n, [&](int i, int j) { return i > j ? factors(i, j) : 0; });
    std::vector<int> rows(n);
    for (int i = 0; i < n; ++i) rows[i] = i;
    for (int i = 0; i < n && !pivots.empty(); ++i) {
      std::swap(rows[i], rows.at(static_cast<int>(pivots[member * n + i].real()) - 1));
    }
    const Dense original = a.members[member].dense();
    EXPECT_TRUE(Same((lower + Identity(n)) * Upper(factors, n, n),
                     {n, n, [&](int i, int j) { return original(rows[i], j); }}));
  }

  static void ExpectInverses(const Table& a, const Table& c, int n, const Operand& info) {
    EXPECT_TRUE(Holds(info, Elements(kCount)));
    for (int i = 0; i < kCount; ++i)
      EXPECT_TRUE(Same(a.members[i].dense() * Result(c, i), Identity(n)));
  }
};

TEST_P(BlasSolvers, LuFactorsInvertAndSolve) {
  for (const bool pivoting : {true, false}) {
    for (const int n : {1, 5, 35}) {
      SCOPED_TRACE(testing::Message() << n << (pivoting ? " with pivots" : ""));
      const Table a = RegularTable(n, n, pivoting);
      const Operand pivots = MakeInts(n * kCount);
      const Address p = pivoting ? pivots.data() : Address{};
      Operand info = MakeInts(kCount);
      EXPECT_OK(
          GPUWIRE_CALL(getrfBatched, handle(), n, a.address, a.leading, p, info.data(), kCount));
      EXPECT_TRUE(Holds(info, Elements(kCount)));
      for (int i = 0; i < kCount; ++i)
        ExpectFactors(a, i, n, pivoting ? pivots.Read() : Elements());

      const Table c = RandomTable(n, n, 3);
      info = MakeInts(kCount);
      EXPECT_OK(GPUWIRE_CALL(getriBatched, handle(), n, a.address, a.leading, p, c.address,
                             c.leading, info.data(), kCount));
      ExpectInverses(a, c, n, info);

      for (const auto trans : {CUBLAS_OP_N, CUBLAS_OP_T, CUBLAS_OP_C}) {
        // `info` is on the host in both modes.
        SetPointerMode(trans == CUBLAS_OP_T ? CUBLAS_POINTER_MODE_DEVICE
                                            : CUBLAS_POINTER_MODE_HOST);
        const Table b = RandomTable(n, 4, 1);
        int verdict = 77;
        EXPECT_OK(GPUWIRE_CALL(getrsBatched, handle(), trans, n, 4, a.address, a.leading, p,
                               b.address, b.leading, &verdict, kCount));
        EXPECT_EQ(verdict, 0);
        for (int i = 0; i < kCount; ++i) {
          EXPECT_TRUE(Same(a.members[i].dense().Op(trans) * Result(b, i), b.members[i].dense()));
        }
      }
    }
  }
}

TEST_P(BlasSolvers, PivotIsTheFirstWithTheLargestModulus) {
  const Elements column = {{3, 3}, -5, 5};
  const Table a =
      MakeTable(3, 3, 0, [&](int, int i, int j) { return j == 0 ? column[i] : RandomScalar(); });
  const Operand pivots = MakeInts(3);
  EXPECT_OK(
      GPUWIRE_CALL(getrfBatched, handle(), 3, a.address, 3, pivots.data(), MakeInts(1).data(), 1));
  EXPECT_EQ(pivots.Read()[0].real(), 2);
}

TEST_P(BlasSolvers, MatinvLeavesItsInput) {
  for (const int n : {1, 6, 32}) {
    const Table a = RegularTable(n, n, /*shifted=*/true);
    const Table c = RandomTable(n, n, 3);
    const Operand info = MakeInts(kCount);
    EXPECT_OK(GPUWIRE_CALL(matinvBatched, handle(), n, a.address, a.leading, c.address, c.leading,
                           info.data(), kCount));
    ExpectInverses(a, c, n, info);
    EXPECT_TRUE(Same(Result(a, 1), a.members[1].dense()));
  }
}

TEST_P(BlasSolvers, QrFactorsMultiplyToTheMatrix) {
  for (const auto& [m, n] : {std::pair{1, 1}, {9, 4}, {4, 7}, {35, 18}}) {
    const int reflectors = std::min(m, n);
    const Table a = RandomTable(m, n, 2);
    const Table tau = RandomTable(reflectors, 1, 0);
    int verdict = 77;
    EXPECT_OK(GPUWIRE_CALL(geqrfBatched, handle(), m, n, a.address, a.leading, tau.address,
                           &verdict, kCount));
    EXPECT_EQ(verdict, 0);
    for (int member = 0; member < kCount; ++member) {
      const Dense factors = Result(a, member);
      const Dense taus = Result(tau, member);
      Dense product = Upper(factors, m, n);
      for (int k = reflectors - 1; k >= 0; --k) {
        const Dense v(m, 1, [&](int i, int) { return i > k ? factors(i, k) : i == k ? 1 : 0; });
        product = product + v * (v.Op(CUBLAS_OP_C) * product) * -taus(k, 0);
      }
      EXPECT_TRUE(Same(product, a.members[member].dense())) << m << " by " << n;
    }
  }
}

TEST_P(BlasSolvers, GelsMeetsTheNormalEquations) {
  for (const auto& [m, n] : {std::pair{1, 1}, {5, 5}, {35, 6}}) {
    const Table a = RegularTable(m, n, /*shifted=*/true);
    const Table c = RandomTable(m, 2, 1);
    const Operand info = MakeInts(kCount);
    int verdict = 77;
    EXPECT_OK(GPUWIRE_CALL(gelsBatched, handle(), CUBLAS_OP_N, m, n, 2, a.address, a.leading,
                           c.address, c.leading, &verdict, m == 5 ? Address{} : info.data(),
                           kCount));
    EXPECT_EQ(verdict, 0);
    EXPECT_TRUE(Holds(info, Elements(kCount, m == 5 ? 77 : 0)));
    for (int i = 0; i < kCount; ++i) {
      const Dense matrix = a.members[i].dense();
      const Dense rows = Result(c, i);
      const Dense x(n, 2, [&](int row, int column) { return rows(row, column); });
      EXPECT_TRUE(
          Same(matrix.Op(CUBLAS_OP_C) * matrix * x, matrix.Op(CUBLAS_OP_C) * c.members[i].dense()))
          << m;
    }
  }
}

TEST_P(BlasSolvers, InfoGivesTheZeroOfASingularMember) {
  const Table c = RandomTable(3, 3, 1);
  const auto expect_zero = [&](const std::function<cublasStatus_t(Address info)>& call) {
    const Operand info = MakeInts(kCount);
    EXPECT_OK(call(info.data()));
    EXPECT_TRUE(Holds(info, {0, 2, 0}));
  };
  const Address pivots = MakeInts(3 * kCount).data();
  for (const Address p : {pivots, Address{}}) {
    const Address a = SingularTable().address;
    expect_zero([&](Address info) {
      return GPUWIRE_CALL(getrfBatched, handle(), 3, a, 4, p, info, kCount);
    });
    expect_zero([&](Address info) {
      return GPUWIRE_CALL(getriBatched, handle(), 3, a, 4, p, c.address, 4, info, kCount);
    });
  }
  const Address a = SingularTable().address;
  int verdict = 77;
  expect_zero([&](Address info) {
    return GPUWIRE_CALL(matinvBatched, handle(), 3, a, 4, c.address, 4, info, kCount);
  });
  expect_zero([&](Address info) {
    return GPUWIRE_CALL(gelsBatched, handle(), CUBLAS_OP_N, 3, 3, 1, a, 4, c.address, 4, &verdict,
                        info, kCount);
  });
  EXPECT_EQ(verdict, 0);
}

// The sizes of any of these routines, and what a call with them gives.
struct Sizes {
  int trans, m, n, nrhs, lda, ldc, count;
  int status = CUBLAS_STATUS_INVALID_VALUE;
  int info = 77;  // On the host.
};

TEST_P(BlasSolvers, RefuseBadArgumentsAndAcceptEmptyOnes) {
  const Address a = RegularTable(4, 4, /*shifted=*/false).address;
  const Address c = RandomTable(4, 4, 2).address;
  const Address zeros = MakeInts(kCount).data();
  cublasHandle_t blas = handle();
  int info = 0;
  const auto expect = [&](const std::function<cublasStatus_t(Sizes)>& call,
                          const std::vector<Sizes>& cases) {
    const Sizes good{0, 4, 4, 4, 6, 6, kCount};
    for (const Sizes& sizes : cases) {
      SCOPED_TRACE(&sizes - cases.data());
      EXPECT_AFTER_GOOD(call(good), (info = 77, call(sizes)), sizes.status);
      EXPECT_EQ(info, sizes.info);
    }
  };
  const auto op = [](Sizes s) { return Unknown<cublasOperation_t>(s.trans); };
  const auto matinv = [&](Sizes s) {
    return GPUWIRE_CALL(matinvBatched, blas, s.n, a, s.lda, c, s.ldc, zeros, s.count);
  };
  const std::vector<Sizes> squares = {{0, 0, -1, 0, 6, 6, 3},
                                      {0, 0, 4, 0, 3, 6, 3},
                                      {0, 0, 4, 0, 6, 6, -1},
                                      {0, 0, 0, 0, 0, 0, 3, 0},
                                      {0, 0, 4, 0, 6, 6, 0, 0}};
  expect(matinv, squares);
  expect(matinv, {{0, 0, 4, 0, 6, 3, 3}});
  EXPECT_STATUS(GPUWIRE_CALL(matinvBatched, blas, 33, a, 33, c, 33, zeros, 1),
                CUBLAS_STATUS_INVALID_VALUE);
  expect(
      [&](Sizes s) {
        return GPUWIRE_CALL(getrfBatched, blas, s.n, a, s.lda, nullptr, zeros, s.count);
      },
      squares);
  expect(
      [&](Sizes s) {
        return GPUWIRE_CALL(getriBatched, blas, s.n, a, s.lda, nullptr, c, s.ldc, zeros, s.count);
      },
      squares);
  expect(
      [&](Sizes s) {
        return GPUWIRE_CALL(getrsBatched, blas, op(s), s.n, s.nrhs, a, s.lda, nullptr, c, s.ldc,
                            &info, s.count);
      },
      {{3, 0, 4, 4, 6, 6, 3, 7, -1},
       {0, 0, -1, 4, 6, 6, 3, 7, -2},
       {0, 0, 4, -1, 6, 6, 3, 7, -3},
       {0, 0, 4, 4, 3, 6, 3, 7, -5},
       {0, 0, 4, 4, 6, 3, 3, 7, -8},
       {0, 0, 0, 4, 6, 6, 3, 0, 0},
       {0, 0, 4, 0, 6, 6, 3, 0, 0},
       {0, 0, 4, 4, 6, 6, 0, 0, 0}});
  expect(
      [&](Sizes s) {
        return GPUWIRE_CALL(geqrfBatched, blas, s.m, s.n, a, s.lda, c, &info, s.count);
      },
      {{0, -1, 4, 0, 6, 0, 3, 7, -1},
       {0, 4, -1, 0, 6, 0, 3, 7, -2},
       {0, 4, 4, 0, 3, 0, 3, 7, -4},
       {0, 4, 4, 0, 6, 0, -1, 7, -7},
       {0, 0, 4, 0, 6, 0, 3, 0, 0},
       {0, 4, 4, 0, 6, 0, 0, 0, 0}});
  expect(
      [&](Sizes s) {
        return GPUWIRE_CALL(gelsBatched, blas, op(s), s.m, s.n, s.nrhs, a, s.lda, c, s.ldc, &info,
                            zeros, s.count);
      },
      {{0, -1, 4, 4, 6, 6, 3, 7, -1},
       {0, 4, 4, -1, 6, 6, 3, 7, -2},
       {0, 4, -1, 4, 6, 6, 3, 7, -3},
       {0, 4, 4, 4, 3, 6, 3, 7, -5},
       {0, 4, 4, 4, 6, 3, 3, 7, -7},
       {0, 4, 4, 4, 6, 6, -1, 7, -8},
       {1, 4, 4, 4, 6, 6, 3, 15, 0},
       {0, 3, 4, 4, 6, 6, 3, 15, 0},
       {0, 4, 0, 4, 6, 6, 3, 0, 0},
       {0, 4, 4, 0, 6, 6, 3, 0, 0}});
  EXPECT_STATUS(GPUWIRE_CALL(geqrfBatched, blas, 4, 4, a, 6, c, nullptr, kCount),
                CUBLAS_STATUS_INVALID_VALUE);
  EXPECT_STATUS(GPUWIRE_CALL(getrfBatched, nullptr, 4, a, 6, nullptr, zeros, kCount),
                CUBLAS_STATUS_NOT_INITIALIZED);
}

TEST_P(BlasSolvers, TrianglesArePackedAndUnpacked) {
  for (const auto uplo : {CUBLAS_FILL_MODE_LOWER, CUBLAS_FILL_MODE_UPPER}) {
    for (const int n : {0, 1, 35}) {
      const Layout full = Layout::Triangle(Layout::kFull, uplo, n);
      const Layout packed = Layout::Triangle(Layout::kPacked, uplo, n);
      const Operand a = MakeRandom(full.Size());
      const Operand ap = MakeRandom(packed.Size());
      const Operand b = MakeRandom(full.Size());
      const auto pack = [&](cublasFillMode_t fill, int lda) {
        return GPUWIRE_CALL(trttp, handle(), fill, n, a.data(), lda, ap.data());
      };
      const auto unpack = [&](cublasFillMode_t fill, int lda) {
        return GPUWIRE_CALL(tpttr, handle(), fill, n, ap.data(), b.data(), lda);
      };
      const int lda = full.leading;
      EXPECT_AFTER_GOOD(pack(uplo, lda), pack(uplo, n - 1), CUBLAS_STATUS_INVALID_VALUE);
      EXPECT_AFTER_GOOD(unpack(uplo, lda), unpack(CUBLAS_FILL_MODE_FULL, lda),
                        CUBLAS_STATUS_INVALID_VALUE);
      EXPECT_TRUE(Holds(ap, packed.Store(full.Load(a.initial), ap.initial)));
      EXPECT_TRUE(Holds(b, full.Store(full.Load(a.initial), b.initial)));
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Forms, BlasSolvers,
                         testing::ValuesIn(BlasForms("S D C Z", /*with_wide=*/false)),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace gpuwire::conformance
