// The product of general matrices, which all forms of gemm share.

#ifndef GPUWIRE_SERVER_BACKEND_CPU_BLAS_GEMM_H_
#define GPUWIRE_SERVER_BACKEND_CPU_BLAS_GEMM_H_

#include <cstdint>

#include "server/backend/cpu/blas_batch.h"

namespace gpuwire::cpu::blas {

// The arguments of C = alpha * op(A) * op(B) + beta * C.
struct Product {
  [[nodiscard]] bool empty() const { return m == 0 || n == 0 || batch.count == 0; }

  [[nodiscard]] cublasStatus_t Check() const;

  [[nodiscard]] Matrices A() const {
    const bool plain = transa == CUBLAS_OP_N;
    return {a, a_type, plain ? m : k, plain ? k : m, lda, batch.left, batch.tables};
  }
  [[nodiscard]] Matrices B() const {
    const bool plain = transb == CUBLAS_OP_N;
    return {b, b_type, plain ? k : n, plain ? n : k, ldb, batch.right, batch.tables};
  }
  [[nodiscard]] Matrices C() const { return {c, c_type, m, n, ldc, batch.output, batch.tables}; }

  cublasOperation_t transa, transb;
  int64_t m, n, k;
  const void* alpha;
  const void* a;
  cudaDataType a_type;
  int64_t lda;
  const void* b;
  cudaDataType b_type;
  int64_t ldb;
  const void* beta;
  const void* c;
  cudaDataType c_type;
  int64_t ldc;
  Batch batch;
};

// Checks and queues a product. The caller has made sure that the matrices' types go with Factor,
// the type of alpha and beta: float, double, their complex forms, __half, or uint32_t for integers.
template <typename Factor>
cublasStatus_t Run(const cublasContext& context, const Product& p);

}  // namespace gpuwire::cpu::blas

#endif  // GPUWIRE_SERVER_BACKEND_CPU_BLAS_GEMM_H_
