#include "tests/conformance/driver_support.h"

namespace gpuwire::conformance {
namespace {

using DriverDeviceTest = DriverTest;

TEST_F(DriverDeviceTest, HasTheRuntimesDevices) {
  EXPECT_STATUS(cuInit(1), CUDA_ERROR_INVALID_VALUE);
  int count = 0;
  int expected = -1;
  EXPECT_OK(cuDeviceGetCount(&count));
  EXPECT_OK(cudaGetDeviceCount(&expected));
  EXPECT_EQ(count, expected);
  CUdevice device = -1;
  EXPECT_OK(cuDeviceGet(&device, 0));
  EXPECT_EQ(device, 0);
  EXPECT_STATUS(cuDeviceGet(&device, count), CUDA_ERROR_INVALID_DEVICE);
  EXPECT_OK(cudaGetLastError());
}

}  // namespace
}  // namespace gpuwire::conformance
