// The driver's calls for modules and kernels that take more than one operation. `name` is the
// function that the program called.

#ifndef GPUWIRE_CLIENT_CPP_KERNEL_CALLS_H_
#define GPUWIRE_CLIENT_CPP_KERNEL_CALLS_H_

#include <cstddef>

#include "common/cuda_api.h"

namespace gpuwire::client {

struct JitOptions {
  unsigned count = 0;
  CUjit_option* options = nullptr;
  void** values = nullptr;
};

CUresult LoadModule(const char* name, CUmodule* module, const void* image, JitOptions options);
CUresult LoadModuleFile(const char* name, CUmodule* module, const char* path);

CUresult CreateLinker(const char* name, JitOptions options, CUlinkState* state);
CUresult AddToLinker(const char* name, CUlinkState state, CUjitInputType type, const void* data,
                     size_t size, const char* label, JitOptions options);
CUresult AddFileToLinker(const char* name, CUlinkState state, CUjitInputType type, const char* path,
                         JitOptions options);
CUresult CompleteLinker(const char* name, CUlinkState state, void** cubin, size_t* size);
CUresult DestroyLinker(const char* name, CUlinkState state);

CUresult GetGlobal(const char* name, CUdeviceptr* address, size_t* size, CUmodule module,
                   const char* symbol);

CUresult Launch(const char* name, const CUDA_LAUNCH_PARAMS& launch, void** extra, bool cooperative);
CUresult LaunchOnDevices(const char* name, const CUDA_LAUNCH_PARAMS* launches, unsigned count,
                         unsigned flags);

struct BlockSizeQuery {
  CUfunction function;
  CUoccupancyB2DSize callback;
  size_t shared_bytes;
  int limit;
  unsigned flags;
};

CUresult SuggestBlockSize(const char* name, int* grid, int* block, const BlockSizeQuery& query);

}  // namespace gpuwire::client

#endif  // GPUWIRE_CLIENT_CPP_KERNEL_CALLS_H_
