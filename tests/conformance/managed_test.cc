// Managed memory.

#include <algorithm>
#include <array>
#include <vector>

#include "tests/conformance/host_support.h"

namespace gpuwire::conformance {
namespace {

constexpr int kCount = 1 << 17;
constexpr size_t kBytes = kCount * sizeof(float);
constexpr cudaMemLocation kDevice = {cudaMemLocationTypeDevice, 0};
constexpr cudaMemLocation kHost = {cudaMemLocationTypeHost, 0};
constexpr cudaMemLocation kNoDevice = {cudaMemLocationTypeDevice, 99};

class ManagedMemory : public StreamTest {
 protected:
  void Open() override {
    StreamTest::Open();
    EXPECT_OK(cudaMallocManaged(Out(x_), kBytes, cudaMemAttachGlobal));
    Write(x_, values_ = Random(kCount));
  }

  void Close() override {
    EXPECT_OK(cudaFree(x_));
    StreamTest::Close();
  }

  void Expect(double factor) { EXPECT_TRUE(Near(Read(x_, kCount), Times(factor, values_), 0)); }

  int Attribute(cudaMemRangeAttribute attribute, size_t bytes = kBytes) {
    int value = 77;
    EXPECT_OK(cudaMemRangeGetAttribute(&value, sizeof value, attribute, x_, bytes));
    return value;
  }

