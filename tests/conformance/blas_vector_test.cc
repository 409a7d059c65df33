// cuBLAS's handle, and its routines on vectors.

#include <cstdlib>
#include <utility>

#include "tests/conformance/blas_support.h"

namespace gpuwire::conformance {
namespace {

using BlasHandle = BlasTest;
using BlasVectors = RoutineTest;

TEST_F(BlasHandle, ReportsItsVersion) {
  int version = 0;
  int major = -1;
  int minor = -1;
  int patch = -1;
  EXPECT_OK(cublasGetVersion(handle(), &version));
  EXPECT_OK(cublasGetProperty(MAJOR_VERSION, &major));
  EXPECT_OK(cublasGetProperty(MINOR_VERSION, &minor));
  EXPECT_OK(cublasGetProperty(PATCH_LEVEL, &patch));
  EXPECT_EQ(major, CUBLAS_VER_MAJOR);
  EXPECT_EQ(version, major * 10000 + minor * 100 + patch);
  EXPECT_STATUS(cublasGetProperty(Unknown<libraryPropertyType>(3), &major),
                CUBLAS_STATUS_INVALID_VALUE);
}

template <typename Mode>
void ExpectModeIsKept(cublasHandle_t handle, cublasStatus_t (*set)(cublasHandle_t, Mode),
                      cublasStatus_t (*get)(cublasHandle_t, Mode*), Mode other) {
  Mode mode = other;
  EXPECT_OK(get(handle, &mode));
  EXPECT_TRUE(mode == Mode{});
  EXPECT_AFTER_GOOD(set(handle, other), set(handle, Unknown<Mode>()), CUBLAS_STATUS_INVALID_VALUE);
  EXPECT_STATUS(set(nullptr, other), CUBLAS_STATUS_NOT_INITIALIZED);
  EXPECT_AFTER_GOOD(get(handle, &mode), get(handle, nullptr), CUBLAS_STATUS_INVALID_VALUE);
  EXPECT_TRUE(mode == other);
}

TEST_F(BlasHandle, KeepsItsModes) {
  ExpectModeIsKept(handle(), cublasSetPointerMode, cublasGetPointerMode,
                   CUBLAS_POINTER_MODE_DEVICE);
  ExpectModeIsKept(handle(), cublasSetMathMode, cublasGetMathMode, CUBLAS_TF32_TENSOR_OP_MATH);
  ExpectModeIsKept(handle(), cublasSetAtomicsMode, cublasGetAtomicsMode, CUBLAS_ATOMICS_ALLOWED);
}

TEST_F(BlasHandle, WasBuiltForThisMajorVersionOfCuda) {
  EXPECT_EQ(cublasGetCudartVersion() / 1000, CUDART_VERSION / 1000);
}

TEST_F(BlasHandle, KeepsATargetOfUpToAllMultiprocessors) {
  int all = 0;
  int target = -1;
  EXPECT_OK(cudaDeviceGetAttribute(&all, cudaDevAttrMultiProcessorCount, 0));
  EXPECT_OK(cublasGetSmCountTarget(handle(), &target));
  EXPECT_EQ(target, 0);
  for (const int bad : {-1, all + 1}) {
    EXPECT_AFTER_GOOD(cublasSetSmCountTarget(handle(), all), cublasSetSmCountTarget(handle(), bad),
                      CUBLAS_STATUS_INVALID_VALUE);
  }
  EXPECT_AFTER_GOOD(cublasGetSmCountTarget(handle(), &target),
                    cublasGetSmCountTarget(handle(), nullptr), CUBLAS_STATUS_INVALID_VALUE);
  EXPECT_EQ(target, all);
  EXPECT_STATUS(cublasSetSmCountTarget(nullptr, 1), CUBLAS_STATUS_NOT_INITIALIZED);
}

TEST_F(BlasHandle, UsesAWorkspaceUntilItsStreamIsSet) {
  constexpr size_t kBytes = 1 << 20;
  const DeviceMemory workspace(kBytes);
  const DeviceArray x(false, {3, 4});
  const DeviceArray sum(false, {0});
  const auto dot = [&] { return cublasSdot(handle(), 2, x.data(), 1, x.data(), 1, sum.data()); };
  EXPECT_OK(cublasSetPointerMode(handle(), CUBLAS_POINTER_MODE_DEVICE));
  for (int pass = 0; pass < 2; ++pass) {
    EXPECT_OK(cublasSetWorkspace(handle(), workspace.data(), kBytes));
    EXPECT_OK(dot());
    EXPECT_OK(cublasSetWorkspace(handle(), workspace.data(), 0));
    // The CPU backend needs none.
    EXPECT_STATUS(dot(), OnCpuBackend() ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_NOT_SUPPORTED);
    EXPECT_OK(cublasSetStream(handle(), nullptr));
    EXPECT_OK(dot());
  }
  EXPECT_TRUE(Near(sum.Read(), {25}, 0));
  EXPECT_STATUS(cublasSetWorkspace(nullptr, workspace.data(), kBytes),
                CUBLAS_STATUS_NOT_INITIALIZED);
  OnCpuOnly([&] {
    EXPECT_STATUS(cublasSetWorkspace(handle(), workspace.data(256), kBytes),
                  CUBLAS_STATUS_INVALID_VALUE);
  });
}

TEST_F(BlasHandle, MustExist) {
  EXPECT_STATUS(cublasCreate(nullptr), CUBLAS_STATUS_INVALID_VALUE);
  EXPECT_STATUS(cublasDestroy(nullptr), CUBLAS_STATUS_NOT_INITIALIZED);
}

TEST_F(BlasHandle, QueuesOnItsStreamWithEachCallsOwnScalar) {
  const DeviceArray ones(false, Values(100, 1));
  const DeviceArray sum(false, Values(100));
  cudaStream_t stream = nullptr;
  cudaStream_t reported = cudaStreamLegacy;
  EXPECT_OK(cublasGetStream(handle(), &reported));
  EXPECT_EQ(reported, nullptr);
  EXPECT_OK(cudaStreamCreate(&stream));
  EXPECT_OK(cublasSetStream(handle(), stream));
  EXPECT_OK(cublasGetStream(handle(), &reported));
  EXPECT_EQ(reported, stream);
  for (int i = 1; i <= 200; ++i) {
    const auto alpha = static_cast<float>(i);
    EXPECT_OK(cublasSaxpy(handle(), 100, &alpha, ones.data(), 1, sum.data(), 1));
  }
  EXPECT_TRUE(Near(sum.Read(), Values(100, 20100), 0));
  EXPECT_OK(cublasSetStream(handle(), nullptr));
  EXPECT_OK(cudaStreamDestroy(stream));
}

struct Axpy {
  BlasForm form;
  cublasHandle_t handle;
  int n;
  Address alpha;
  Address x;
  int incx;
  Address y;
  int incy;

