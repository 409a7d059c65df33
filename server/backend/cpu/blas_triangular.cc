// cuBLAS's products with a triangular matrix, and with its inverse.

#include "server/backend/cpu/blas_arguments.h"
#include "server/backend/cpu/blas_batch.h"
#include "server/backend/cpu/blas_export.h"
#include "server/backend/cpu/openblas.h"

namespace gpuwire::cpu::blas {
namespace {

using openblas::Pass;

template <typename T>
cublasStatus_t ApplyToVector(const cublasContext& context, Triangle shape,
                             cublasOperation_t operation, cublasDiagType_t diagonal, const T* a,
                             T* x, int64_t incx, bool solve) {
  Arguments arguments;
  const CBLAS_UPLO uplo = shape.Check(arguments);
  const CBLAS_TRANSPOSE trans = arguments.Operation(operation);
  const CBLAS_DIAG diag = arguments.Diagonal(diagonal);
  arguments.Vector(shape.n, incx);
  GPUWIRE_CPU_TRY(arguments.status());
  if (shape.n == 0) return CUBLAS_STATUS_SUCCESS;
  GPUWIRE_CPU_TRY(CheckOperands(sizeof(T), {a, x}));
  return Launch(context, [=] {
    const auto run = [&](auto routine, auto... matrix) {
      routine(CblasColMajor, uplo, trans, diag, shape.n, matrix..., x, incx);
    };
    if (shape.storage == Triangle::kFull) {
      run(solve ? GPUWIRE_CBLAS(T, trsv) : GPUWIRE_CBLAS(T, trmv), a, shape.leading);
    } else if (shape.storage == Triangle::kBand) {
      run(solve ? GPUWIRE_CBLAS(T, tbsv) : GPUWIRE_CBLAS(T, tbmv), shape.diagonals, a,
          shape.leading);
    } else {
      run(solve ? GPUWIRE_CBLAS(T, tpsv) : GPUWIRE_CBLAS(T, tpmv), a);
    }
  });
}

template <typename T>
cublasStatus_t Trmv(const cublasContext& context, cublasFillMode_t fill,
                    cublasOperation_t operation, cublasDiagType_t diagonal, int64_t n, const T* a,
                    int64_t lda, T* x, int64_t incx, bool solve) {
  return ApplyToVector(context, {Triangle::kFull, fill, n, lda}, operation, diagonal, a, x, incx,
                       solve);
}

template <typename T>
cublasStatus_t Tbmv(const cublasContext& context, cublasFillMode_t fill,
                    cublasOperation_t operation, cublasDiagType_t diagonal, int64_t n, int64_t k,
                    const T* a, int64_t lda, T* x, int64_t incx, bool solve) {
  return ApplyToVector(context, {Triangle::kBand, fill, n, lda, k}, operation, diagonal, a, x, incx,
                       solve);
}

template <typename T>
cublasStatus_t Tpmv(const cublasContext& context, cublasFillMode_t fill,
                    cublasOperation_t operation, cublasDiagType_t diagonal, int64_t n, const T* a,
                    T* x, int64_t incx, bool solve) {
  return ApplyToVector(context, {Triangle::kPacked, fill, n}, operation, diagonal, a, x, incx,
                       solve);
}

template <typename T>
cublasStatus_t Trmm(const cublasContext& context, cublasSideMode_t side_mode, cublasFillMode_t fill,
                    cublasOperation_t operation, cublasDiagType_t diagonal, int64_t m, int64_t n,
                    const T* alpha_at, const void* a_at, int64_t lda, const void* b_at, int64_t ldb,
                    const void* c_at, int64_t ldc, bool solve = false, Batch batch = {}) {
  Arguments arguments;
  const CBLAS_SIDE side = arguments.Side(side_mode);
  const CBLAS_UPLO uplo = arguments.Fill(fill);
  const CBLAS_TRANSPOSE trans = arguments.Operation(operation);
  const CBLAS_DIAG diag = arguments.Diagonal(diagonal);
  arguments.Beside(side, m, n, lda, ldb, ldc);
  arguments.Sizes({batch.count});
  GPUWIRE_CPU_TRY(arguments.status());
  if (m == 0 || n == 0 || batch.count == 0) return CUBLAS_STATUS_SUCCESS;
  if (alpha_at == nullptr) return InvalidValue("alpha is null");
  const Scalar<T> alpha(context, alpha_at);
  const int64_t order = side == CblasLeft ? m : n;
  const Matrices as{a_at, kType<T>, order, order, lda, 0, batch.tables};
  const Matrices bs{b_at, kType<T>, m, n, ldb, 0, batch.tables};
  const Matrices cs{c_at, kType<T>, m, n, ldc, 0, batch.tables};
  if (!solve || !alpha.IsKnownToBe(0)) {
    GPUWIRE_CPU_TRY(CheckOperand(as));
    GPUWIRE_CPU_TRY(CheckOperand(bs));
  }
  GPUWIRE_CPU_TRY(CheckOperand(cs));
  const auto apply = [=](T factor, int64_t member) {
    T* const c = cs.At<T>(member);
    if (factor == T{}) return ScaleMatrix(m, n, factor, c, ldc);
    // OpenBLAS works in place.
    const T* const b = bs.At<T>(member);
    for (int64_t j = 0; j < n && b != c; ++j) std::memmove(c + j * ldc, b + j * ldb, m * sizeof(T));
    const auto routine = solve ? GPUWIRE_CBLAS(T, trsm) : GPUWIRE_CBLAS(T, trmm);
    routine(CblasColMajor, side, uplo, trans, diag, m, n, Pass(factor), as.At<T>(member), lda, c,
            ldc);
  };
  return Launch(context, [=] {
    for (int64_t i = 0; i < batch.count; ++i) apply(alpha.Read(), i);
  });
}

template <typename T>
cublasStatus_t Trsm(const cublasContext& context, cublasSideMode_t side, cublasFillMode_t fill,
                    cublasOperation_t operation, cublasDiagType_t diagonal, int64_t m, int64_t n,
                    const T* alpha, const void* a, int64_t lda, const void* b, int64_t ldb,
                    Batch batch = {}) {
  return Trmm(context, side, fill, operation, diagonal, m, n, alpha, a, lda, b, ldb, b, ldb,
              /*solve=*/true, batch);
}

template <typename T>
cublasStatus_t TrsmTables(const cublasContext& context, cublasSideMode_t side,
                          cublasFillMode_t fill, cublasOperation_t operation,
                          cublasDiagType_t diagonal, int64_t m, int64_t n, const T* alpha,
                          const void* a, int64_t lda, const void* b, int64_t ldb, int64_t count) {
  return Trsm(context, side, fill, operation, diagonal, m, n, alpha, a, lda, b, ldb,
              Batch::OfTables(count));
}

}  // namespace

GPUWIRE_BLAS(ALL, trmv_v2, 8, Trmv<T>, /*solve=*/false)
GPUWIRE_BLAS(ALL, trsv_v2, 8, Trmv<T>, /*solve=*/true)
GPUWIRE_BLAS(ALL, tbmv_v2, 9, Tbmv<T>, /*solve=*/false)
GPUWIRE_BLAS(ALL, tbsv_v2, 9, Tbmv<T>, /*solve=*/true)
GPUWIRE_BLAS(ALL, tpmv_v2, 7, Tpmv<T>, /*solve=*/false)
GPUWIRE_BLAS(ALL, tpsv_v2, 7, Tpmv<T>, /*solve=*/true)
GPUWIRE_BLAS(ALL, trmm_v2, 13, Trmm<T>)
GPUWIRE_BLAS(ALL, trsm_v2, 11, Trsm<T>)
GPUWIRE_BLAS(ALL, trsmBatched, 12, TrsmTables<T>)

}  // namespace gpuwire::cpu::blas
