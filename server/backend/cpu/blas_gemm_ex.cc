// cuBLAS's products of general matrices whose types are arguments.

#include <optional>

#include "server/backend/cpu/blas_export.h"
#include "server/backend/cpu/blas_gemm.h"

namespace gpuwire::cpu::blas {
namespace {

// Whether a product of these types is computed in single precision.
bool IsSingle(const Product& p, bool complex) {
  if (p.a_type != p.b_type) return false;
  if (complex) return p.c_type == CUDA_C_32F && (p.a_type == CUDA_C_32F || p.a_type == CUDA_C_8I);
  if (p.a_type == CUDA_R_8I) return p.c_type == CUDA_R_32F;
  return WideType(p.a_type) == CUDA_R_32F && (p.c_type == CUDA_R_32F || p.c_type == p.a_type);
}

// The real type in which a compute type works. cuBLAS takes a cudaDataType for one too.
std::optional<cudaDataType> ArithmeticOf(cublasComputeType_t compute) {
  switch (static_cast<int>(compute)) {
    case CUDA_R_16F:
    case CUBLAS_COMPUTE_16F:
    case CUBLAS_COMPUTE_16F_PEDANTIC:
      return CUDA_R_16F;
    case CUDA_R_32F:
    case CUDA_C_32F:
    case CUBLAS_COMPUTE_32F:
    case CUBLAS_COMPUTE_32F_PEDANTIC:
    case CUBLAS_COMPUTE_32F_FAST_16F:
    case CUBLAS_COMPUTE_32F_FAST_16BF:
    case CUBLAS_COMPUTE_32F_FAST_TF32:
    case CUBLAS_COMPUTE_32F_EMULATED_16BFX9:
      return CUDA_R_32F;
    case CUDA_R_64F:
    case CUDA_C_64F:
    case CUBLAS_COMPUTE_64F:
    case CUBLAS_COMPUTE_64F_PEDANTIC:
    case CUBLAS_COMPUTE_64F_EMULATED_FIXEDPOINT:
      return CUDA_R_64F;
    case CUDA_R_32I:
    case CUBLAS_COMPUTE_32I:
    case CUBLAS_COMPUTE_32I_PEDANTIC:
      return CUDA_R_32I;
    default:
      return std::nullopt;
  }
}

cublasStatus_t RunOnBytes(const cublasContext& context, const Product& p) {
  int64_t bits = p.lda | p.ldb | reinterpret_cast<intptr_t>(p.a) | reinterpret_cast<intptr_t>(p.b);
  if (p.batch.count > 1) bits |= p.batch.left | p.batch.right;
  if (p.empty() || p.k == 0 || bits % 4 == 0) return Run<uint32_t>(context, p);
  return Fail(CUBLAS_STATUS_NOT_SUPPORTED,
              "A, B, lda, ldb and their strides must be multiples of 4 in a product of integers");
}

using Runner = cublasStatus_t (*)(const cublasContext&, const Product&);

// Null if the types do not go together.
Runner RunnerFor(const Product& p, std::optional<cudaDataType> arithmetic) {
  const auto are = [&](cudaDataType input, cudaDataType output) {
    return p.a_type == input && p.c_type == output;
  };
  if (arithmetic == CUDA_R_16F && are(CUDA_R_16F, CUDA_R_16F)) return Run<__half>;
  if (arithmetic == CUDA_R_32I && are(CUDA_R_8I, CUDA_R_32I)) return RunOnBytes;
  if (arithmetic == CUDA_R_32F && IsSingle(p, /*complex=*/false)) return Run<float>;
  if (arithmetic == CUDA_R_32F && IsSingle(p, /*complex=*/true)) return Run<std::complex<float>>;
  if (arithmetic == CUDA_R_64F && are(CUDA_R_64F, CUDA_R_64F)) return Run<double>;
  if (arithmetic == CUDA_R_64F && are(CUDA_C_64F, CUDA_C_64F)) return Run<std::complex<double>>;
  return nullptr;
}

bool IsKnown(cublasGemmAlgo_t algorithm) {
  return (algorithm >= CUBLAS_GEMM_DEFAULT && algorithm <= CUBLAS_GEMM_ALGO23) ||
         (algorithm >= CUBLAS_GEMM_DEFAULT_TENSOR_OP &&
          algorithm <= CUBLAS_GEMM_ALGO15_TENSOR_OP) ||
         algorithm == CUBLAS_GEMM_AUTOTUNE;
}

// The checks come in cuBLAS's order.
cublasStatus_t RunEx(const cublasContext& context, const Product& p, cublasComputeType_t compute,
                     cublasGemmAlgo_t algorithm, bool batched) {
  if (p.a_type != p.b_type) return UnsupportedTypes();
  GPUWIRE_CPU_TRY(CheckKnown({p.a_type, p.c_type}));
  if (!IsKnown(algorithm)) return InvalidValue("the algorithm is not a cublasGemmAlgo_t");
  const std::optional<cudaDataType> arithmetic = ArithmeticOf(compute);
  if (batched && !arithmetic) return InvalidValue("the compute type is not a cublasComputeType_t");
  GPUWIRE_CPU_TRY(p.Check());
  const Runner run = RunnerFor(p, arithmetic);
  if (run == nullptr) return UnsupportedTypes();
  if (p.batch.count >= 0) return run(context, p);
  return p.empty() ? CUBLAS_STATUS_SUCCESS : NegativeCount();
}

template <typename T>
cublasStatus_t SingleEx(const cublasContext& context, auto... product) {
  const Product p{product..., Batch{}};
  return IsSingle(p, kIsComplex<T>) ? Run<T>(context, p) : UnsupportedTypes();
}

cublasStatus_t TablesEx(const cublasContext& context, cublasOperation_t transa,
                        cublasOperation_t transb, int64_t m, int64_t n, int64_t k,
                        const void* alpha, const void* a, cudaDataType a_type, int64_t lda,
                        const void* b, cudaDataType b_type, int64_t ldb, const void* beta,
                        const void* c, cudaDataType c_type, int64_t ldc, int64_t count,
                        cublasComputeType_t compute, cublasGemmAlgo_t algorithm) {
  return RunEx(context,
               {transa, transb, m, n, k, alpha, a, a_type, lda, b, b_type, ldb, beta, c, c_type,
                ldc, Batch::OfTables(count)},
               compute, algorithm, /*batched=*/true);
}

cublasStatus_t StridedEx(const cublasContext& context, cublasOperation_t transa,
                         cublasOperation_t transb, int64_t m, int64_t n, int64_t k,
                         const void* alpha, const void* a, cudaDataType a_type, int64_t lda,
                         int64_t stride_a, const void* b, cudaDataType b_type, int64_t ldb,
                         int64_t stride_b, const void* beta, const void* c, cudaDataType c_type,
                         int64_t ldc, int64_t stride_c, int64_t count, cublasComputeType_t compute,
                         cublasGemmAlgo_t algorithm) {
  return RunEx(context,
               {transa,
                transb,
                m,
                n,
                k,
                alpha,
                a,
                a_type,
                lda,
                b,
                b_type,
                ldb,
                beta,
                c,
                c_type,
                ldc,
                {count, stride_a, stride_b, stride_c}},
               compute, algorithm, /*batched=*/true);
}

cublasStatus_t GemmEx(const cublasContext& context, cublasOperation_t transa,
                      cublasOperation_t transb, int64_t m, int64_t n, int64_t k, const void* alpha,
                      const void* a, cudaDataType a_type, int64_t lda, const void* b,
                      cudaDataType b_type, int64_t ldb, const void* beta, const void* c,
                      cudaDataType c_type, int64_t ldc, cublasComputeType_t compute,
                      cublasGemmAlgo_t algorithm) {
  return RunEx(
      context,
      {transa, transb, m, n, k, alpha, a, a_type, lda, b, b_type, ldb, beta, c, c_type, ldc, {}},
      compute, algorithm, /*batched=*/false);
}

}  // namespace

GPUWIRE_BLAS_WIDTHS(cublasSgemmEx, float, 16, SingleEx<T>)
GPUWIRE_BLAS_WIDTHS(cublasCgemmEx, std::complex<float>, 16, SingleEx<T>)
GPUWIRE_BLAS_WIDTHS(cublasCgemm3mEx, std::complex<float>, 16, SingleEx<T>)
GPUWIRE_BLAS_OVERLOADED(cublasGemmEx, 18, GemmEx)
GPUWIRE_BLAS_OVERLOADED(cublasGemmBatchedEx, 19, TablesEx)
GPUWIRE_BLAS_OVERLOADED(cublasGemmStridedBatchedEx, 22, StridedEx)

}  // namespace gpuwire::cpu::blas
