// cuBLAS's routines that add outer products to a matrix. A real matrix counts as Hermitian.

#include "server/backend/cpu/blas_arguments.h"
#include "server/backend/cpu/blas_export.h"
#include "server/backend/cpu/blas_types.h"
#include "server/backend/cpu/openblas.h"

namespace gpuwire::cpu::blas {
namespace {

using openblas::Pass;

// Queues `add(alpha)` unless alpha is 0.
template <typename T, typename Alpha, typename Add>
cublasStatus_t LaunchAddition(const cublasContext& context, const Alpha* alpha_at, const T* x,
                              const T* y, const T* a, const Add& add) {
  if (alpha_at == nullptr) return InvalidValue("alpha is null");
  const Scalar<Alpha> alpha(context, alpha_at);
  if (alpha.IsKnownToBe(0)) return CUBLAS_STATUS_SUCCESS;
  GPUWIRE_CPU_TRY(CheckOperands(sizeof(T), {x, y, a}));
  return Launch(context, [=] {
    if (alpha.Read() != Alpha{}) add(alpha.Read());
  });
}

template <typename T>
cublasStatus_t Ger(const cublasContext& context, int64_t m, int64_t n, const T* alpha_at,
                   const T* x, int64_t incx, const T* y, int64_t incy, T* a, int64_t lda,
                   bool conjugate = false) {
  Arguments arguments;
  arguments.Sizes({m, n});
  arguments.Vector(m, incx);
  arguments.Vector(n, incy);
  arguments.Leading(lda, m, "lda is less than m, or than 1");
  GPUWIRE_CPU_TRY(arguments.status());
  if (m == 0 || n == 0) return CUBLAS_STATUS_SUCCESS;
  const auto routine = conjugate ? GPUWIRE_CBLAS_OR(T, ger, gerc) : GPUWIRE_CBLAS_OR(T, ger, geru);
  return LaunchAddition(context, alpha_at, x, y, a, [=](T alpha) {
    routine(CblasColMajor, m, n, Pass(alpha), x, incx, y, incy, a, lda);
  });
}

// A += alpha * x * y' in one triangle of a complex symmetric matrix, which CBLAS lacks.
template <typename T>
void AddOuterProduct(Triangle shape, T alpha, Strided<const T> x, Strided<const T> y, T* a) {
  for (int64_t j = 0; j < shape.n; ++j) {
    const T factor = alpha * y[j];
    for (int64_t i = shape.Begin(j); i < shape.End(j); ++i)
      a[i + j * shape.leading] += factor * x[i];
  }
}

// Adds one product of x with itself, or two of x with y.
template <typename T, typename Alpha>
cublasStatus_t AddToTriangle(const cublasContext& context, Triangle shape, const Alpha* alpha_at,
                             const T* x, int64_t incx, const T* y, int64_t incy, T* a, bool two,
                             bool hermitian) {
  const int64_t n = shape.n;
  Arguments arguments;
  const CBLAS_UPLO uplo = shape.Check(arguments);
  arguments.Vector(n, incx);
  arguments.Vector(n, incy);
  GPUWIRE_CPU_TRY(arguments.status());
  if (n == 0) return CUBLAS_STATUS_SUCCESS;
  return LaunchAddition(context, alpha_at, x, y, a, [=](T alpha) {
    const bool packed = shape.storage == Triangle::kPacked;
    if (kIsComplex<T> && !hermitian) {
      AddOuterProduct<T>(shape, alpha, {n, x, incx}, {n, y, incy}, a);
      if (two) AddOuterProduct<T>(shape, alpha, {n, y, incy}, {n, x, incx}, a);
    } else if (two && packed) {
      GPUWIRE_CBLAS_OR(T, spr2, hpr2)(CblasColMajor, uplo, n, Pass(alpha), x, incx, y, incy, a);
    } else if (two) {
      GPUWIRE_CBLAS_OR(T, syr2, her2)(CblasColMajor, uplo, n, Pass(alpha), x, incx, y, incy, a,
                                      shape.leading);
    } else if (packed) {
      GPUWIRE_CBLAS_OR(T, spr, hpr)(CblasColMajor, uplo, n, std::real(alpha), x, incx, a);
    } else {
      GPUWIRE_CBLAS_OR(T, syr, her)(CblasColMajor, uplo, n, std::real(alpha), x, incx, a,
                                    shape.leading);
    }
  });
}

// A real alpha makes it her.
template <typename T, typename Alpha>
cublasStatus_t Syr(const cublasContext& context, cublasFillMode_t fill, int64_t n,
                   const Alpha* alpha, const T* x, int64_t incx, T* a, int64_t lda) {
  return AddToTriangle(context, {Triangle::kFull, fill, n, lda}, alpha, x, incx, x, incx, a,
                       /*two=*/false, /*hermitian=*/!kIsComplex<Alpha>);
}

template <typename T>
cublasStatus_t Spr(const cublasContext& context, cublasFillMode_t fill, int64_t n,
                   const Real<T>* alpha, const T* x, int64_t incx, T* a) {
  return AddToTriangle(context, {Triangle::kPacked, fill, n}, alpha, x, incx, x, incx, a,
                       /*two=*/false, /*hermitian=*/true);
}

template <typename T>
cublasStatus_t Syr2(const cublasContext& context, cublasFillMode_t fill, int64_t n, const T* alpha,
                    const T* x, int64_t incx, const T* y, int64_t incy, T* a, int64_t lda,
                    bool hermitian) {
  return AddToTriangle(context, {Triangle::kFull, fill, n, lda}, alpha, x, incx, y, incy, a,
                       /*two=*/true, hermitian);
}

template <typename T>
cublasStatus_t Spr2(const cublasContext& context, cublasFillMode_t fill, int64_t n, const T* alpha,
                    const T* x, int64_t incx, const T* y, int64_t incy, T* a) {
  return AddToTriangle(context, {Triangle::kPacked, fill, n}, alpha, x, incx, y, incy, a,
                       /*two=*/true, /*hermitian=*/true);
}

// What is added to C: A * A', A * B' + B * A', or A * B' alone.
enum class Products { kSquare, kTwo, kOne };

// A real beta makes C Hermitian.
template <typename T, typename Alpha, typename Beta>
cublasStatus_t Syr2k(const cublasContext& context, cublasFillMode_t fill,
                     cublasOperation_t operation, int64_t n, int64_t k, const Alpha* alpha_at,
                     const T* a, int64_t lda, const T* b, int64_t ldb, const Beta* beta_at, T* c,
                     int64_t ldc, Products products) {
  constexpr bool kHermitian = !kIsComplex<Beta>;
  constexpr CBLAS_TRANSPOSE kMirror = kIsComplex<T> && kHermitian ? CblasConjTrans : CblasTrans;
  const Triangle shape{Triangle::kFull, fill, n, ldc};
  Arguments arguments;
  const CBLAS_UPLO uplo = shape.Check(arguments);
  // As in cuBLAS, CUBLAS_OP_T and CUBLAS_OP_C both stand for kMirror.
  const bool plain = arguments.Operation(operation) == CblasNoTrans;
  arguments.Sizes({k});
  arguments.Leading(lda, plain ? n : k, "lda is less than the rows of A, or than 1");
  arguments.Leading(ldb, plain ? n : k, "ldb is less than the rows of B, or than 1");
  GPUWIRE_CPU_TRY(arguments.status());
  if (n == 0) return CUBLAS_STATUS_SUCCESS;
  const CBLAS_TRANSPOSE trans = plain ? CblasNoTrans : kMirror;
  const auto keep_diagonal_real = [=](int64_t j) {
    if (kHermitian) c[j + j * ldc] = std::real(c[j + j * ldc]);
  };
  const auto scale = [=](Beta beta) {
    for (int64_t j = 0; j < n && beta != Beta{1}; ++j) {
      ApplyBeta(shape.End(j) - shape.Begin(j), beta, c + shape.Begin(j) + j * ldc, 1);
      keep_diagonal_real(j);
    }
  };
  const auto product = [=](T alpha, Beta beta) {
    const auto run = [&](auto routine, auto... factors) {
      routine(CblasColMajor, uplo, trans, n, k, factors..., Pass(beta), c, ldc);
    };
    if (products == Products::kOne) {  // Column by column, since CBLAS lacks it.
      for (int64_t j = 0; j < n; ++j) {
        const int64_t i = shape.Begin(j);
        openblas::Gemm<T>(trans, plain ? kMirror : CblasNoTrans, shape.End(j) - i, 1, k, alpha,
                          a + (plain ? i : i * lda), lda, b + (plain ? j : j * ldb), ldb, beta,
                          c + i + j * ldc, ldc);
        keep_diagonal_real(j);
      }
    } else if constexpr (kHermitian) {
      products == Products::kTwo
          ? run(GPUWIRE_CBLAS_OR(T, syr2k, her2k), Pass(alpha), a, lda, b, ldb)
          : run(GPUWIRE_CBLAS_OR(T, syrk, herk), std::real(alpha), a, lda);
    } else {
      products == Products::kTwo ? run(GPUWIRE_CBLAS(T, syr2k), Pass(alpha), a, lda, b, ldb)
                                 : run(GPUWIRE_CBLAS(T, syrk), Pass(alpha), a, lda);
    }
  };
  return LaunchUpdate(context, alpha_at, a, b, k == 0, beta_at, c, product, scale);
}

template <typename T, typename Factor>
cublasStatus_t Syrk(const cublasContext& context, cublasFillMode_t fill,
                    cublasOperation_t operation, int64_t n, int64_t k, const Factor* alpha,
                    const T* a, int64_t lda, const Factor* beta, T* c, int64_t ldc) {
  return Syr2k(context, fill, operation, n, k, alpha, a, lda, a, lda, beta, c, ldc,
               Products::kSquare);
}

template <typename T, typename Factor>
cublasStatus_t SyrkEx(const cublasContext& context, cublasFillMode_t fill,
                      cublasOperation_t operation, int64_t n, int64_t k, const Factor* alpha,
                      const void* a, cudaDataType a_type, int64_t lda, const Factor* beta, void* c,
                      cudaDataType c_type, int64_t ldc, bool gauss) {
  if (n > 0) {
    GPUWIRE_CPU_TRY(CheckKnown({a_type, c_type}));
    if (a_type != kType<T> || c_type != kType<T>) return UnsupportedTypes();
    if (gauss && k == 0 && beta != nullptr && !Scalar<Factor>(context, beta).IsKnownToBe(1)) {
      return Fail(CUBLAS_STATUS_NOT_SUPPORTED, "the 3m forms cannot scale C when k is 0");
    }
  }
  return Syrk(context, fill, operation, n, k, alpha, static_cast<const T*>(a), lda, beta,
              static_cast<T*>(c), ldc);
}

}  // namespace

GPUWIRE_BLAS(REAL, ger_v2, 9, Ger<T>)
GPUWIRE_BLAS(COMPLEX, geru_v2, 9, Ger<T>)
GPUWIRE_BLAS(COMPLEX, gerc_v2, 9, Ger<T>, /*conjugate=*/true)
GPUWIRE_BLAS(ALL, syr_v2, 7, Syr<T>)
GPUWIRE_BLAS(COMPLEX, her_v2, 7, Syr<T>)
GPUWIRE_BLAS(REAL, spr_v2, 6, Spr<T>)
GPUWIRE_BLAS(COMPLEX, hpr_v2, 6, Spr<T>)
GPUWIRE_BLAS(ALL, syr2_v2, 9, Syr2<T>, /*hermitian=*/false)
GPUWIRE_BLAS(COMPLEX, her2_v2, 9, Syr2<T>, /*hermitian=*/true)
GPUWIRE_BLAS(REAL, spr2_v2, 8, Spr2<T>)
GPUWIRE_BLAS(COMPLEX, hpr2_v2, 8, Spr2<T>)
GPUWIRE_BLAS(ALL, syrk_v2, 10, Syrk<T>)
GPUWIRE_BLAS(COMPLEX, herk_v2, 10, Syrk<T>)
GPUWIRE_BLAS_WIDTHS(cublasCsyrkEx, std::complex<float>, 12, SyrkEx<T>, /*gauss=*/false)
GPUWIRE_BLAS_WIDTHS(cublasCsyrk3mEx, std::complex<float>, 12, SyrkEx<T>, /*gauss=*/true)
GPUWIRE_BLAS_WIDTHS(cublasCherkEx, std::complex<float>, 12, SyrkEx<T>, /*gauss=*/false)
GPUWIRE_BLAS_WIDTHS(cublasCherk3mEx, std::complex<float>, 12, SyrkEx<T>, /*gauss=*/true)
GPUWIRE_BLAS(ALL, syr2k_v2, 12, Syr2k<T>, Products::kTwo)
GPUWIRE_BLAS(COMPLEX, her2k_v2, 12, Syr2k<T>, Products::kTwo)
GPUWIRE_BLAS(ALL, syrkx, 12, Syr2k<T>, Products::kOne)
GPUWIRE_BLAS(COMPLEX, herkx, 12, Syr2k<T>, Products::kOne)

}  // namespace gpuwire::cpu::blas
