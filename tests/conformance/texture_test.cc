// Texture and surface objects.

#include <cstring>

#include "tests/conformance/volume.h"

namespace gpuwire::conformance {
namespace {

using Textures = DeviceTest;

cudaResourceDesc Over(cudaArray_t array) {
  cudaResourceDesc resource;
  std::memset(&resource, 0, sizeof resource);
  resource.res.array.array = array;
  return resource;
}

cudaResourceDesc OverLine(void* start) {
  cudaResourceDesc resource = Over(nullptr);
  resource.resType = cudaResourceTypeLinear;
  resource.res.linear = {start, kFloat4, 1024};
  return resource;
}

cudaResourceDesc OverRows(void* start) {
  cudaResourceDesc resource = Over(nullptr);
  resource.resType = cudaResourceTypePitch2D;
  resource.res.pitch2D = {start, kFloat, 11, 5, 96};
  return resource;
}

bool SameFormat(const cudaChannelFormatDesc& a, const cudaChannelFormatDesc& b) {
  return std::memcmp(&a, &b, sizeof a) == 0;
}

bool Same(const cudaResourceDesc& a, const cudaResourceDesc& b) {
  if (a.resType != b.resType) return false;
  if (a.resType == cudaResourceTypeArray) return a.res.array.array == b.res.array.array;
  if (a.resType == cudaResourceTypeMipmappedArray)
    return a.res.mipmap.mipmap == b.res.mipmap.mipmap;
  if (a.resType == cudaResourceTypeLinear) {
    return a.res.linear.devPtr == b.res.linear.devPtr &&
           SameFormat(a.res.linear.desc, b.res.linear.desc) &&
           a.res.linear.sizeInBytes == b.res.linear.sizeInBytes;
  }
  const auto& x = a.res.pitch2D;
  const auto& y = b.res.pitch2D;
  return x.devPtr == y.devPtr && SameFormat(x.desc, y.desc) && x.width == y.width &&
         x.height == y.height && x.pitchInBytes == y.pitchInBytes;
}

struct Texture {
  [[nodiscard]] cudaError_t Run() const {
    cudaTextureObject_t object = 0;
    const cudaError_t status =
        cudaCreateTextureObject(&object, &resource, &sampling, view.width == 0 ? nullptr : &view);
    if (status != cudaSuccess) return status;
    cudaResourceDesc actual = Over(nullptr);
    EXPECT_OK(cudaGetTextureObjectResourceDesc(&actual, object));
    EXPECT_TRUE(Same(actual, resource)) << "resource type " << resource.resType;
    return cudaDestroyTextureObject(object);
  }

