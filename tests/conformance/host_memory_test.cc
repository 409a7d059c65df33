// Pinned, registered and mapped memory.

#include <functional>
#include <vector>

#include "tests/conformance/host_support.h"

namespace gpuwire::conformance {
namespace {

constexpr int kCount = 300001;  // More than a chunk, and no round number.
constexpr size_t kBytes = kCount * sizeof(float);

enum class Source { kAllocated, kWriteCombined, kRegistered };

class PinnedMemory : public StreamTest, public testing::WithParamInterface<Source> {
 protected:
  void Open() override {
    StreamTest::Open();
    if (GetParam() == Source::kRegistered) {
      host_ = storage_.data() + 3;
      EXPECT_OK(cudaHostRegister(host_, kBytes, cudaHostRegisterDefault));
    } else if (GetParam() == Source::kAllocated) {
      EXPECT_OK(cudaMallocHost(Out(host_), kBytes));
    } else {
      EXPECT_OK(
          cudaHostAlloc(Out(host_), kBytes, cudaHostAllocWriteCombined | cudaHostAllocMapped));
    }
    values_ = Random(kCount);
    Write(host_, values_);
    EXPECT_OK(cudaMalloc(Out(device_), kBytes));
  }

  void Close() override {
    EXPECT_OK(GetParam() == Source::kRegistered ? cudaHostUnregister(host_) : cudaFreeHost(host_));
    EXPECT_OK(cudaFree(device_));
    StreamTest::Close();
  }

  cudaError_t Upload(size_t bytes = kBytes) {
    return cudaMemcpyAsync(device_, host_, bytes, cudaMemcpyHostToDevice, stream_);
  }

  cudaError_t Download(size_t bytes = kBytes) {
    return cudaMemcpyAsync(host_, device_, bytes, cudaMemcpyDeviceToHost, stream_);
  }

  void ExpectHost(double factor) {
    EXPECT_TRUE(Near(Read(host_, kCount), Times(factor, values_), 0));
  }

