// Which types, algorithms and alignments cuBLAS's Ex functions take.

#include <memory>

#include "tests/conformance/blas_support.h"

namespace gpuwire::conformance {
namespace {

constexpr cudaDataType kS = CUDA_R_32F, kD = CUDA_R_64F, kC = CUDA_C_32F, kH = CUDA_R_16F;
constexpr cudaDataType kUnknown = CUDA_R_8F_E4M3;  // To these functions.
constexpr int kInvalid = CUBLAS_STATUS_INVALID_VALUE, kUnsupported = CUBLAS_STATUS_NOT_SUPPORTED;

// Its operands are large enough for every type.
class BlasTypes : public BlasTest {
 protected:
  void Open() override {
    BlasTest::Open();
    memory_ = std::make_unique<DeviceArray>(true, Values(3 * kBytes / sizeof(double)));
    a_ = memory_->data(), b_ = memory_->data(kBytes), c_ = memory_->data(2 * kBytes);
  }

  static constexpr size_t kBytes = 4096;
  std::unique_ptr<DeviceArray> memory_;
  Address a_, b_, c_;
  alignas(16) float scalar_[12] = {1};
};

TEST_F(BlasTypes, VectorRoutinesRefuseMixtures) {
  void* const s = scalar_;
  cublasHandle_t h = handle();
  // Some tell an unknown type from one that does not go with the others.
  const auto expect = [](int if_unknown, const std::function<cublasStatus_t(cudaDataType)>& call) {
    EXPECT_AFTER_GOOD(call(kS), call(kD), kUnsupported);
    EXPECT_AFTER_GOOD(call(kS), call(CUDA_R_32I), kUnsupported);
    EXPECT_AFTER_GOOD(call(kS), call(kUnknown), if_unknown);
  };
  using T = cudaDataType;
  expect(kInvalid, [&](T t) { return cublasAxpyEx(h, 4, s, t, a_, kS, 1, b_, kS, 1, kS); });
  expect(kInvalid, [&](T t) { return cublasAxpyEx(h, 4, s, kS, a_, kS, 1, b_, t, 1, kS); });
  expect(kInvalid, [&](T t) { return cublasScalEx(h, 4, s, kS, a_, kH, 1, t); });
  expect(kInvalid, [&](T t) { return cublasNrm2Ex(h, 4, a_, kC, 1, s, t, kS); });
  expect(kInvalid, [&](T t) { return cublasDotEx(h, 4, a_, kS, 1, b_, kS, 1, s, t, kS); });
  expect(kInvalid, [&](T t) { return cublasDotcEx(h, 0, a_, t, 1, b_, kS, 1, s, kS, kS); });
  expect(kUnsupported, [&](T t) { return cublasAsumEx(h, 4, a_, kH, 1, s, t, kS); });
  expect(kUnsupported, [&](T t) { return cublasCopyEx(h, 4, a_, kS, 1, b_, t, 1); });
  expect(kUnsupported, [&](T t) { return cublasSwapEx(h, 4, a_, t, 1, b_, kS, 1); });
  expect(kUnsupported, [&](T t) { return cublasRotEx(h, 4, a_, kC, 1, b_, kC, 1, s, s, t, kC); });
  expect(kUnsupported, [&](T t) { return cublasRotmEx(h, 4, a_, kS, 1, b_, kS, 1, s, t, kS); });
  float* const f = scalar_;
  expect(kUnsupported, [&](T t) { return cublasRotgEx(h, f, f + 2, kS, f + 4, f + 6, t, kS); });
  expect(kUnsupported, [&](T t) {
    return cublasRotmgEx(h, f, kS, f + 2, t, f + 4, kS, f + 6, kS, f + 7, kS, kS);
  });
  EXPECT_STATUS(cublasRotgEx(h, f, f + 2, kC, f + 4, f + 6, kC, kC), kUnsupported);
  int index = 0;
  EXPECT_AFTER_GOOD(cublasIamaxEx(h, 4, a_, kS, 1, &index),
                    cublasIamaxEx(h, 4, a_, CUDA_R_8I, 1, &index), kUnsupported);
}

struct GemmEx {
  [[nodiscard]] cublasStatus_t Run() const {
    if (strided) {
      return cublasGemmStridedBatchedEx(handle, CUBLAS_OP_T, CUBLAS_OP_N, 4, 4, 4, scalar, a,
                                        a_type, lda, stride, b, b_type, 8, 64, scalar, c, c_type, 8,
                                        64, 2, compute, algo);
    }
    return cublasGemmEx(handle, CUBLAS_OP_T, CUBLAS_OP_N, 4, 4, 4, scalar, a, a_type, lda, b,
                        b_type, 8, scalar, c, c_type, 8, compute, algo);
  }

