// What the tests of the driver API share.

#ifndef GPUWIRE_TESTS_CONFORMANCE_DRIVER_SUPPORT_H_
#define GPUWIRE_TESTS_CONFORMANCE_DRIVER_SUPPORT_H_

#include <cstddef>
#include <vector>

#include "tests/conformance/support.h"

namespace gpuwire::conformance {

// Runs the test with device 0's primary context current, as a runtime call leaves it.
class DriverTest : public DeviceTest {
 protected:
  void Open() override {
    EXPECT_OK(cuInit(0));
    EXPECT_OK(cudaSetDevice(0));
  }
};

inline CUdeviceptr DevicePointer(const void* address) {
  return reinterpret_cast<CUdeviceptr>(address);
}

inline CUdeviceptr DevicePointer(const DeviceMemory& memory, size_t byte_offset = 0) {
  return DevicePointer(memory.data(byte_offset).value);
}

inline void* RuntimePointer(CUdeviceptr address) {
  return reinterpret_cast<void*>(address);  // NOLINT(performance-no-int-to-ptr)
}

// Waits for the default stream.
template <typename T>
std::vector<T> Download(CUdeviceptr address, size_t count) {
  std::vector<T> values(count);
  EXPECT_OK(cudaMemcpy(values.data(), RuntimePointer(address), count * sizeof(T),
                       cudaMemcpyDeviceToHost));
  return values;
}

}  // namespace gpuwire::conformance

#endif  // GPUWIRE_TESTS_CONFORMANCE_DRIVER_SUPPORT_H_
