// What the tests of modules and kernels share.

#ifndef GPUWIRE_TESTS_CONFORMANCE_DRIVER_KERNEL_SUPPORT_H_
#define GPUWIRE_TESTS_CONFORMANCE_DRIVER_KERNEL_SUPPORT_H_

#include <cstdint>
#include <vector>

#include "tests/conformance/driver_support.h"
#include "tests/support/kernels.h"

namespace gpuwire::conformance {

using Words = std::vector<uint32_t>;

// Owns a loaded module.
struct LoadedModule {
  explicit LoadedModule(const void* image = test::kKernels) {
    EXPECT_OK(cuModuleLoadData(&module, image));
  }
  explicit LoadedModule(CUmodule loaded) : module(loaded) {}
  LoadedModule(const LoadedModule&) = delete;
  LoadedModule& operator=(const LoadedModule&) = delete;
  ~LoadedModule() { EXPECT_OK(cuModuleUnload(module)); }

  [[nodiscard]] CUfunction Function(const char* name) const {
    CUfunction function = nullptr;
    EXPECT_OK(cuModuleGetFunction(&function, module, name));
    return function;
  }

  CUmodule module = nullptr;
};

// Eight zeros on the device, and the parameters with which `add` adds to them.
struct Sums {
  Sums() { EXPECT_OK(cudaMemset(memory.data(), 0, 32)); }

  [[nodiscard]] Words Read(size_t count) const { return Download<uint32_t>(address, count); }

  DeviceMemory memory{32};
  CUdeviceptr address = DevicePointer(memory);
  uint32_t amount = 5;
  void* parameters[2] = {&address, &amount};
};

struct KernelLaunch {
  [[nodiscard]] CUresult Run() const {
    return cuLaunchKernel(function, grid[0], grid[1], grid[2], block[0], block[1], block[2],
                          shared_bytes, stream, parameters, extra);
  }

  CUfunction function = nullptr;
  void** parameters = nullptr;
  unsigned grid[3] = {1, 1, 1};
  unsigned block[3] = {1, 1, 1};
  unsigned shared_bytes = 0;
  CUstream stream = nullptr;
  void** extra = nullptr;
};

}  // namespace gpuwire::conformance

#endif  // GPUWIRE_TESTS_CONFORMANCE_DRIVER_KERNEL_SUPPORT_H_