  cudaResourceDesc resource;
  cudaTextureDesc sampling = {};
  cudaResourceViewDesc view = {};
};

TEST_F(Textures, GiveBackEachKindOfResource) {
  const Array array(kFloat, {16, 8, 0});
  const DeviceMemory memory(4096);
  cudaResourceDesc levels = Over(nullptr);
  levels.resType = cudaResourceTypeMipmappedArray;
  cudaArray_t level = nullptr;
  EXPECT_OK(cudaMallocMipmappedArray(&levels.res.mipmap.mipmap, &kFloat, {16, 8, 0}, 3, 0));
  EXPECT_OK(cudaGetMipmappedArrayLevel(&level, levels.res.mipmap.mipmap, 0));
  for (const cudaResourceDesc& resource :
       {Over(array), levels, Over(level), OverLine(memory.data(512)),
        OverRows(memory.data(1024))}) {
    EXPECT_OK(Texture{resource}.Run());
  }
  EXPECT_OK(cudaFreeMipmappedArray(levels.res.mipmap.mipmap));
}

// CUDA 13.0 does not give the border colour back.
TEST_F(Textures, GiveBackTheirSamplingAndTheirView) {
  const Array array(kFloat, {16, 8, 3}, cudaArrayLayered);
  const cudaResourceDesc resource = Over(array);
  const cudaTextureDesc sampling = {
      {cudaAddressModeMirror, cudaAddressModeBorder, cudaAddressModeClamp},
      cudaFilterModeLinear,
      cudaReadModeElementType,
      0,
      {0.25F, 0, 0, 3},
      2,
      4,
      cudaFilterModeLinear,
      0.5F,
      1,
      2,
      1,
      0};
  const cudaResourceViewDesc view = {cudaResViewFormatFloat1, 16, 8, 3, 0, 0, 1, 2, {}};
  cudaTextureObject_t object = 0;
  cudaTextureDesc got = {};
  cudaResourceViewDesc seen = {};
  EXPECT_OK(cudaCreateTextureObject(&object, &resource, &sampling, &view));
  EXPECT_OK(cudaGetTextureObjectTextureDesc(&got, object));
  EXPECT_OK(cudaGetTextureObjectResourceViewDesc(&seen, object));
  const auto numbers = [](auto... members) { return Values{static_cast<double>(members)...}; };
  EXPECT_TRUE(
      Near(numbers(got.addressMode[0], got.addressMode[1], got.addressMode[2], got.filterMode,
                   got.readMode, got.sRGB, got.normalizedCoords, got.maxAnisotropy,
                   got.mipmapFilterMode, got.mipmapLevelBias, got.minMipmapLevelClamp,
                   got.maxMipmapLevelClamp, got.disableTrilinearOptimization, got.seamlessCubemap),
           {2, 3, 1, 1, 0, 0, 1, 4, 1, 0.5, 1, 2, 1, 0}, 0));
  EXPECT_TRUE(Near(numbers(seen.format, seen.width, seen.height, seen.depth, seen.firstMipmapLevel,
                           seen.lastMipmapLevel, seen.firstLayer, seen.lastLayer),
                   {cudaResViewFormatFloat1, 16, 8, 3, 0, 0, 1, 2}, 0));
  EXPECT_OK(cudaDestroyTextureObject(object));
  EXPECT_STATUS(cudaGetTextureObjectTextureDesc(&got, object), cudaErrorInvalidValue);
}

TEST_F(Textures, RefuseSamplingAndViewsThatDoNotSuitTheArray) {
  const Array floats(kFloat, {16, 8, 0});
  const Array bytes(kByte, {16, 8, 0});
  Texture texture = {Over(floats)};
  EXPECT_CHANGE_GIVES(texture, resource.res.array.array = nullptr, cudaErrorInvalidResourceHandle);
  EXPECT_CHANGE_GIVES(texture, resource.resType = Unknown<cudaResourceType>(4),
                      cudaErrorInvalidValue);
  EXPECT_CHANGE_GIVES(texture, sampling.readMode = cudaReadModeNormalizedFloat,
                      cudaErrorInvalidNormSetting);
  EXPECT_CHANGE_GIVES(texture, sampling.seamlessCubemap = 1, cudaErrorInvalidValue);
  texture.sampling.filterMode = cudaFilterModeLinear;
  EXPECT_CHANGE_GIVES(texture, resource.res.array.array = bytes, cudaErrorInvalidFilterSetting);
  texture.view = {cudaResViewFormatFloat1, 16, 8, 0, 0, 0, 0, 0, {}};
  EXPECT_CHANGE_GIVES(texture, view.format = cudaResViewFormatFloat2, cudaErrorInvalidValue);
  EXPECT_CHANGE_GIVES(texture, view.width = 8, cudaErrorInvalidValue);
  EXPECT_CHANGE_GIVES(texture, view.lastMipmapLevel = 1, cudaErrorInvalidValue);
  cudaTextureObject_t object = 0;
  EXPECT_STATUS(cudaCreateTextureObject(nullptr, &texture.resource, &texture.sampling, nullptr),
                cudaErrorInvalidValue);
  EXPECT_STATUS(cudaCreateTextureObject(&object, nullptr, &texture.sampling, nullptr),
                cudaErrorInvalidValue);
}

TEST_F(Textures, RefuseMemoryThatDoesNotSuitThem) {
  const DeviceMemory memory(4096);
  const Texture line = {OverLine(memory.data())};
  const Texture rows = {OverRows(memory.data())};
  EXPECT_CHANGE_GIVES(line, resource.res.linear.devPtr = nullptr, cudaErrorInvalidValue);
  EXPECT_CHANGE_GIVES(line, resource.res.linear.devPtr = memory.data(4), cudaErrorInvalidValue);
  EXPECT_CHANGE_GIVES(line, resource.res.linear.desc.w = 0, cudaErrorInvalidChannelDescriptor);
  EXPECT_CHANGE_GIVES(line, resource.res.linear.sizeInBytes = size_t{1} << 40,
                      cudaErrorInvalidValue);
  EXPECT_CHANGE_GIVES(rows, resource.res.pitch2D.pitchInBytes = 80, cudaErrorInvalidValue);
  EXPECT_CHANGE_GIVES(rows, resource.res.pitch2D.width = 1 << 20, cudaErrorInvalidValue);
  OnCpuOnly([&] {
    EXPECT_CHANGE_GIVES(line, resource.res.linear.sizeInBytes = 4097, cudaErrorInvalidValue);
    EXPECT_CHANGE_GIVES(rows, resource.res.pitch2D.height = 44, cudaErrorInvalidValue);
  });
}

TEST_F(Textures, OverLinearMemoryHaveALargestWidth) {
  size_t of_floats = 0;
  size_t of_vectors = 0;
  const cudaChannelFormatDesc three = {8, 8, 8, 0, cudaChannelFormatKindUnsigned};
  EXPECT_OK(cudaDeviceGetTexture1DLinearMaxWidth(&of_vectors, &kFloat4, 0));
  EXPECT_AFTER_GOOD(cudaDeviceGetTexture1DLinearMaxWidth(&of_floats, &kFloat, 0),
                    cudaDeviceGetTexture1DLinearMaxWidth(&of_floats, &three, 0),
                    cudaErrorInvalidChannelDescriptor);
  EXPECT_GE(of_vectors, size_t{1} << 27);
  EXPECT_GE(of_floats, of_vectors);
  EXPECT_STATUS(cudaDeviceGetTexture1DLinearMaxWidth(&of_floats, &kFloat, 99),
                cudaErrorInvalidDevice);
  EXPECT_STATUS(cudaDeviceGetTexture1DLinearMaxWidth(&of_floats, nullptr, 0),
                cudaErrorInvalidValue);
}

TEST_F(Textures, SurfacesNeedAnArrayAndAreNoTextures) {
  const Array array(kFloat, {16, 8, 0}, cudaArraySurfaceLoadStore);
  const DeviceMemory memory(4096);
  const cudaResourceDesc resource = Over(array);
  const cudaTextureDesc sampling = {};
  cudaSurfaceObject_t surface = 0;
  cudaTextureObject_t texture = 0;
  cudaResourceDesc actual = Over(nullptr);
  EXPECT_OK(cudaCreateSurfaceObject(&surface, &resource));
  EXPECT_OK(cudaCreateTextureObject(&texture, &resource, &sampling, nullptr));
  EXPECT_AFTER_GOOD(cudaGetSurfaceObjectResourceDesc(&actual, surface),
                    cudaGetSurfaceObjectResourceDesc(&actual, texture), cudaErrorInvalidValue);
  EXPECT_TRUE(Same(actual, resource));
  EXPECT_OK(cudaDestroyTextureObject(texture));
  EXPECT_OK(cudaDestroySurfaceObject(surface));
  EXPECT_STATUS(cudaGetSurfaceObjectResourceDesc(&actual, surface), cudaErrorInvalidValue);
  EXPECT_STATUS(cudaGetTextureObjectResourceDesc(&actual, 0), cudaErrorInvalidValue);
  EXPECT_OK(cudaDestroyTextureObject(0));
  EXPECT_OK(cudaDestroySurfaceObject(0));

  const cudaResourceDesc line = OverLine(memory.data());
  const cudaResourceDesc none = Over(nullptr);
  EXPECT_STATUS(cudaCreateSurfaceObject(&surface, &line), cudaErrorInvalidValue);
  EXPECT_STATUS(cudaCreateSurfaceObject(&surface, &none), cudaErrorInvalidResourceHandle);
  EXPECT_STATUS(cudaCreateSurfaceObject(&surface, nullptr), cudaErrorInvalidValue);
}

}  // namespace
}  // namespace gpuwire::conformance
