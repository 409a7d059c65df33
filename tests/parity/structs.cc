#include <cstddef>
#include <initializer_list>

#include "common/cuda_api.h"
#include "tests/parity/declarations.h"

namespace gpuwire::parity {
namespace {

using cudaArraySparseProperties_tileExtent = decltype(cudaArraySparseProperties::tileExtent);
using CUDA_ARRAY_SPARSE_PROPERTIES_tileExtent = decltype(CUDA_ARRAY_SPARSE_PROPERTIES::tileExtent);
using CUmemAllocationProp_allocFlags = decltype(CUmemAllocationProp::allocFlags);

struct Member {
  const char* name;
  size_t offset;
  size_t size;
};

std::string Describe(std::initializer_list<Member> members) {
  std::string text;
  for (const Member& member : members) {
    text.append(member.name).append(" ").append(std::to_string(member.offset)).append(" ");
    text.append(std::to_string(member.size)).append(" ");
  }
  return text;
}

}  // namespace

// JCuda's classes lack the "_t".
#define STRUCT(type, ...)                      \
  if (name == #type || name + "_t" == #type) { \
    using S = type;                            \
    return Describe({__VA_ARGS__});            \
  }
#define M(member) {#member, offsetof(S, member), sizeof(decltype(S{}.member))}

std::string DescribeStruct(const std::string& name) {
  STRUCT(cudaDeviceProp, M(name), M(uuid), M(luid), M(luidDeviceNodeMask), M(totalGlobalMem),
         M(sharedMemPerBlock), M(regsPerBlock), M(warpSize), M(memPitch), M(maxThreadsPerBlock),
         M(maxThreadsDim), M(maxGridSize), M(totalConstMem), M(major), M(minor),
         M(textureAlignment), M(texturePitchAlignment), M(multiProcessorCount), M(integrated),
         M(canMapHostMemory), M(maxTexture1D), M(maxTexture1DMipmap), M(maxTexture2D),
         M(maxTexture2DMipmap), M(maxTexture2DLinear), M(maxTexture2DGather), M(maxTexture3D),
         M(maxTexture3DAlt), M(maxTextureCubemap), M(maxTexture1DLayered), M(maxTexture2DLayered),
         M(maxTextureCubemapLayered), M(maxSurface1D), M(maxSurface2D), M(maxSurface3D),
         M(maxSurface1DLayered), M(maxSurface2DLayered), M(maxSurfaceCubemap),
         M(maxSurfaceCubemapLayered), M(surfaceAlignment), M(concurrentKernels), M(ECCEnabled),
         M(pciBusID), M(pciDeviceID), M(pciDomainID), M(tccDriver), M(asyncEngineCount),
         M(unifiedAddressing), M(memoryBusWidth), M(l2CacheSize), M(persistingL2CacheMaxSize),
         M(maxThreadsPerMultiProcessor), M(streamPrioritiesSupported), M(globalL1CacheSupported),
         M(localL1CacheSupported), M(sharedMemPerMultiprocessor), M(regsPerMultiprocessor),
         M(managedMemory), M(isMultiGpuBoard), M(multiGpuBoardGroupID),
         M(hostNativeAtomicSupported), M(pageableMemoryAccess), M(concurrentManagedAccess),
         M(computePreemptionSupported), M(canUseHostPointerForRegisteredMem), M(cooperativeLaunch),
         M(sharedMemPerBlockOptin), M(pageableMemoryAccessUsesHostPageTables),
         M(directManagedMemAccessFromHost), M(maxBlocksPerMultiProcessor),
         M(accessPolicyMaxWindowSize), M(reservedSharedMemPerBlock), M(hostRegisterSupported),
         M(sparseCudaArraySupported), M(hostRegisterReadOnlySupported),
         M(timelineSemaphoreInteropSupported), M(memoryPoolsSupported), M(gpuDirectRDMASupported),
         M(gpuDirectRDMAFlushWritesOptions), M(gpuDirectRDMAWritesOrdering),
         M(memoryPoolSupportedHandleTypes), M(deferredMappingCudaArraySupported),
         M(ipcEventSupported), M(clusterLaunch), M(unifiedFunctionPointers));
  STRUCT(cudaUUID_t, M(bytes));
  STRUCT(CUuuid, M(bytes));
  STRUCT(CUdevprop, M(maxThreadsPerBlock), M(maxThreadsDim), M(maxGridSize), M(sharedMemPerBlock),
         M(totalConstantMemory), M(SIMDWidth), M(memPitch), M(regsPerBlock), M(clockRate),
         M(textureAlign));
  STRUCT(CUaccessPolicyWindow, M(base_ptr), M(num_bytes), M(hitRatio), M(hitProp), M(missProp));
  STRUCT(cudaAccessPolicyWindow, M(base_ptr), M(num_bytes), M(hitRatio), M(hitProp), M(missProp));
  STRUCT(cudaStreamAttrValue, M(accessPolicyWindow), M(syncPolicy));
  STRUCT(cudaArrayMemoryRequirements, M(size), M(alignment));
  STRUCT(cudaArraySparseProperties, M(tileExtent), M(miptailFirstLevel), M(miptailSize), M(flags));
  STRUCT(cudaArraySparseProperties_tileExtent, M(width), M(height), M(depth));
  STRUCT(cudaChannelFormatDesc, M(x), M(y), M(z), M(w), M(f));
  STRUCT(cudaExtent, M(width), M(height), M(depth));
  STRUCT(cudaPos, M(x), M(y), M(z));
  STRUCT(cudaPitchedPtr, M(ptr), M(pitch), M(xsize), M(ysize));
  STRUCT(cudaMemcpy3DParms, M(srcArray), M(srcPos), M(srcPtr), M(dstArray), M(dstPos), M(dstPtr),
         M(extent), M(kind));
  STRUCT(cudaMemcpy3DPeerParms, M(srcArray), M(srcPos), M(srcPtr), M(srcDevice), M(dstArray),
         M(dstPos), M(dstPtr), M(dstDevice), M(extent));
  STRUCT(cudaPointerAttributes, M(type), M(device), M(devicePointer), M(hostPointer));
  STRUCT(cudaResourceDesc, M(resType), M(res.array.array), M(res.mipmap.mipmap),
         M(res.linear.devPtr), M(res.linear.desc), M(res.linear.sizeInBytes), M(res.pitch2D.devPtr),
         M(res.pitch2D.desc), M(res.pitch2D.width), M(res.pitch2D.height),
         M(res.pitch2D.pitchInBytes));
  STRUCT(cudaResourceViewDesc, M(format), M(width), M(height), M(depth), M(firstMipmapLevel),
         M(lastMipmapLevel), M(firstLayer), M(lastLayer));
  STRUCT(cudaTextureDesc, M(addressMode), M(filterMode), M(readMode), M(sRGB), M(borderColor),
         M(normalizedCoords), M(maxAnisotropy), M(mipmapFilterMode), M(mipmapLevelBias),
         M(minMipmapLevelClamp), M(maxMipmapLevelClamp), M(disableTrilinearOptimization),
         M(seamlessCubemap));
  STRUCT(CUDA_MEMCPY2D, M(srcXInBytes), M(srcY), M(srcMemoryType), M(srcHost), M(srcDevice),
         M(srcArray), M(srcPitch), M(dstXInBytes), M(dstY), M(dstMemoryType), M(dstHost),
         M(dstDevice), M(dstArray), M(dstPitch), M(WidthInBytes), M(Height));
  STRUCT(CUDA_MEMCPY3D, M(srcXInBytes), M(srcY), M(srcMemoryType), M(srcHost), M(srcDevice),
         M(srcArray), M(srcPitch), M(srcZ), M(srcLOD), M(srcHeight), M(dstXInBytes), M(dstY),
         M(dstMemoryType), M(dstHost), M(dstDevice), M(dstArray), M(dstPitch), M(dstZ), M(dstLOD),
         M(dstHeight), M(WidthInBytes), M(Height), M(Depth));
  STRUCT(CUDA_MEMCPY3D_PEER, M(srcXInBytes), M(srcY), M(srcMemoryType), M(srcHost), M(srcDevice),
         M(srcArray), M(srcPitch), M(srcZ), M(srcLOD), M(srcHeight), M(srcContext), M(dstXInBytes),
         M(dstY), M(dstMemoryType), M(dstHost), M(dstDevice), M(dstArray), M(dstPitch), M(dstZ),
         M(dstLOD), M(dstHeight), M(dstContext), M(WidthInBytes), M(Height), M(Depth));
  STRUCT(CUDA_ARRAY_DESCRIPTOR, M(Width), M(Height), M(Format), M(NumChannels));
  STRUCT(CUDA_ARRAY3D_DESCRIPTOR, M(Width), M(Height), M(Depth), M(Format), M(NumChannels),
         M(Flags));
  STRUCT(CUDA_ARRAY_MEMORY_REQUIREMENTS, M(size), M(alignment));
  STRUCT(CUDA_ARRAY_SPARSE_PROPERTIES, M(tileExtent), M(miptailFirstLevel), M(miptailSize),
         M(flags));
  STRUCT(CUDA_ARRAY_SPARSE_PROPERTIES_tileExtent, M(width), M(height), M(depth));
  STRUCT(CUDA_RESOURCE_DESC, M(resType), M(flags), M(res.array.hArray),
         M(res.mipmap.hMipmappedArray), M(res.linear.devPtr), M(res.linear.format),
         M(res.linear.numChannels), M(res.linear.sizeInBytes), M(res.pitch2D.devPtr),
         M(res.pitch2D.format), M(res.pitch2D.numChannels), M(res.pitch2D.width),
         M(res.pitch2D.height), M(res.pitch2D.pitchInBytes));
  STRUCT(CUDA_RESOURCE_VIEW_DESC, M(format), M(width), M(height), M(depth), M(firstMipmapLevel),
         M(lastMipmapLevel), M(firstLayer), M(lastLayer));
  STRUCT(CUDA_TEXTURE_DESC, M(addressMode), M(filterMode), M(flags), M(maxAnisotropy),
         M(mipmapFilterMode), M(mipmapLevelBias), M(minMipmapLevelClamp), M(maxMipmapLevelClamp),
         M(borderColor));
  STRUCT(CUmemLocation, M(type), M(id));
  STRUCT(CUmemAccessDesc, M(location), M(flags));
  STRUCT(CUmemPoolProps, M(allocType), M(handleTypes), M(location));
  STRUCT(CUmemAllocationProp, M(type), M(requestedHandleTypes), M(location), M(allocFlags));
  STRUCT(CUmemAllocationProp_allocFlags, M(compressionType), M(gpuDirectRDMACapable), M(usage));
  STRUCT(CUipcMemHandle, M(reserved));
  STRUCT(CUipcEventHandle, M(reserved));
  STRUCT(cudaIpcMemHandle_t, M(reserved));
  STRUCT(cudaIpcEventHandle_t, M(reserved));
  STRUCT(CUDA_MEMSET_NODE_PARAMS, M(dst), M(pitch), M(value), M(elementSize), M(width), M(height));
  STRUCT(cuComplex, M(x), M(y));
  STRUCT(cuDoubleComplex, M(x), M(y));
  STRUCT(cudnnConvolutionFwdAlgoPerf_t, M(algo), M(status), M(time), M(memory), M(determinism),
         M(mathType));
  STRUCT(cudnnConvolutionBwdDataAlgoPerf_t, M(algo), M(status), M(time), M(memory), M(determinism),
         M(mathType));
  STRUCT(cudnnConvolutionBwdFilterAlgoPerf_t, M(algo), M(status), M(time), M(memory),
         M(determinism), M(mathType));
  return "";
}

}  // namespace gpuwire::parity
