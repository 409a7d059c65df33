// cudaDeviceReset on a healthy device.

#include "tests/conformance/host_support.h"

namespace gpuwire::conformance {
namespace {

using Reset = DeviceTest;

TEST_F(Reset, MemoryGoesAndDescriptorsStay) {
  if (!InOwnProcess()) return;
  void* device = nullptr;
  void* pinned = nullptr;
  void* managed = nullptr;
  char registered[64] = {};
  cudnnTensorDescriptor_t tensor = nullptr;
  EXPECT_OK(cudaMalloc(&device, 1024));
  EXPECT_OK(cudaMallocHost(&pinned, 1024));
  EXPECT_OK(cudaMallocManaged(&managed, 1024, cudaMemAttachGlobal));
  EXPECT_OK(cudaHostRegister(registered, sizeof registered, 0));
  EXPECT_OK(cudnnCreateTensorDescriptor(&tensor));
  EXPECT_OK(cudnnSetTensor4dDescriptor(tensor, CUDNN_TENSOR_NCHW, CUDNN_DATA_FLOAT, 1, 2, 3, 4));
  EXPECT_OK(cudaMemset(device, 0, 1024));
  EXPECT_OK(cudaMemset(device, 0, 1024));

  EXPECT_OK(cudaDeviceReset());
  // CUDA's new context may take the old addresses for itself.
  OnCpuOnly([&] {
    EXPECT_STATUS(cudaMemset(device, 0, 1024), cudaErrorInvalidValue);
    EXPECT_STATUS(cudaFree(device), cudaErrorInvalidValue);
    EXPECT_STATUS(cudaFree(managed), cudaErrorInvalidValue);
    EXPECT_STATUS(cudaFreeHost(pinned), cudaErrorInvalidValue);
  });
  EXPECT_STATUS(cudaHostUnregister(registered), cudaErrorHostMemoryNotRegistered);
  size_t size = 0;
  EXPECT_OK(cudnnGetTensorSizeInBytes(tensor, &size));
  EXPECT_EQ(size, 96);
  EXPECT_OK(cudnnDestroyTensorDescriptor(tensor));

  EXPECT_OK(cudaDeviceReset());
  const DeviceArray fresh(false, Random(7));
  EXPECT_TRUE(Near(fresh.Read(), fresh.initial(), 0));
}

}  // namespace
}  // namespace gpuwire::conformance