  float* x_ = nullptr;
  Values values_;
};

TEST_F(ManagedMemory, HostAndDeviceTakeTurns) {
  for (int round = 0; round < 4; ++round) {
    Scale(2, x_, kCount);
    EXPECT_OK(cudaStreamSynchronize(stream_));
    Expect(2);
    Write(x_, round % 2 == 0 ? values_ : values_ = Random(kCount));
  }
}

TEST_F(ManagedMemory, HostAndDeviceWriteNeighbouringBytes) {
  auto* const bytes = reinterpret_cast<unsigned char*>(x_);
  for (int round = 1; round < 4; ++round) {
    Hold(stream_);
    for (int i = 0; i < 16; i += 2) EXPECT_OK(cudaMemsetAsync(bytes + i, round, 1, stream_));
    released_ = true;
    for (int i = 1; i < 16; i += 2) bytes[i] = 100 + round;
    EXPECT_OK(cudaStreamSynchronize(stream_));
    for (int i = 0; i < 16; ++i) EXPECT_EQ(bytes[i], i % 2 == 0 ? round : 100 + round);
  }
}

TEST_F(ManagedMemory, EachLaunchSeesWhatWasWrittenForIt) {
  constexpr int kPart = kCount / 8;
  for (int part = 0; part < 8; ++part) {
    const Values fresh = Random(kPart);
    std::ranges::copy(fresh, values_.begin() + (ptrdiff_t{part} * kPart));
    Write(x_ + (ptrdiff_t{part} * kPart), fresh);
    Scale(2, x_ + (ptrdiff_t{part} * kPart), kPart);
  }
  EXPECT_OK(cudaDeviceSynchronize());
  Expect(2);
}

TEST_F(ManagedMemory, ACallbackWorksOnItBetweenTwoLaunches) {
  Hold(stream_);
  Scale(2, x_, kCount);
  Queue(stream_, [&] { Write(x_, Times(-4, Read(x_, kCount))); });
  Scale(2, x_, kCount);
  released_ = true;
  EXPECT_OK(cudaStreamSynchronize(stream_));
  Expect(-16);
}

TEST_F(ManagedMemory, ItIsEitherSideOfACopy) {
  const DeviceMemory device(kBytes);
  std::vector<float> pageable(kCount);
  for (const cudaMemcpyKind kind : {cudaMemcpyDefault, cudaMemcpyDeviceToDevice}) {
    EXPECT_OK(cudaMemcpyAsync(device.data(), x_, kBytes, kind, stream_));
    Scale(0, x_, kCount);
    EXPECT_OK(cudaMemcpyAsync(x_, device.data(), kBytes, kind, stream_));
    EXPECT_OK(cudaStreamSynchronize(stream_));
    Expect(1);
  }
  for (const cudaMemcpyKind kind : {cudaMemcpyDefault, cudaMemcpyDeviceToHost}) {
    Scale(2, x_, kCount);
    EXPECT_OK(cudaMemcpyAsync(pageable.data(), x_, kBytes, kind, stream_));
    EXPECT_OK(cudaStreamSynchronize(stream_));
    EXPECT_TRUE(Near(Read(pageable.data(), kCount), values_ = Times(2, values_), 0));
  }
  Write(x_, Times(0, values_));
  EXPECT_OK(cudaMemcpy(x_, pageable.data(), kBytes, cudaMemcpyHostToDevice));
  EXPECT_OK(cudaDeviceSynchronize());
  Expect(1);
  EXPECT_AFTER_GOOD(cudaMemset(x_, 0, kBytes), cudaMemset(x_ + 1, 0, kBytes),
                    cudaErrorInvalidValue);
}

TEST_F(ManagedMemory, ItHoldsScalarsInEitherPointerMode) {
  for (const cublasPointerMode_t mode : {CUBLAS_POINTER_MODE_HOST, CUBLAS_POINTER_MODE_DEVICE}) {
    EXPECT_OK(cublasSetPointerMode(blas_, mode));
    Write(x_, {3, 4, -5, 0});
    EXPECT_OK(cublasSscal(blas_, 2, x_, x_ + 1, 1));
    EXPECT_OK(cublasSasum(blas_, 2, x_ + 1, 1, x_ + 3));
    EXPECT_OK(cudaStreamSynchronize(stream_));
    EXPECT_TRUE(Near(Read(x_, 4), {3, 12, -15, 27}, 0));
  }
}

TEST_F(ManagedMemory, PrefetchesAreRemembered) {
  EXPECT_EQ(Attribute(cudaMemRangeAttributeLastPrefetchLocation), cudaInvalidDeviceId);
  EXPECT_AFTER_GOOD(cudaMemPrefetchAsync(x_, kBytes, kDevice, 0, stream_),
                    cudaMemPrefetchAsync(x_, kBytes, kNoDevice, 0, stream_),
                    cudaErrorInvalidDevice);
  EXPECT_OK(cudaStreamSynchronize(stream_));
  EXPECT_EQ(Attribute(cudaMemRangeAttributeLastPrefetchLocation), 0);
  EXPECT_OK(cudaMemPrefetchAsync(x_, 4096, kHost, 0, stream_));
  EXPECT_OK(cudaStreamSynchronize(stream_));
  EXPECT_EQ(Attribute(cudaMemRangeAttributeLastPrefetchLocation), cudaInvalidDeviceId);
  EXPECT_EQ(Attribute(cudaMemRangeAttributeLastPrefetchLocationType, 8), cudaMemLocationTypeHost);
  Expect(1);

  const DeviceMemory device(64);
  EXPECT_STATUS(cudaMemPrefetchAsync(device.data(), 64, kDevice, 0, stream_),
                cudaErrorInvalidValue);
  EXPECT_STATUS(cudaMemPrefetchAsync(x_, 0, kDevice, 0, stream_), cudaErrorInvalidValue);
  EXPECT_STATUS(cudaMemPrefetchAsync(x_, kBytes + 1, kDevice, 0, stream_), cudaErrorInvalidValue);
  EXPECT_STATUS(cudaMemPrefetchAsync(x_, kBytes, kDevice, 1, stream_), cudaErrorInvalidValue);
}

TEST_F(ManagedMemory, AdviceIsRememberedByPage) {
  EXPECT_OK(cudaMemAdvise(x_, kBytes, cudaMemAdviseSetReadMostly, kNoDevice));
  EXPECT_EQ(Attribute(cudaMemRangeAttributeReadMostly), 1);
  EXPECT_OK(cudaMemAdvise(x_ + 1250, 8, cudaMemAdviseUnsetReadMostly, kDevice));
  EXPECT_EQ(Attribute(cudaMemRangeAttributeReadMostly), 0);
  EXPECT_EQ(Attribute(cudaMemRangeAttributeReadMostly, 4096), 1);
  EXPECT_AFTER_GOOD(cudaMemAdvise(x_, kBytes, cudaMemAdviseSetPreferredLocation, kHost),
                    cudaMemAdvise(x_, kBytes, cudaMemAdviseSetPreferredLocation, kNoDevice),
                    cudaErrorInvalidValue);
  EXPECT_OK(cudaMemAdvise(x_, kBytes, cudaMemAdviseSetAccessedBy, kDevice));
  EXPECT_OK(cudaMemAdvise(x_, kBytes, cudaMemAdviseSetAccessedBy, kHost));
  EXPECT_STATUS(cudaMemAdvise(x_, kBytes, Unknown<cudaMemoryAdvise>(), kDevice),
                cudaErrorInvalidValue);

  std::array<int, 4> found = {};
  void* data[] = {found.data(), &found[1]};
  size_t sizes[] = {4, 12};
  cudaMemRangeAttribute attributes[] = {cudaMemRangeAttributePreferredLocation,
                                        cudaMemRangeAttributeAccessedBy};
  EXPECT_OK(cudaMemRangeGetAttributes(data, sizes, attributes, 2, x_, kBytes));
  EXPECT_TRUE(Near({found.begin(), found.end()}, {-1, 0, -1, -2}, 0));
  EXPECT_STATUS(cudaMemRangeGetAttribute(found.data(), 8, attributes[0], x_, kBytes),
                cudaErrorInvalidValue);
  EXPECT_STATUS(cudaMemRangeGetAttribute(found.data(), 6, attributes[1], x_, kBytes),
                cudaErrorInvalidValue);
  EXPECT_STATUS(cudaMemRangeGetAttribute(found.data(), 4, attributes[0], x_, 0),
                cudaErrorInvalidValue);
  Scale(2, x_, kCount);
  EXPECT_OK(cudaStreamSynchronize(stream_));
  Expect(2);
}

TEST_F(ManagedMemory, AWholeAllocationIsAttachedToAStream) {
  EXPECT_AFTER_GOOD(cudaStreamAttachMemAsync(stream_, x_, 0, cudaMemAttachSingle),
                    cudaStreamAttachMemAsync(nullptr, x_, 0, cudaMemAttachSingle),
                    cudaErrorInvalidValue);
  EXPECT_STATUS(cudaStreamAttachMemAsync(stream_, x_, 8, cudaMemAttachGlobal),
                cudaErrorInvalidValue);
  EXPECT_STATUS(cudaStreamAttachMemAsync(stream_, x_ + 2, 0, cudaMemAttachGlobal),
                cudaErrorInvalidValue);
  Scale(2, x_, kCount);
  EXPECT_OK(cudaStreamAttachMemAsync(stream_, x_, kBytes, cudaMemAttachHost));
  EXPECT_OK(cudaStreamSynchronize(stream_));
  Expect(2);
}

TEST_F(ManagedMemory, AttributesAndBadArguments) {
  cudaPointerAttributes attributes = {};
  EXPECT_OK(cudaPointerGetAttributes(&attributes, x_ + 1));
  EXPECT_TRUE(attributes.type == cudaMemoryTypeManaged && attributes.device == 0 &&
              attributes.devicePointer == x_ + 1 && attributes.hostPointer == x_ + 1);
  void* pointer = &pointer;
  EXPECT_OK(cudaMallocManaged(&pointer, 0, cudaMemAttachHost));
  EXPECT_EQ(pointer, nullptr);
  EXPECT_STATUS(cudaMallocManaged(&pointer, 8, cudaMemAttachSingle), cudaErrorInvalidValue);
  EXPECT_STATUS(cudaMallocManaged(nullptr, 8, cudaMemAttachGlobal), cudaErrorInvalidValue);
  EXPECT_STATUS(cudaHostGetDevicePointer(&pointer, x_, 0), cudaErrorInvalidValue);
  EXPECT_STATUS(cudaFree(x_ + 2), cudaErrorInvalidValue);
}

}  // namespace
}  // namespace gpuwire::conformance