  std::vector<float> storage_ = std::vector<float>(kCount + 8);
  Values values_;
  float* host_ = nullptr;
  float* device_ = nullptr;
};

INSTANTIATE_TEST_SUITE_P(Sources, PinnedMemory,
                         testing::Values(Source::kAllocated, Source::kWriteCombined,
                                         Source::kRegistered));

TEST_P(PinnedMemory, ADownloadIsThereAfterEveryKindOfSynchronisation) {
  cudaEvent_t event = nullptr;
  EXPECT_OK(cudaEventCreate(&event));
  float unused = 0;
  const std::function<void()> waits[] = {
      [&] { EXPECT_OK(cudaStreamSynchronize(stream_)); },
      [&] { EXPECT_OK(cudaDeviceSynchronize()); }, [&] { EXPECT_OK(cudaEventSynchronize(event)); },
      [&] { EXPECT_OK(cublasSasum(blas_, 1, device_, 1, &unused)); },
      [&] {
        std::atomic<bool> reached = false;
        Queue(stream_, [&] { reached = true; });
        while (!reached) std::this_thread::yield();
      }};
  EXPECT_OK(Upload());
  double factor = 1;
  for (const std::function<void()>& wait : waits) {
    Scale(2, device_, kCount);
    EXPECT_OK(Download());
    EXPECT_OK(cudaEventRecord(event, stream_));
    wait();
    ExpectHost(factor *= 2);
  }
  EXPECT_OK(cudaEventDestroy(event));
}

TEST_P(PinnedMemory, CopiesReturnAtOnceAndUseTheMemoryWhenTheStreamGetsThere) {
  Hold(stream_);
  EXPECT_OK(Upload());
  Scale(2, device_, kCount);
  EXPECT_OK(Download());
  EXPECT_STATUS(cudaStreamQuery(stream_), cudaErrorNotReady);
  ExpectHost(1);
  Write(host_, Times(4, values_));
  released_ = true;
  EXPECT_OK(cudaStreamSynchronize(stream_));
  ExpectHost(8);
}

TEST_P(PinnedMemory, AnUploadSendsWhatADownloadBeforeItBrings) {
  EXPECT_OK(Upload());
  for (int round = 0; round < 3; ++round) {
    Scale(2, device_, kCount);
    EXPECT_OK(Download());
    EXPECT_OK(cudaMemsetAsync(device_, 0, kBytes, stream_));
    EXPECT_OK(Upload());
  }
  EXPECT_OK(Download());
  EXPECT_OK(cudaStreamSynchronize(stream_));
  ExpectHost(8);
}

TEST_P(PinnedMemory, ACallbackSeesTheDownloadAndFeedsTheUpload) {
  EXPECT_OK(Upload());
  for (int round = 0; round < 2; ++round) {
    Scale(2, device_, kCount);
    EXPECT_OK(Download());
    Queue(stream_, [&] { Write(host_, Times(-4, Read(host_, kCount))); });
    EXPECT_OK(Upload());
  }
  EXPECT_OK(Download());
  EXPECT_OK(cudaStreamSynchronize(stream_));
  ExpectHost(64);
}

TEST_P(PinnedMemory, BlockingCopiesComeAfterTheLegacyStream) {
  std::vector<float> pageable(kCount);
  EXPECT_OK(cudaMemcpy(device_, host_, kBytes, cudaMemcpyHostToDevice));
  Write(host_, Times(0, values_));
  EXPECT_OK(cudaMemcpyAsync(host_, device_, kBytes, cudaMemcpyDeviceToHost, nullptr));
  EXPECT_OK(cudaMemcpy(pageable.data(), host_, kBytes, cudaMemcpyHostToHost));
  EXPECT_TRUE(Near(Read(pageable.data(), kCount), values_, 0));

  Queue(nullptr, [&] { Write(host_, Times(2, values_)); });
  EXPECT_OK(cudaMemcpy(device_, host_, kBytes, cudaMemcpyDefault));
  EXPECT_OK(cudaMemcpy(pageable.data(), device_, kBytes, cudaMemcpyDefault));
  EXPECT_TRUE(Near(Read(pageable.data(), kCount), Times(2, values_), 0));
}

TEST_P(PinnedMemory, StridedCopiesLeaveTheGaps) {
  constexpr int kRows = 70, kColumns = 1000, kLeading = 101;
  Hold(stream_);
  EXPECT_OK(cublasSetMatrixAsync(kRows, kColumns, 4, host_ + 5, kLeading, device_, kRows, stream_));
  Scale(2, device_, kRows * kColumns);
  EXPECT_OK(cublasGetMatrixAsync(kRows, kColumns, 4, device_, kRows, host_ + 5, kLeading, stream_));
  released_ = true;
  EXPECT_OK(cudaStreamSynchronize(stream_));
  for (int i = 0; i < kRows * kColumns; ++i) values_[5 + (i / kRows * kLeading) + (i % kRows)] *= 2;
  ExpectHost(1);
}

TEST_P(PinnedMemory, TheDeviceUsesItInPlace) {
  float* mapped = nullptr;
  EXPECT_OK(cudaHostGetDevicePointer(Out(mapped), host_ + 1, 0));
  --mapped;
  for (float* operand : {mapped, host_, mapped}) {
    Write(host_, values_ = Random(kCount));
    Scale(2, operand, kCount);
    EXPECT_OK(Upload());
    Scale(0, operand, kCount);
    Scale(2, device_, kCount);
    EXPECT_OK(Download());
    Scale(2, operand, kCount);
    EXPECT_OK(cudaStreamSynchronize(stream_));
    ExpectHost(8);
  }
  EXPECT_OK(cudaMemset(mapped, 0, kBytes));
  ExpectHost(0);
}

TEST_P(PinnedMemory, ItBecomesAnOperandBehindADownload) {
  EXPECT_OK(Upload());
  Scale(2, device_, kCount);
  EXPECT_OK(Download());
  Scale(2, host_, kCount);
  EXPECT_OK(cudaStreamSynchronize(stream_));
  ExpectHost(4);
}

TEST_P(PinnedMemory, ACopyMayNotLeaveIt) {
  const auto upload = [&](int offset) {
    return cudaMemcpyAsync(device_, host_ + offset, kBytes, cudaMemcpyHostToDevice, stream_);
  };
  const auto download = [&](int offset) {
    return cudaMemcpyAsync(host_ + offset, device_, kBytes, cudaMemcpyDeviceToHost, stream_);
  };
  EXPECT_AFTER_GOOD(upload(0), upload(1), cudaErrorInvalidValue);
  EXPECT_AFTER_GOOD(download(0), download(1), cudaErrorInvalidValue);
  EXPECT_AFTER_GOOD(Download(),
                    cudaMemcpyAsync(host_, device_ + 1, kBytes, cudaMemcpyDeviceToHost, stream_),
                    cudaErrorInvalidValue);
  EXPECT_OK(Download(0));
  EXPECT_OK(cudaStreamSynchronize(stream_));
  ExpectHost(1);
}

TEST_P(PinnedMemory, AttributesAndFlagsDescribeIt) {
  cudaPointerAttributes attributes = {};
  EXPECT_OK(cudaPointerGetAttributes(&attributes, host_ + 7));
  EXPECT_EQ(attributes.type, cudaMemoryTypeHost);
  EXPECT_EQ(attributes.device, 0);
  EXPECT_EQ(attributes.hostPointer, host_ + 7);
  void* mapped = nullptr;
  EXPECT_OK(cudaHostGetDevicePointer(&mapped, host_ + 7, 0));
  EXPECT_EQ(attributes.devicePointer, mapped);
  EXPECT_STATUS(cudaHostGetDevicePointer(&mapped, host_, 1), cudaErrorInvalidValue);
  unsigned flags = 0;
  EXPECT_OK(cudaHostGetFlags(&flags, host_));
  EXPECT_EQ(flags, GetParam() == Source::kWriteCombined ? 6 : 2);
  EXPECT_STATUS(cudaFree(host_), cudaErrorInvalidValue);
  EXPECT_STATUS(cudaFreeHost(host_ + 1), cudaErrorInvalidValue);
  EXPECT_STATUS(cudaHostUnregister(host_ + 1), cudaErrorInvalidValue);
}

using HostMemory = DeviceTest;

using PinnedBatch = StreamTest;

TEST_F(PinnedBatch, ATableOnTheDeviceMayPointIntoIt) {
  float* pinned = nullptr;
  EXPECT_OK(cudaMallocHost(Out(pinned), 4 * sizeof(float)));
  Write(pinned, {3, 4, 5, 6});
  const DeviceArray a(false, {2});
  const float* const members[] = {a.data(), pinned + 1, pinned + 2};
  const DeviceMemory table(sizeof members);
  EXPECT_OK(cudaMemcpy(table.data(), members, sizeof members, cudaMemcpyHostToDevice));
  EXPECT_OK(cudaDeviceSynchronize());
  const float one = 1;
  EXPECT_OK(cublasSgemmBatched(blas_, CUBLAS_OP_N, CUBLAS_OP_N, 1, 1, 1, &one, table.data(), 1,
                               table.data(8), 1, &one, table.data(16), 1, 1));
  EXPECT_OK(cudaStreamSynchronize(stream_));
  EXPECT_TRUE(Near(Read(pinned, 4), {3, 4, 13, 6}, 0));
  EXPECT_OK(cudaFreeHost(pinned));
}

TEST_F(HostMemory, BadAllocationsAreRefused) {
  void* pointer = &pointer;
  EXPECT_OK(cudaMallocHost(&pointer, 0));
  EXPECT_EQ(pointer, nullptr);
  EXPECT_OK(cudaFreeHost(nullptr));
  EXPECT_STATUS(cudaHostAlloc(&pointer, 8, 8), cudaErrorInvalidValue);
  EXPECT_STATUS(cudaHostAlloc(nullptr, 8, 0), cudaErrorInvalidValue);
  EXPECT_OK(cudaMallocHost(&pointer, 8));
  EXPECT_STATUS(cudaHostRegister(pointer, 8, 0), cudaErrorInvalidValue);
  EXPECT_OK(cudaFreeHost(pointer));
  EXPECT_STATUS(cudaFreeHost(pointer), cudaErrorInvalidValue);
}

TEST_F(HostMemory, ARangeIsRegisteredOnce) {
  std::vector<char> bytes(20000);
  char* const start = bytes.data() + 100;
  EXPECT_STATUS(cudaHostRegister(nullptr, 8, 0), cudaErrorInvalidValue);
  EXPECT_STATUS(cudaHostRegister(start, 0, 0), cudaErrorInvalidValue);
  EXPECT_STATUS(cudaHostRegister(start, 8, 16), cudaErrorInvalidValue);
  EXPECT_STATUS(cudaHostUnregister(start), cudaErrorHostMemoryNotRegistered);
  EXPECT_OK(cudaHostRegister(start, 5000, cudaHostRegisterPortable));
  EXPECT_STATUS(cudaHostRegister(start + 4999, 8000, 0), cudaErrorHostMemoryAlreadyRegistered);
  EXPECT_STATUS(cudaHostRegister(start - 50, 51, 0), cudaErrorHostMemoryAlreadyRegistered);
  EXPECT_OK(cudaHostRegister(start + 5000, 10, 0));
  EXPECT_STATUS(cudaFreeHost(start), cudaErrorInvalidValue);
  EXPECT_OK(cudaHostUnregister(start));
  EXPECT_OK(cudaHostUnregister(start + 5000));
  EXPECT_STATUS(cudaHostUnregister(start), cudaErrorHostMemoryNotRegistered);
}

TEST_F(HostMemory, OtherMemoryIsNotPinned) {
  const DeviceMemory memory(64);
  char pageable = 0;
  void* const device = memory.data(8);
  cudaPointerAttributes attributes = {};
  EXPECT_OK(cudaPointerGetAttributes(&attributes, device));
  EXPECT_TRUE(attributes.type == cudaMemoryTypeDevice && attributes.device == 0 &&
              attributes.devicePointer == device && attributes.hostPointer == nullptr);
  EXPECT_OK(cudaPointerGetAttributes(&attributes, &pageable));
  EXPECT_TRUE(attributes.type == cudaMemoryTypeUnregistered &&
              attributes.device == cudaInvalidDeviceId && attributes.devicePointer == nullptr &&
              attributes.hostPointer == &pageable);
  EXPECT_STATUS(cudaPointerGetAttributes(nullptr, device), cudaErrorInvalidValue);
  for (void* other : {device, static_cast<void*>(&pageable)}) {
    unsigned flags = 0;
    void* mapped = nullptr;
    EXPECT_STATUS(cudaHostGetFlags(&flags, other), cudaErrorInvalidValue);
    EXPECT_STATUS(cudaHostGetDevicePointer(&mapped, other, 0), cudaErrorInvalidValue);
    EXPECT_STATUS(cudaFreeHost(other), cudaErrorInvalidValue);
  }
  EXPECT_STATUS(cudaHostRegister(device, 8, 0), cudaErrorInvalidValue);
  EXPECT_STATUS(cudaHostUnregister(device), cudaErrorInvalidValue);
}

}  // namespace
}  // namespace gpuwire::conformance
