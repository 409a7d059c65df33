// cublas.h's implicit handle, last status and memory, and the routines that make rotations.

#include <cublas.h>

#include <cmath>
#include <thread>

#include "tests/conformance/support.h"

// Calls a routine, and gives its status.
#define STATUS_OF(call) ((call), cublasGetError())

namespace gpuwire::conformance {
namespace {

class LegacyTest : public DeviceTest {
 protected:
  void Open() override { EXPECT_OK(cublasInit()); }
  void Close() override { EXPECT_OK(cublasShutdown()); }

  static void Fail() { cublasSgemm('N', 'N', -1, 1, 1, 1, nullptr, 1, nullptr, 1, 0, nullptr, 1); }

  static void ExpectWorks() {
    const DeviceArray x(false, {3, -4});
    EXPECT_OK(STATUS_OF(cublasSscal(2, 2, x.data(), 1)));
    EXPECT_TRUE(Near({cublasSasum(2, x.data(), 1)}, {14}, 0));
    EXPECT_OK(cublasGetError());
  }
};

TEST_F(LegacyTest, NeedsNoInitAndTakesAnyNumberOfThem) {
  EXPECT_OK(cublasInit());
  ExpectWorks();
  EXPECT_OK(cublasShutdown());
  EXPECT_OK(cublasShutdown());
  ExpectWorks();
}

TEST_F(LegacyTest, GetErrorGivesTheLastRoutinesStatusOnce) {
  Fail();
  EXPECT_STATUS(cublasGetError(), CUBLAS_STATUS_INVALID_VALUE);
  EXPECT_OK(cublasGetError());
  Fail();
  EXPECT_OK(STATUS_OF(cublasSscal(0, 1, nullptr, 1)));
  Fail();
  EXPECT_OK(cublasShutdown());
  EXPECT_OK(cublasGetError());
}

TEST_F(LegacyTest, OtherFunctionsLeaveTheStatusAlone) {
  Fail();
  void* memory = nullptr;
  int version = 0;
  const float one = 1;
  EXPECT_OK(cublasInit());
  EXPECT_OK(cublasGetVersion(&version));
  EXPECT_OK(cublasSetKernelStream(nullptr));
  EXPECT_OK(cublasAlloc(1, sizeof(float), &memory));
  EXPECT_OK(cublasSetVector(1, sizeof(float), &one, 1, memory, 1));
  EXPECT_OK(cublasFree(memory));
  EXPECT_STATUS(cublasFree(memory), CUBLAS_STATUS_INTERNAL_ERROR);
  EXPECT_STATUS(cublasGetError(), CUBLAS_STATUS_INVALID_VALUE);
}

TEST_F(LegacyTest, DeviceResetEndsTheHandleAndItsStatus) {
  if (!InOwnProcess()) return;
  ExpectWorks();
  Fail();
  EXPECT_OK(cudaDeviceReset());
  EXPECT_OK(cublasInit());
  EXPECT_OK(cublasGetError());
  ExpectWorks();
  EXPECT_OK(cudaDeviceReset());
  ExpectWorks();
}

TEST_F(LegacyTest, ThreadsShareTheStatus) {
  std::thread(Fail).join();
  EXPECT_STATUS(cublasGetError(), CUBLAS_STATUS_INVALID_VALUE);
}

TEST_F(LegacyTest, VersionIsThatOfTheLibrary) {
  int version = 0;
  int major = 0;
  EXPECT_AFTER_GOOD(cublasGetVersion(&version), cublasGetVersion(nullptr),
                    CUBLAS_STATUS_INVALID_VALUE);
  EXPECT_OK(cublasGetProperty(MAJOR_VERSION, &major));
  EXPECT_TRUE(version / 10000 == major);
}

TEST_F(LegacyTest, AllocAndFreeShareTheRuntimesMemoryButNotItsLastError) {
  void* memory = nullptr;
  EXPECT_OK(cublasAlloc(5, 3, &memory));
  EXPECT_OK(cudaMemset(memory, 0, 15));
  EXPECT_STATUS(cudaMemset(memory, 0, 16), cudaErrorInvalidValue);
  EXPECT_STATUS(cublasFree(static_cast<char*>(memory) + 1), CUBLAS_STATUS_INTERNAL_ERROR);
  EXPECT_OK(cudaFree(memory));
  EXPECT_OK(cublasFree(nullptr));
  EXPECT_STATUS(cudaGetLastError(), cudaErrorInvalidValue);

  const auto expect_refused = [](int count, int size, cublasStatus_t status) {
    void* address = &count;
    EXPECT_STATUS(cublasAlloc(count, size, &address), status);
    EXPECT_TRUE(address == nullptr);
  };
  expect_refused(0, 4, CUBLAS_STATUS_INVALID_VALUE);
  expect_refused(4, 0, CUBLAS_STATUS_INVALID_VALUE);
  expect_refused(-1, -1, CUBLAS_STATUS_INVALID_VALUE);
  expect_refused(1 << 30, 1 << 20, CUBLAS_STATUS_ALLOC_FAILED);
  EXPECT_OK(cudaGetLastError());
}

TEST_F(LegacyTest, RoutinesRunInTheKernelStream) {
  cudaStream_t stream = nullptr;
  EXPECT_OK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  const DeviceArray x(false, {1, 2});
  EXPECT_OK(cudaDeviceSynchronize());
  EXPECT_OK(cublasSetKernelStream(stream));
  for (int i = 0; i < 10; ++i) EXPECT_OK(STATUS_OF(cublasSscal(2, 2, x.data(), 1)));
  EXPECT_OK(cudaStreamSynchronize(stream));
  EXPECT_TRUE(Near(x.Read(), {1024, 2048}, 0));
  EXPECT_OK(cublasShutdown());
  EXPECT_OK(cudaStreamDestroy(stream));
  ExpectWorks();
}

// Numbers of either width, as the routines take them.
template <typename T, typename Complex>
struct Rotations {
  void (*rotg)(T*, T*, T*, T*);
  void (*complex_rotg)(Complex*, Complex, T*, Complex*);
  void (*rotmg)(T*, T*, T*, const T*, T*);
  void (*rotm)(int, T*, int, T*, int, const T*);

