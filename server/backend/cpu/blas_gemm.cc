#include "server/backend/cpu/blas_gemm.h"

#include <vector>

#include "server/backend/cpu/blas_arguments.h"
#include "server/backend/cpu/blas_export.h"
#include "server/backend/cpu/openblas.h"

namespace gpuwire::cpu::blas {
namespace {

// Computes one member into `c`. A and B are not read if alpha is 0.
template <typename T>
void Accumulate(const Product& p, int64_t member, T alpha, T beta, T* c, int64_t ldc) {
  if (alpha == T{}) return ScaleMatrix(p.m, p.n, beta, c, ldc);
  Staged<T> a(p.A(), member);
  Staged<T> b(p.B(), member);
  Arguments checked;
  openblas::Gemm<T>(checked.Operation(p.transa), checked.Operation(p.transb), p.m, p.n, p.k, alpha,
                    a.data(), a.leading(), b.data(), b.leading(), beta, c, ldc);
}

template <typename Factor>
void Update(const Product& p, int64_t member, Factor alpha, Factor beta) {
  Staged<Wide<Factor>> c(p.C(), member);
  Accumulate(p, member, Widen(alpha), Widen(beta), c.data(), c.leading());
  c.WriteBack();
}

// Doubles hold every sum of products of bytes exactly. The rest wraps around, as on a GPU.
void Update(const Product& p, int64_t member, uint32_t alpha, uint32_t beta) {
  auto* const c = p.C().At<uint32_t>(member);
  std::vector<double> sums(p.m * p.n);
  Accumulate(p, member, alpha == 0 ? 0.0 : 1.0, 0.0, sums.data(), p.m);
  for (int64_t j = 0; j < p.n; ++j) {
    for (int64_t i = 0; i < p.m; ++i) {
      const auto sum = static_cast<uint32_t>(static_cast<int64_t>(sums[i + j * p.m]));
      c[i + j * p.ldc] = alpha * sum + beta * c[i + j * p.ldc];
    }
  }
}

template <typename T>
cublasStatus_t Gemm(const cublasContext& context, cublasOperation_t transa,
                    cublasOperation_t transb, int64_t m, int64_t n, int64_t k, const T* alpha,
                    const void* a, int64_t lda, const void* b, int64_t ldb, const T* beta,
                    const void* c, int64_t ldc, Batch batch = {}) {
  return Run<T>(context, {transa, transb, m, n, k, alpha, a, kType<T>, lda, b, kType<T>, ldb, beta,
                          c, kType<T>, ldc, batch});
}

template <typename T>
cublasStatus_t GemmStrided(const cublasContext& context, cublasOperation_t transa,
                           cublasOperation_t transb, int64_t m, int64_t n, int64_t k,
                           const T* alpha, const T* a, int64_t lda, int64_t stride_a, const T* b,
                           int64_t ldb, int64_t stride_b, const T* beta, T* c, int64_t ldc,
                           int64_t stride_c, int64_t count) {
  return Gemm(context, transa, transb, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc,
              {count, stride_a, stride_b, stride_c});
}

template <typename T>
cublasStatus_t GemmTables(const cublasContext& context, cublasOperation_t transa,
                          cublasOperation_t transb, int64_t m, int64_t n, int64_t k, const T* alpha,
                          const void* a, int64_t lda, const void* b, int64_t ldb, const T* beta,
                          const void* c, int64_t ldc, int64_t count) {
  return Gemm(context, transa, transb, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc,
              Batch::OfTables(count));
}

}  // namespace

cublasStatus_t Product::Check() const {
  Arguments arguments;
  arguments.Operation(transa);
  arguments.Operation(transb);
  arguments.Sizes({m, n, k});
  arguments.Leading(lda, A().rows, "lda is less than the rows of A, or than 1");
  arguments.Leading(ldb, B().rows, "ldb is less than the rows of B, or than 1");
  arguments.Leading(ldc, m, "ldc is less than m, or than 1");
  return arguments.status();
}

template <typename Factor>
cublasStatus_t Run(const cublasContext& context, const Product& p) {
  GPUWIRE_CPU_TRY(p.Check());
  if (p.batch.count < 0) return InvalidValue("batchCount is negative");
  GPUWIRE_CPU_TRY(CheckFitsInt({p.batch.count}));
  if (p.empty()) return CUBLAS_STATUS_SUCCESS;
  GPUWIRE_CPU_TRY(p.batch.CheckStrides());
  const auto product = [p](Factor alpha, Factor beta) {
    for (int64_t i = 0; i < p.batch.count; ++i) Update(p, i, alpha, beta);
  };
  return LaunchUpdate(context, static_cast<const Factor*>(p.alpha), p.A(), p.B(), p.k == 0,
                      static_cast<const Factor*>(p.beta), p.C(), product,
                      [product](Factor beta) { product(Factor{}, beta); });
}

template cublasStatus_t Run<float>(const cublasContext&, const Product&);
template cublasStatus_t Run<double>(const cublasContext&, const Product&);
template cublasStatus_t Run<std::complex<float>>(const cublasContext&, const Product&);
template cublasStatus_t Run<std::complex<double>>(const cublasContext&, const Product&);
template cublasStatus_t Run<__half>(const cublasContext&, const Product&);
template cublasStatus_t Run<uint32_t>(const cublasContext&, const Product&);

GPUWIRE_BLAS(ALL, gemm_v2, 13, Gemm<T>)
GPUWIRE_BLAS(COMPLEX, gemm3m, 13, Gemm<T>)
GPUWIRE_BLAS_WIDTHS(cublasHgemm, __half, 13, Gemm<T>)
GPUWIRE_BLAS(ALL, gemmStridedBatched, 17, GemmStrided<T>)
GPUWIRE_BLAS_WIDTHS(cublasCgemm3mStridedBatched, std::complex<float>, 17, GemmStrided<T>)
GPUWIRE_BLAS_WIDTHS(cublasHgemmStridedBatched, __half, 17, GemmStrided<T>)
GPUWIRE_BLAS(ALL, gemmBatched, 14, GemmTables<T>)
GPUWIRE_BLAS_WIDTHS(cublasCgemm3mBatched, std::complex<float>, 14, GemmTables<T>)
GPUWIRE_BLAS_WIDTHS(cublasHgemmBatched, __half, 14, GemmTables<T>)

}  // namespace gpuwire::cpu::blas