  cublasHandle_t handle;
  bool strided;
  const void* scalar;
  char* a;
  Address b, c;
  cudaDataType a_type, b_type, c_type;
  cublasComputeType_t compute;
  cublasGemmAlgo_t algo = CUBLAS_GEMM_DEFAULT;
  int lda = 8;
  int stride = 64;
};

TEST_F(BlasTypes, GemmExChecksItsTypesAndAlgorithm) {
  for (const bool strided : {false, true}) {
    const GemmEx gemm{handle(), strided, scalar_, a_, b_, c_, kH, kH, kS, CUBLAS_COMPUTE_32F};
    EXPECT_CHANGE_GIVES(gemm, a_type = kS, kUnsupported);
    EXPECT_CHANGE_GIVES(gemm, c_type = kD, kUnsupported);
    EXPECT_CHANGE_GIVES(gemm, c_type = CUDA_R_16BF, kUnsupported);
    EXPECT_CHANGE_GIVES(gemm, c_type = kUnknown, kInvalid);
    EXPECT_CHANGE_GIVES(gemm, compute = CUBLAS_COMPUTE_16F, kUnsupported);
    EXPECT_CHANGE_GIVES(gemm, compute = CUBLAS_COMPUTE_64F, kUnsupported);
    EXPECT_CHANGE_GIVES(gemm, compute = Unknown<cublasComputeType_t>(),
                        strided ? kInvalid : kUnsupported);
    EXPECT_CHANGE_GIVES(gemm, compute = CUBLAS_COMPUTE_32F_FAST_TF32, 0);
    EXPECT_CHANGE_GIVES(gemm, compute = CUBLAS_COMPUTE_32F_PEDANTIC, 0);
    EXPECT_CHANGE_GIVES(gemm, compute = Unknown<cublasComputeType_t>(kC), 0);
    EXPECT_CHANGE_GIVES(gemm, algo = CUBLAS_GEMM_ALGO15_TENSOR_OP, 0);
    EXPECT_CHANGE_GIVES(gemm, algo = Unknown<cublasGemmAlgo_t>(24), kInvalid);
  }
}

TEST_F(BlasTypes, ProductsOfIntegersNeedMultiplesOfFour) {
  const int one = 1;
  const GemmEx gemm{handle(), true,      &one,      a_,         b_,
                    c_,       CUDA_R_8I, CUDA_R_8I, CUDA_R_32I, CUBLAS_COMPUTE_32I};
  EXPECT_CHANGE_GIVES(gemm, lda = 10, kUnsupported);
  EXPECT_CHANGE_GIVES(gemm, stride = 66, kUnsupported);
  EXPECT_CHANGE_GIVES(gemm, a += 2, kUnsupported);
  EXPECT_CHANGE_GIVES(gemm, a += 4, 0);
}

TEST_F(BlasTypes, SinglePrecisionProductsRefuseOtherTypes) {
  scalar_[0] = 2;
  const Address s{scalar_};
  const auto sgemm = [&](cudaDataType t) {
    return cublasSgemmEx(handle(), CUBLAS_OP_N, CUBLAS_OP_N, 4, 4, 4, s, a_, kS, 4, b_, kS, 4, s,
                         c_, t, 4);
  };
  const auto cgemm = [&](cudaDataType t) {
    return cublasCgemmEx(handle(), CUBLAS_OP_N, CUBLAS_OP_N, 4, 4, 4, s, a_, t, 4, b_, t, 4, s, c_,
                         kC, 4);
  };
  const auto herk = [&](cudaDataType t, int k) {
    return cublasCherk3mEx(handle(), CUBLAS_FILL_MODE_LOWER, CUBLAS_OP_N, 4, k, s, a_, t, 4, s, c_,
                           kC, 4);
  };
  EXPECT_AFTER_GOOD(sgemm(kS), sgemm(kH), kUnsupported);
  EXPECT_AFTER_GOOD(cgemm(kC), cgemm(kS), kUnsupported);
  EXPECT_AFTER_GOOD(herk(kC, 4), herk(CUDA_C_64F, 4), kUnsupported);
  EXPECT_AFTER_GOOD(herk(kC, 4), herk(kUnknown, 4), kInvalid);
  EXPECT_AFTER_GOOD(herk(kC, 4), herk(kC, 0), kUnsupported);
}

}  // namespace
}  // namespace gpuwire::conformance