  void ExpectGivens() const {
    const Values in = Random(4);
    T a = in[0], b = in[1], c = 0, s = 0;
    EXPECT_OK(STATUS_OF(rotg(&a, &b, &c, &s)));
    EXPECT_TRUE(Near({std::abs(a), c * in[0] + s * in[1], c * in[1] - s * in[0]},
                     {std::hypot(in[0], in[1]), a, 0}, 1e-5));

    Complex r = {static_cast<T>(in[0]), static_cast<T>(in[1])};
    const Complex second = {static_cast<T>(in[2]), static_cast<T>(in[3])};
    Complex sine = {};
    EXPECT_OK(STATUS_OF(complex_rotg(&r, second, &c, &sine)));
    const double first = std::hypot(in[0], in[1]);
    const double length = std::hypot(first, in[2], in[3]);
    const double scale = 1 / (first * length);
    EXPECT_TRUE(
        Near({c, r.x, r.y, sine.x, sine.y},
             {first / length, in[0] * length / first, in[1] * length / first,
              (in[0] * in[2] + in[1] * in[3]) * scale, (in[1] * in[2] - in[0] * in[3]) * scale},
             1e-5));
  }

  // The rotation that rotmg makes for a pair of numbers must zero the second.
  void ExpectModifiedGivens() const {
    const Values in = Random(2);
    T d1 = 2, d2 = 3, x1 = in[0];
    const T y1 = in[1];
    T param[5] = {};
    EXPECT_OK(STATUS_OF(rotmg(&d1, &d2, &x1, &y1, param)));
    EXPECT_TRUE(Near({d1 * x1 * x1}, {2 * in[0] * in[0] + 3 * in[1] * in[1]}, 1e-5));
    const DeviceArray x(sizeof(T) == 8, {in[0], 7, 2 * in[0]});
    const DeviceArray y(sizeof(T) == 8, {2 * in[1], in[1]});
    EXPECT_OK(STATUS_OF(rotm(0, x.data(), 2, y.data(), -1, param)));
    EXPECT_OK(STATUS_OF(rotm(2, x.data(), 2, y.data(), -1, param)));
    EXPECT_TRUE(Near(x.Read(), {x1, 7, 2 * x1}, 1e-5));
    EXPECT_TRUE(Near(y.Read(), {0, 0}, 1e-5));
  }
};

TEST_F(LegacyTest, RotationsTakeAndGiveHostNumbers) {
  const Rotations<float, cuComplex> floats = {cublasSrotg, cublasCrotg, cublasSrotmg, cublasSrotm};
  const Rotations<double, cuDoubleComplex> doubles = {cublasDrotg, cublasZrotg, cublasDrotmg,
                                                      cublasDrotm};
  for (int i = 0; i < 4; ++i) {
    floats.ExpectGivens();
    floats.ExpectModifiedGivens();
    doubles.ExpectGivens();
    doubles.ExpectModifiedGivens();
  }
}

}  // namespace
}  // namespace gpuwire::conformance
