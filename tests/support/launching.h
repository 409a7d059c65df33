// Loads and launches a test's kernels through the C++ client, and reads what they have written.

#ifndef GPUWIRE_TESTS_SUPPORT_LAUNCHING_H_
#define GPUWIRE_TESTS_SUPPORT_LAUNCHING_H_

#include <cstdint>

#include "tests/support/client_fixture.h"
#include "tests/support/kernels.h"

namespace gpuwire::test {

inline CUmodule Load(const char* image = kKernels) {
  CUmodule module = nullptr;
  EXPECT_OK(cudaSetDevice(0));
  EXPECT_OK(cuModuleLoadData(&module, image));
  return module;
}

template <typename... Values>
CUresult Launch(CUmodule module, const char* name, unsigned blocks, Values... values) {
  CUfunction function = nullptr;
  void* parameters[] = {static_cast<void*>(&values)..., nullptr};
  const CUresult status = cuModuleGetFunction(&function, module, name);
  if (status != CUDA_SUCCESS) return status;
  return cuLaunchKernel(function, blocks, 1, 1, 1, 1, 1, 0, nullptr, parameters, nullptr);
}

inline uint32_t WordAt(const uint32_t* device) {
  uint32_t word = 0;
  EXPECT_OK(cudaMemcpy(&word, device, sizeof word, cudaMemcpyDeviceToHost));
  return word;
}

}  // namespace gpuwire::test

#endif  // GPUWIRE_TESTS_SUPPORT_LAUNCHING_H_
