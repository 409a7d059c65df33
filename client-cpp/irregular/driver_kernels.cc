// Modules, the linker and launches.

#include "client-cpp/kernel_calls.h"

namespace client = gpuwire::client;

extern "C" {

CUresult cuModuleLoad(CUmodule* module, const char* fname) {
  return client::LoadModuleFile(__func__, module, fname);
}

CUresult cuModuleLoadData(CUmodule* module, const void* image) {
  return client::LoadModule(__func__, module, image, {});
}

CUresult cuModuleLoadDataEx(CUmodule* module, const void* image, unsigned numOptions,
                            CUjit_option* options, void** optionValues) {
  return client::LoadModule(__func__, module, image, {numOptions, options, optionValues});
}

CUresult cuModuleLoadFatBinary(CUmodule* module, const void* fatCubin) {
  return client::LoadModule(__func__, module, fatCubin, {});
}

CUresult cuModuleGetGlobal(CUdeviceptr* dptr, size_t* bytes, CUmodule hmod, const char* name) {
  return client::GetGlobal(__func__, dptr, bytes, hmod, name);
}

CUresult cuLinkCreate(unsigned numOptions, CUjit_option* options, void** optionValues,
                      CUlinkState* stateOut) {
  return client::CreateLinker(__func__, {numOptions, options, optionValues}, stateOut);
}

CUresult cuLinkAddData(CUlinkState state, CUjitInputType type, void* data, size_t size,
                       const char* name, unsigned numOptions, CUjit_option* options,
                       void** optionValues) {
  return client::AddToLinker(__func__, state, type, data, size, name,
                             {numOptions, options, optionValues});
}

CUresult cuLinkAddFile(CUlinkState state, CUjitInputType type, const char* path,
                       unsigned numOptions, CUjit_option* options, void** optionValues) {
  return client::AddFileToLinker(__func__, state, type, path, {numOptions, options, optionValues});
}

CUresult cuLinkComplete(CUlinkState state, void** cubinOut, size_t* sizeOut) {
  return client::CompleteLinker(__func__, state, cubinOut, sizeOut);
}

CUresult cuLinkDestroy(CUlinkState state) { return client::DestroyLinker(__func__, state); }

CUresult cuLaunchKernel(CUfunction f, unsigned gridDimX, unsigned gridDimY, unsigned gridDimZ,
                        unsigned blockDimX, unsigned blockDimY, unsigned blockDimZ,
                        unsigned sharedMemBytes, CUstream hStream, void** kernelParams,
                        void** extra) {
  return client::Launch(__func__,
                        {f, gridDimX, gridDimY, gridDimZ, blockDimX, blockDimY, blockDimZ,
                         sharedMemBytes, hStream, kernelParams},
                        extra, /*cooperative=*/false);
}

CUresult cuLaunchCooperativeKernel(CUfunction f, unsigned gridDimX, unsigned gridDimY,
                                   unsigned gridDimZ, unsigned blockDimX, unsigned blockDimY,
                                   unsigned blockDimZ, unsigned sharedMemBytes, CUstream hStream,
                                   void** kernelParams) {
  return client::Launch(__func__,
                        {f, gridDimX, gridDimY, gridDimZ, blockDimX, blockDimY, blockDimZ,
                         sharedMemBytes, hStream, kernelParams},
                        nullptr, /*cooperative=*/true);
}

CUresult cuLaunchCooperativeKernelMultiDevice(CUDA_LAUNCH_PARAMS* launchParamsList,
                                              unsigned numDevices, unsigned flags) {
  return client::LaunchOnDevices(__func__, launchParamsList, numDevices, flags);
}

CUresult cuOccupancyMaxPotentialBlockSize(int* minGridSize, int* blockSize, CUfunction func,
                                          CUoccupancyB2DSize blockSizeToDynamicSMemSize,
                                          size_t dynamicSMemSize, int blockSizeLimit) {
  return client::SuggestBlockSize(
      __func__, minGridSize, blockSize,
      {func, blockSizeToDynamicSMemSize, dynamicSMemSize, blockSizeLimit, CU_OCCUPANCY_DEFAULT});
}

CUresult cuOccupancyMaxPotentialBlockSizeWithFlags(int* minGridSize, int* blockSize,
                                                   CUfunction func,
                                                   CUoccupancyB2DSize blockSizeToDynamicSMemSize,
                                                   size_t dynamicSMemSize, int blockSizeLimit,
                                                   unsigned flags) {
  return client::SuggestBlockSize(
      __func__, minGridSize, blockSize,
      {func, blockSizeToDynamicSMemSize, dynamicSMemSize, blockSizeLimit, flags});
}

}  // extern "C"