  [[nodiscard]] cublasStatus_t Run() const {
    const cudaDataType in = form.in().data, exec = form.scalar().data;
    if (form.ex())
      return GPUWIRE_CALL_WIDTH(form, cublasAxpyEx, handle, n, alpha, exec, x, in, incx, y, in,
                                incy, exec);
    return GPUWIRE_CALL_FORM(form, axpy, handle, n, alpha, x, incx, y, incy);
  }
};

struct Scal {
  BlasForm form;
  bool real_alpha;
  cublasHandle_t handle;
  int n;
  Address alpha;
  Address x;
  int incx;

  [[nodiscard]] cublasStatus_t Run() const {
    const cudaDataType in = form.in().data, exec = form.scalar().data;
    if (form.ex())
      return GPUWIRE_CALL_WIDTH(form, cublasScalEx, handle, n, alpha, exec, x, in, incx, exec);
    if (!real_alpha || !form.complex())
      return GPUWIRE_CALL_FORM(form, scal, handle, n, alpha, x, incx);
    return GPUWIRE_CALL_EITHER(form, cublasCsscal, cublasZdscal, handle, n, alpha, x, incx);
  }
};

TEST_P(BlasVectors, AxpyAddsAMultiple) {
  for (const auto mode : {CUBLAS_POINTER_MODE_HOST, CUBLAS_POINTER_MODE_DEVICE}) {
    SetPointerMode(mode);
    for (const auto [n, incx, incy] :
         {Steps{1001, 1, 1}, {37, 2, -3}, {37, -2, 1}, {5, 0, 2}, {0, 1, 1}, {-1, 1, 1}}) {
      const Complex alpha = RandomScalar();
      const Operand x = MakeRandom(int64_t{n - 1} * std::abs(incx) + 1);
      const Operand y = MakeRandom(int64_t{n - 1} * std::abs(incy) + 1);
      Elements expected = y.initial;
      for (int i = 0; i < n; ++i) {
        expected[VectorIndex(i, n, incy)] += alpha * x.initial[VectorIndex(i, n, incx)];
      }
      EXPECT_OK(
          (Axpy{GetParam(), handle(), n, Scalar(alpha), x.data(), incx, y.data(), incy}.Run()));
      EXPECT_TRUE(Holds(y, expected)) << n << ", " << incx << ", " << incy << ", mode " << mode;
    }
  }
}

TEST_P(BlasVectors, ScalMultipliesUnlessTheIncrementIsNotPositive) {
  for (const auto mode : {CUBLAS_POINTER_MODE_HOST, CUBLAS_POINTER_MODE_DEVICE}) {
    SetPointerMode(mode);
    for (const bool real : {false, true}) {
      for (const auto& [n, incx] : {std::pair{1001, 1}, {37, 3}, {5, 0}, {5, -1}, {0, 1}}) {
        const Complex alpha = real ? RandomScalar().real() : RandomScalar();
        const Operand x = MakeRandom(int64_t{n - 1} * std::abs(incx) + 1);
        Elements expected = x.initial;
        for (int64_t i = 0; i < n && incx > 0; ++i) expected[i * incx] *= alpha;
        EXPECT_OK((Scal{GetParam(), real, handle(), n, Scalar(alpha), x.data(), incx}.Run()));
        EXPECT_TRUE(Holds(x, expected)) << n << ", " << incx << ", " << real << ", mode " << mode;
      }
    }
  }
}

TEST_P(BlasVectors, DeviceScalarsAreReadInStreamOrder) {
  SetPointerMode(CUBLAS_POINTER_MODE_DEVICE);
  const Operand factor = Make({2}, GetParam().scalar());
  const Operand x = Make({1, -3});
  EXPECT_OK(
      (Scal{{GetParam().type, GetParam().wide}, false, handle(), 1, Scalar(4), factor.data(), 1}
           .Run()));
  EXPECT_OK((Scal{GetParam(), false, handle(), 2, factor.data(), x.data(), 1}.Run()));
  EXPECT_TRUE(Holds(x, {8, -24}));
}

TEST_P(BlasVectors, NeedAHandle) {
  const Axpy axpy{GetParam(),           handle(), 4, Scalar(2), MakeRandom(4).data(), 1,
                  MakeRandom(4).data(), 1};
  const Scal scal{GetParam(), false, handle(), 4, axpy.alpha, axpy.x, 1};
  EXPECT_CHANGE_GIVES(axpy, handle = nullptr, CUBLAS_STATUS_NOT_INITIALIZED);
  EXPECT_CHANGE_GIVES(scal, handle = nullptr, CUBLAS_STATUS_NOT_INITIALIZED);
}

INSTANTIATE_TEST_SUITE_P(Forms, BlasVectors, testing::ValuesIn(VectorForms()),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace gpuwire::conformance
