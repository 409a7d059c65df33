// cuBLAS's factorisations and solvers, on batches that are listed in tables.

#include <algorithm>
#include <numeric>
#include <vector>

#include "server/backend/cpu/blas_batch.h"
#include "server/backend/cpu/blas_export.h"
#include "server/backend/cpu/openblas_lapack.h"
#include "server/backend/cpu/scheduler.h"

namespace gpuwire::cpu::blas {
namespace {

// A condition on an argument, and the argument's position as cuBLAS reports it.
struct Requirement {
  bool holds;
  int position;
  const char* reason;
};

// For the routines that have an `info` on the host, which names the first bad argument.
cublasStatus_t Report(int* info, std::initializer_list<Requirement> requirements) {
  if (info == nullptr) return InvalidValue("info is null");
  const auto* const broken = std::ranges::find(requirements, false, &Requirement::holds);
  *info = broken == requirements.end() ? 0 : -broken->position;
  return *info == 0 ? CUBLAS_STATUS_SUCCESS : InvalidValue(broken->reason);
}

cublasStatus_t CheckSquares(int n, int lda, int ldc, int count) {
  if (n < 0 || count < 0) return InvalidValue("n or batchSize is negative");
  if (std::min(lda, ldc) < n) return InvalidValue("a leading dimension is less than n");
  return CUBLAS_STATUS_SUCCESS;
}

// Queues `work(member)` for each member. `optional` holds ints, and may be null.
template <typename Work>
cublasStatus_t LaunchEach(const cublasContext& context, int count,
                          std::initializer_list<const void*> tables, const int* optional,
                          const Work& work) {
  GPUWIRE_CPU_TRY(CheckOperands(sizeof(void*), tables));
  if (optional != nullptr) GPUWIRE_CPU_TRY(CheckOperand(optional));
  return Launch(context, [=] {
    for (int64_t member = 0; member < count; ++member) work(member);
  });
}

// A checked copy of a member's pivots. Without any, no row moves.
std::vector<int> PivotsOf(const int* pivots, int n, int64_t member) {
  std::vector<int> rows(n);
  std::iota(rows.begin(), rows.end(), 1);
  if (pivots != nullptr) std::copy_n(pivots + member * n, n, rows.begin());
  if (std::ranges::all_of(rows, [n](int row) { return row >= 1 && row <= n; })) return rows;
  throw Fault(cudaErrorIllegalAddress, "a pivot of a cuBLAS batch is not between 1 and n");
}

// The position, from 1, of the first zero on a diagonal, or 0.
template <typename T>
int FirstZero(int n, const T* a, int64_t lda) {
  for (int i = 0; i < n; ++i) {
    if (a[i + i * lda] == T{}) return i + 1;
  }
  return 0;
}

// Gives the position, from 1, of the first pivot that is zero, or 0. Written out, because cuBLAS
// compares complex numbers by their modulus, unlike LAPACK, and because `pivots` may be null.
template <typename T>
int Factor(int n, T* a, int64_t lda, int* pivots) {
  int first_zero = 0;
  for (int k = 0; k < n; ++k) {
    T* const column = a + k * lda;
    if (pivots != nullptr) {
      const int64_t row =
          std::ranges::max_element(column + k, column + n, {}, [](T x) { return std::abs(x); }) -
          column;
      for (int j = 0; j < n; ++j) std::swap(a[k + j * lda], a[row + j * lda]);
      pivots[k] = static_cast<int>(row + 1);
    }
    if (column[k] == T{}) {
      if (first_zero == 0) first_zero = k + 1;
      if (pivots == nullptr) break;
      continue;
    }
    for (int i = k + 1; i < n; ++i) column[i] /= column[k];
    for (int j = k + 1; j < n; ++j) {
      GPUWIRE_CBLAS(T, axpy)(n - k - 1, openblas::Pass(-a[k + j * lda]), column + k + 1, 1,
                             a + k + 1 + j * lda, 1);
    }
  }
  return first_zero;
}

template <typename T>
void Invert(int n, const T* factors, int lda, const std::vector<int>& pivots, T* c, int ldc) {
  for (int64_t j = 0; j < n; ++j) {
    for (int i = 0; i < n; ++i) c[i + j * ldc] = i == j ? 1 : 0;
  }
  lapack::Getrs('N', n, n, factors, lda, pivots.data(), c, ldc);
}

template <typename T>
cublasStatus_t Getrf(const cublasContext& context, int n, const void* a_table, int lda, int* pivots,
                     int* info, int count) {
  GPUWIRE_CPU_TRY(CheckSquares(n, lda, lda, count));
  if (n == 0 || count == 0) return CUBLAS_STATUS_SUCCESS;
  GPUWIRE_CPU_TRY(CheckOperand(info));
  return LaunchEach(context, count, {a_table}, pivots, [=](int64_t member) {
    info[member] = Factor(n, MemberOf<T>(a_table, member, n, n, lda), lda,
                          pivots == nullptr ? nullptr : pivots + member * n);
  });
}

template <typename T>
cublasStatus_t Getri(const cublasContext& context, int n, const void* a_table, int lda,
                     const int* pivots, const void* c_table, int ldc, int* info, int count) {
  GPUWIRE_CPU_TRY(CheckSquares(n, lda, ldc, count));
  if (n == 0 || count == 0) return CUBLAS_STATUS_SUCCESS;
  GPUWIRE_CPU_TRY(CheckOperand(info));
  return LaunchEach(context, count, {a_table, c_table}, pivots, [=](int64_t member) {
    const T* const a = MemberOf<T>(a_table, member, n, n, lda);
    info[member] = FirstZero(n, a, lda);
    Invert(n, a, lda, PivotsOf(pivots, n, member), MemberOf<T>(c_table, member, n, n, ldc), ldc);
  });
}

template <typename T>
cublasStatus_t Matinv(const cublasContext& context, int n, const void* a_table, int lda,
                      const void* c_table, int ldc, int* info, int count) {
  GPUWIRE_CPU_TRY(CheckSquares(n, lda, ldc, count));
  if (n == 0 || count == 0) return CUBLAS_STATUS_SUCCESS;
  if (n > 32) return InvalidValue("n is more than 32");
  GPUWIRE_CPU_TRY(CheckOperand(info));
  return LaunchEach(context, count, {a_table, c_table}, nullptr, [=](int64_t member) {
    const T* const a = MemberOf<T>(a_table, member, n, n, lda);
    T* const c = MemberOf<T>(c_table, member, n, n, ldc);
    std::vector<T> factors;
    for (int64_t j = 0; j < n; ++j) factors.insert(factors.end(), a + j * lda, a + j * lda + n);
    std::vector<int> pivots(n);
    const int zero = info[member] = Factor(n, factors.data(), n, pivots.data());
    if (zero == 0) Invert(n, factors.data(), n, pivots, c, ldc);
  });
}

template <typename T>
cublasStatus_t Getrs(const cublasContext& context, cublasOperation_t operation, int n, int nrhs,
                     const void* a_table, int lda, const int* pivots, const void* b_table, int ldb,
                     int* info, int count) {
  GPUWIRE_CPU_TRY(Report(info, {{static_cast<unsigned>(operation) <= CUBLAS_OP_C, 1,
                                 "trans is none of CUBLAS_OP_N, CUBLAS_OP_T and CUBLAS_OP_C"},
                                {n >= 0, 2, "n is negative"},
                                {nrhs >= 0, 3, "nrhs is negative"},
                                {lda >= std::max(n, 1), 5, "lda is less than n, or than 1"},
                                {ldb >= std::max(n, 1), 8, "ldb is less than n, or than 1"}}));
  if (n == 0 || nrhs == 0 || count == 0) return CUBLAS_STATUS_SUCCESS;
  if (count < 0) return NegativeCount();
  return LaunchEach(context, count, {a_table, b_table}, pivots, [=](int64_t member) {
    const T* const a = MemberOf<T>(a_table, member, n, n, lda);
    T* const b = MemberOf<T>(b_table, member, n, nrhs, ldb);
    lapack::Getrs("NTC"[operation], n, nrhs, a, lda, PivotsOf(pivots, n, member).data(), b, ldb);
  });
}

template <typename T>
cublasStatus_t Geqrf(const cublasContext& context, int m, int n, const void* a_table, int lda,
                     const void* tau_table, int* info, int count) {
  GPUWIRE_CPU_TRY(Report(info, {{m >= 0, 1, "m is negative"},
                                {n >= 0, 2, "n is negative"},
                                {lda >= std::max(m, 1), 4, "lda is less than m, or than 1"},
                                {count >= 0, 7, "batchSize is negative"}}));
  if (m == 0 || n == 0 || count == 0) return CUBLAS_STATUS_SUCCESS;
  return LaunchEach(context, count, {a_table, tau_table}, nullptr, [=](int64_t member) {
    lapack::Geqrf(m, n, MemberOf<T>(a_table, member, m, n, lda), lda,
                  MemberOf<T>(tau_table, member, std::min(m, n), 1, 0));
  });
}

template <typename T>
cublasStatus_t Gels(const cublasContext& context, cublasOperation_t operation, int m, int n,
                    int nrhs, const void* a_table, int lda, const void* c_table, int ldc, int* info,
                    int* zeros, int count) {
  GPUWIRE_CPU_TRY(Report(info, {{m >= 0, 1, "m is negative"},
                                {nrhs >= 0, 2, "nrhs is negative"},
                                {n >= 0, 3, "n is negative"},
                                {lda >= std::max(m, 1), 5, "lda is less than m, or than 1"},
                                {ldc >= std::max(m, 1), 7, "ldc is less than m, or than 1"},
                                {count >= 0, 8, "batchSize is negative"}}));
  if (m == 0 || n == 0 || count == 0) return CUBLAS_STATUS_SUCCESS;
  if (operation != CUBLAS_OP_N || m < n) {
    return Fail(CUBLAS_STATUS_NOT_SUPPORTED, "gels takes only CUBLAS_OP_N, and no m below n");
  }
  return LaunchEach(
      context, count, {a_table, nrhs == 0 ? a_table : c_table}, zeros, [=](int64_t member) {
        T* const a = MemberOf<T>(a_table, member, m, n, lda);
        std::vector<T> tau(n);
        lapack::Geqrf(m, n, a, lda, tau.data());
        if (zeros != nullptr) zeros[member] = FirstZero(n, a, lda);
        if (nrhs == 0) return;
        T* const c = MemberOf<T>(c_table, member, m, nrhs, ldc);
        lapack::UndoQ(m, n, nrhs, a, lda, tau.data(), c, ldc);
        GPUWIRE_CBLAS(T, trsm)(CblasColMajor, CblasLeft, CblasUpper, CblasNoTrans, CblasNonUnit, n,
                               nrhs, openblas::Pass(T{1}), a, lda, c, ldc);
      });
}

}  // namespace

GPUWIRE_BLAS_NARROW(ALL, getrfBatched, 6, Getrf<T>)
GPUWIRE_BLAS_NARROW(ALL, getriBatched, 8, Getri<T>)
GPUWIRE_BLAS_NARROW(ALL, matinvBatched, 7, Matinv<T>)
GPUWIRE_BLAS_NARROW(ALL, getrsBatched, 10, Getrs<T>)
GPUWIRE_BLAS_NARROW(ALL, geqrfBatched, 7, Geqrf<T>)
GPUWIRE_BLAS_NARROW(ALL, gelsBatched, 11, Gels<T>)

}  // namespace gpuwire::cpu::blas
