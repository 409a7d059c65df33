// The driver's streams, events, callbacks and stream memory operations.

#include <cstdint>
#include <vector>

#include "tests/conformance/driver_support.h"

namespace gpuwire::conformance {
namespace {

using Words = std::vector<uint32_t>;

class DriverStreamTest : public DriverTest {
 protected:
  void Open() override {
    DriverTest::Open();
    EXPECT_OK(cuStreamCreate(&first_, CU_STREAM_NON_BLOCKING));
    EXPECT_OK(cuStreamCreateWithPriority(&second_, CU_STREAM_NON_BLOCKING, -1));
    void* memory = nullptr;
    EXPECT_OK(cudaMalloc(&memory, 32));
    EXPECT_OK(cudaMemset(memory, 0, 32));
    EXPECT_OK(cuCtxSynchronize());
    words_ = DevicePointer(memory);
  }

  void Close() override {
    EXPECT_OK(cudaFree(RuntimePointer(words_)));
    EXPECT_OK(cuStreamDestroy(first_));
    EXPECT_OK(cudaStreamDestroy(second_));
  }

  CUstream first_ = nullptr;
  CUstream second_ = nullptr;
  CUdeviceptr words_ = 0;
};

TEST_F(DriverStreamTest, HasFlagsAPriorityAndAttributes) {
  unsigned flags = 0;
  int priority = 0;
  int greatest = 0;
  EXPECT_OK(cuStreamGetFlags(first_, &flags));
  EXPECT_EQ(flags, CU_STREAM_NON_BLOCKING);
  EXPECT_OK(cuStreamGetPriority(second_, &priority));
  EXPECT_EQ(priority, -1);
  EXPECT_OK(cuCtxGetStreamPriorityRange(nullptr, &greatest));
  EXPECT_LE(greatest, -1);
  unsigned long long ids[2] = {};
  EXPECT_OK(cuStreamGetId(first_, &ids[0]));
  EXPECT_OK(cuStreamGetId(second_, &ids[1]));
  EXPECT_NE(ids[0], ids[1]);

  CUstreamAttrValue value = {};
  value.accessPolicyWindow = {RuntimePointer(words_), 32, 0.5F, CU_ACCESS_PROPERTY_STREAMING,
                              CU_ACCESS_PROPERTY_NORMAL};
  EXPECT_OK(cuStreamSetAttribute(first_, CU_STREAM_ATTRIBUTE_ACCESS_POLICY_WINDOW, &value));
  value = {};
  value.syncPolicy = CU_SYNC_POLICY_YIELD;
  EXPECT_OK(cuStreamSetAttribute(first_, CU_STREAM_ATTRIBUTE_SYNCHRONIZATION_POLICY, &value));
  EXPECT_OK(cuStreamCopyAttributes(second_, first_));
  value = {};
  EXPECT_OK(cuStreamGetAttribute(second_, CU_STREAM_ATTRIBUTE_SYNCHRONIZATION_POLICY, &value));
  EXPECT_EQ(value.syncPolicy, CU_SYNC_POLICY_YIELD);
  EXPECT_OK(cuStreamGetAttribute(second_, CU_STREAM_ATTRIBUTE_ACCESS_POLICY_WINDOW, &value));
  EXPECT_EQ(DevicePointer(value.accessPolicyWindow.base_ptr), words_);
  EXPECT_EQ(value.accessPolicyWindow.hitRatio, 0.5F);
  EXPECT_STATUS(cuStreamGetAttribute(first_, Unknown<CUstreamAttrID>(), &value),
                CUDA_ERROR_INVALID_VALUE);

  CUstream refused = nullptr;
  EXPECT_STATUS(cuStreamCreate(&refused, 2), CUDA_ERROR_INVALID_VALUE);
  EXPECT_STATUS(cuStreamDestroy(nullptr), CUDA_ERROR_INVALID_HANDLE);
  EXPECT_OK(cudaGetLastError());
}

TEST_F(DriverStreamTest, EventsFollowAStreamThatWaitsForAValue) {
  CUevent start = nullptr;
  CUevent end = nullptr;
  EXPECT_STATUS(cuEventCreate(&start, CU_EVENT_INTERPROCESS), CUDA_ERROR_INVALID_VALUE);
  EXPECT_OK(cuEventCreate(&start, CU_EVENT_DEFAULT));
  EXPECT_OK(cudaEventCreate(&end));
  float milliseconds = -1;
  EXPECT_STATUS(cuEventElapsedTime(&milliseconds, start, end), CUDA_ERROR_INVALID_HANDLE);
  EXPECT_OK(cuEventRecord(start, first_));
  EXPECT_OK(cuStreamWaitValue32(first_, words_, 7, CU_STREAM_WAIT_VALUE_EQ));
  EXPECT_OK(cuStreamWriteValue64(first_, words_ + 8, 0x2'0000'0001, 0));
  EXPECT_OK(cuEventRecordWithFlags(end, first_, CU_EVENT_RECORD_DEFAULT));
  EXPECT_STATUS(cuStreamQuery(first_), CUDA_ERROR_NOT_READY);
  EXPECT_STATUS(cuEventQuery(end), CUDA_ERROR_NOT_READY);

  EXPECT_OK(cuStreamWriteValue32(second_, words_, 7, 0));
  EXPECT_OK(cuStreamWaitEvent(second_, end, 0));
  EXPECT_OK(cuStreamWaitValue64(second_, words_ + 8, 0x1'0000'0002, CU_STREAM_WAIT_VALUE_GEQ));
  EXPECT_OK(cuStreamWaitValue32(second_, words_, 12, CU_STREAM_WAIT_VALUE_AND));
  EXPECT_OK(cuStreamWaitValue32(second_, words_, ~8U ^ 1U, CU_STREAM_WAIT_VALUE_NOR));
  EXPECT_OK(cuStreamSynchronize(second_));
  EXPECT_OK(cuEventSynchronize(end));
  EXPECT_OK(cuEventQuery(end));
  EXPECT_OK(cuStreamQuery(second_));
  EXPECT_EQ(Download<uint32_t>(words_, 4), (Words{7, 0, 1, 2}));
  EXPECT_OK(cuEventElapsedTime(&milliseconds, start, end));
  EXPECT_GT(milliseconds, 0);
  EXPECT_OK(cuEventDestroy(start));
  EXPECT_OK(cuEventDestroy(end));
  EXPECT_STATUS(cuEventQuery(nullptr), CUDA_ERROR_INVALID_HANDLE);
}

TEST_F(DriverStreamTest, AValueMustBeAnAlignedWordOfTheDevice) {
  const auto write = [&](CUdeviceptr address, unsigned flags = 0) {
    return cuStreamWriteValue32(first_, address, 1, flags);
  };
  EXPECT_AFTER_GOOD(write(words_), write(words_ + 2), CUDA_ERROR_INVALID_VALUE);
  EXPECT_AFTER_GOOD(write(words_), write(words_ + 32), CUDA_ERROR_INVALID_VALUE);
  EXPECT_AFTER_GOOD(write(words_), write(0), CUDA_ERROR_INVALID_VALUE);
  EXPECT_AFTER_GOOD(write(words_), write(words_, 2), CUDA_ERROR_INVALID_VALUE);
  EXPECT_STATUS(cuStreamWriteValue64(first_, words_ + 4, 1, 0), CUDA_ERROR_INVALID_VALUE);
  EXPECT_STATUS(cuStreamWaitValue32(first_, words_, 0, 4), CUDA_ERROR_INVALID_VALUE);
}

TEST_F(DriverStreamTest, ABatchRunsInOrder) {
  CUstreamBatchMemOpParams batch[5] = {};
  batch[0].writeValue = {CU_STREAM_MEM_OP_WRITE_VALUE_32, words_, {.value = 5}, 0, 0};
  batch[1].memoryBarrier = {CU_STREAM_MEM_OP_BARRIER, CU_STREAM_MEMORY_BARRIER_TYPE_SYS};
  batch[2].waitValue = {
      CU_STREAM_MEM_OP_WAIT_VALUE_32, words_, {.value = 5}, CU_STREAM_WAIT_VALUE_EQ, 0};
  batch[3].waitValue = {
      CU_STREAM_MEM_OP_WAIT_VALUE_64, words_, {.value64 = 4}, CU_STREAM_WAIT_VALUE_GEQ, 0};
  batch[4].writeValue = {
      CU_STREAM_MEM_OP_WRITE_VALUE_64, words_ + 8, {.value64 = 0x9'0000'0008}, 0, 0};
  EXPECT_OK(cuStreamBatchMemOp(first_, 5, batch, 0));
  EXPECT_OK(cuStreamBatchMemOp(first_, 0, nullptr, 0));
  EXPECT_STATUS(cuStreamBatchMemOp(first_, 5, batch, 1), CUDA_ERROR_INVALID_VALUE);
  batch[0].writeValue.value = 6;
  batch[1].operation = Unknown<CUstreamBatchMemOpType>(7);
  EXPECT_STATUS(cuStreamBatchMemOp(first_, 2, batch, 0), CUDA_ERROR_INVALID_VALUE);
  EXPECT_OK(cuStreamSynchronize(first_));
  EXPECT_EQ(Download<uint32_t>(words_, 4), (Words{5, 0, 8, 9}));
}

TEST_F(DriverStreamTest, CallbacksRunInOrder) {
  struct Seen {
    CUstream stream = nullptr;
    std::vector<int> order;
  } seen;
  const auto callback = [](CUstream stream, CUresult status, void* data) {
    static_cast<Seen*>(data)->stream = stream;
    static_cast<Seen*>(data)->order.push_back(status);
  };
  const auto function = [](void* data) { static_cast<Seen*>(data)->order.push_back(-1); };
  EXPECT_OK(cuLaunchHostFunc(first_, function, &seen));
  EXPECT_OK(cuStreamAddCallback(first_, callback, &seen, 0));
  EXPECT_OK(cuLaunchHostFunc(first_, function, &seen));
  EXPECT_STATUS(cuStreamAddCallback(first_, callback, &seen, 1), CUDA_ERROR_INVALID_VALUE);
  EXPECT_STATUS(cuLaunchHostFunc(first_, nullptr, &seen), CUDA_ERROR_INVALID_VALUE);
  EXPECT_OK(cuStreamSynchronize(first_));
  EXPECT_EQ(seen.order, (std::vector<int>{-1, 0, -1}));
  EXPECT_EQ(seen.stream, first_);
  EXPECT_OK(cudaGetLastError());
}

}  // namespace
}  // namespace gpuwire::conformance
