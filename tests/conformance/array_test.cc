// Arrays and mipmapped arrays.

#include <algorithm>
#include <cstring>

#include "tests/conformance/volume.h"

namespace gpuwire::conformance {
namespace {

using Arrays = DeviceTest;

constexpr cudaChannelFormatDesc kBc1 = {8, 8, 8, 8, cudaChannelFormatKindUnsignedBlockCompressed1};

void ExpectInfo(cudaArray_t array, const cudaChannelFormatDesc& format, cudaExtent extent,
                unsigned flags) {
  cudaChannelFormatDesc from_info = {};
  cudaChannelFormatDesc alone = {};
  cudaExtent actual_extent = {};
  unsigned actual_flags = 99;
  EXPECT_OK(cudaArrayGetInfo(&from_info, &actual_extent, &actual_flags, array));
  EXPECT_OK(cudaGetChannelDesc(&alone, array));
  EXPECT_OK(cudaArrayGetInfo(nullptr, nullptr, nullptr, array));
  EXPECT_EQ(std::memcmp(&from_info, &format, sizeof format), 0);
  EXPECT_EQ(std::memcmp(&alone, &format, sizeof format), 0);
  EXPECT_EQ(actual_extent.width, extent.width);
  EXPECT_EQ(actual_extent.height, extent.height);
  EXPECT_EQ(actual_extent.depth, extent.depth);
  EXPECT_EQ(actual_flags, flags);
}

struct Allocation {
  [[nodiscard]] cudaError_t Run() const {
    cudaArray_t array = nullptr;
    cudaMipmappedArray_t mipmap = nullptr;
    const cudaError_t status = cudaMalloc3DArray(&array, &format, extent, flags);
    EXPECT_STATUS(cudaMallocMipmappedArray(&mipmap, &format, extent, 1, flags), status);
    if (status == cudaSuccess) ExpectInfo(array, format, extent, flags);
    EXPECT_OK(cudaFreeArray(array));
    EXPECT_OK(cudaFreeMipmappedArray(mipmap));
    return status;
  }

  cudaChannelFormatDesc format;
  cudaExtent extent;
  unsigned flags;
};

TEST_F(Arrays, KeepTheirFormat) {
  for (const cudaChannelFormatDesc& format :
       {kByte, kFloat4, kBc1, cudaCreateChannelDesc(16, 16, 0, 0, cudaChannelFormatKindSigned),
        cudaCreateChannelDesc(16, 0, 0, 0, cudaChannelFormatKindFloat),
        cudaCreateChannelDesc(8, 8, 0, 0, cudaChannelFormatKindSignedNormalized8X2),
        cudaCreateChannelDesc(16, 16, 16, 0, cudaChannelFormatKindSignedBlockCompressed6H),
        cudaCreateChannelDesc(10, 10, 10, 2, cudaChannelFormatKindUnsignedNormalized1010102)}) {
    cudaArray_t array = nullptr;
    EXPECT_OK(cudaMallocArray(&array, &format, 20, 12, cudaArrayDefault));
    ExpectInfo(array, format, {20, 12, 0}, cudaArrayDefault);
    EXPECT_OK(cudaFreeArray(array));
  }
}

TEST_F(Arrays, RefuseFormatsThatDoNotExist) {
  const Allocation good = {kFloat, {13, 5, 0}, 0};
  EXPECT_CHANGE_GIVES(good, format.x = 8, cudaErrorInvalidChannelDescriptor);
  EXPECT_CHANGE_GIVES(good, format.y = 16, cudaErrorInvalidChannelDescriptor);
  EXPECT_CHANGE_GIVES(good, format.z = 32, cudaErrorInvalidChannelDescriptor);
  EXPECT_CHANGE_GIVES(good, format.f = cudaChannelFormatKindNone,
                      cudaErrorInvalidChannelDescriptor);
  EXPECT_CHANGE_GIVES(good, format.f = kBc1.f, cudaErrorInvalidChannelDescriptor);
  cudaArray_t array = nullptr;
  EXPECT_STATUS(cudaMallocArray(nullptr, &kByte, 4, 4, 0), cudaErrorInvalidValue);
  EXPECT_STATUS(cudaMallocArray(&array, nullptr, 4, 4, 0), cudaErrorInvalidValue);
}

TEST_F(Arrays, RefuseShapesThatDoNotExist) {
  const Allocation line = {kFloat, {13, 0, 0}, 0};
  EXPECT_CHANGE_GIVES(line, extent.width = 0, cudaErrorInvalidValue);
  EXPECT_CHANGE_GIVES(line, extent.depth = 3, cudaErrorInvalidValue);
  EXPECT_CHANGE_GIVES(line, flags = cudaArrayLayered, cudaErrorInvalidValue);
  EXPECT_CHANGE_GIVES(line, flags = cudaArrayTextureGather, cudaErrorInvalidValue);
  EXPECT_CHANGE_GIVES(line, flags = 16, cudaErrorInvalidValue);
  EXPECT_CHANGE_GIVES(line, format = kBc1, cudaErrorInvalidValue);
  const Allocation cubes = {kFloat, {8, 8, 12}, cudaArrayCubemap | cudaArrayLayered};
  EXPECT_CHANGE_GIVES(cubes, extent.height = 5, cudaErrorInvalidValue);
  EXPECT_CHANGE_GIVES(cubes, extent.depth = 3, cudaErrorInvalidValue);
  EXPECT_CHANGE_GIVES(cubes, flags = cudaArrayCubemap, cudaErrorInvalidValue);
  const Allocation surface = {kFloat, {8, 8, 0}, cudaArraySurfaceLoadStore};
  EXPECT_CHANGE_GIVES(surface, format = kBc1, cudaErrorNotSupported);
}

TEST_F(Arrays, AreAsLargeAsTheDeviceSays) {
  cudaDeviceProp device = {};
  EXPECT_OK(cudaGetDeviceProperties(&device, 0));
  cudaArray_t array = nullptr;
  const size_t width = device.maxTexture2D[0];
  const size_t layers = device.maxTexture2DLayered[2];
  const Array widest(kByte, {width, 1, 0});
  const Array deepest(kByte, {1, 1, layers}, cudaArrayLayered);
  EXPECT_STATUS(cudaMallocArray(&array, &kByte, width + 1, 1, 0), cudaErrorInvalidValue);
  EXPECT_STATUS(cudaMalloc3DArray(&array, &kByte, {1, 1, layers + 1}, cudaArrayLayered),
                cudaErrorInvalidValue);
  EXPECT_STATUS(cudaMalloc3DArray(&array, &kFloat4, {16384, 16384, 16384}, 0),
                cudaErrorMemoryAllocation);
}

TEST_F(Arrays, LevelsHalveAndHoldBytesOfTheirOwn) {
  for (const unsigned flags : {cudaArrayDefault, cudaArrayLayered}) {
    cudaMipmappedArray_t mipmap = nullptr;
    EXPECT_OK(cudaMallocMipmappedArray(&mipmap, &kByte, {13, 5, 6}, 40, flags));
    std::vector<cudaArray_t> levels(4);
    std::vector<Bytes> contents;
    const auto copy = [&](unsigned level, Bytes& bytes, bool uploads) {
      const auto halved = [&](size_t n) { return std::max<size_t>(n >> level, 1); };
      cudaMemcpy3DParms p = {};
      p.extent = {halved(13), halved(5), flags == cudaArrayLayered ? 6 : halved(6)};
      ExpectInfo(levels[level], kByte, p.extent, flags);
      bytes.resize(p.extent.width * p.extent.height * p.extent.depth);
      (uploads ? p.dstArray : p.srcArray) = levels[level];
      (uploads ? p.srcPtr : p.dstPtr) =
          cudaPitchedPtr{bytes.data(), p.extent.width, p.extent.width, p.extent.height};
      p.kind = cudaMemcpyDefault;
      EXPECT_OK(cudaMemcpy3D(&p));
    };
    for (unsigned level = 0; level < levels.size(); ++level) {
      EXPECT_OK(cudaGetMipmappedArrayLevel(&levels[level], mipmap, level));
      copy(level, contents.emplace_back(RandomBytes(400)), true);
    }
    cudaArray_t again = nullptr;
    EXPECT_AFTER_GOOD(cudaGetMipmappedArrayLevel(&again, mipmap, 1),
                      cudaGetMipmappedArrayLevel(&again, mipmap, 4), cudaErrorInvalidValue);
    EXPECT_OK(cudaGetMipmappedArrayLevel(&again, mipmap, 1));
    EXPECT_EQ(again, levels[1]);
    EXPECT_OK(cudaFreeArray(levels[1]));  // It does nothing to a level.
    for (unsigned level = 0; level < levels.size(); ++level) {
      Bytes actual;
      copy(level, actual, false);
      EXPECT_TRUE(actual == contents[level]) << level;
    }
    EXPECT_OK(cudaFreeMipmappedArray(mipmap));
  }
}

// cudaMemcpy3D counts the elements before compression, and the 2D copies count bytes and rows of
// blocks.
TEST_F(Arrays, CompressedOnesAreCopiedInBlocks) {
  const Array array(kBc1, {16, 12, 0});
  const Volume source(Place::kHost, {40, 12, 0});
  Volume target(Place::kHost, {48, 4, 0});
  cudaMemcpy3DParms upload = {};
  upload.srcPtr = source.pitched();
  upload.dstArray = array;
  upload.extent = {16, 12, 1};
  upload.kind = cudaMemcpyHostToDevice;
  EXPECT_OK(cudaMemcpy3D(&upload));
  const auto download = [&](size_t x, size_t width, size_t height) {
    return cudaMemcpy2DFromArray(target.At(), target.pitch(), array, x, 1, width, height,
                                 cudaMemcpyDeviceToHost);
  };
  EXPECT_AFTER_GOOD(download(8, 24, 2), download(8, 24, 3), cudaErrorInvalidValue);
  EXPECT_STATUS(download(4, 24, 2), cudaErrorInvalidValue);
  EXPECT_STATUS(download(8, 20, 2), cudaErrorInvalidValue);
  target.ExpectCopy({}, source, {8, 1, 0}, {24, 2, 1});
  EXPECT_TRUE(target.IsAsExpected());
}

TEST_F(Arrays, CompressedLayersLieRowsOfBlocksApart) {
  const Array array(kBc1, {8, 8, 3}, cudaArrayLayered);
  const Volume source(Place::kHost, {20, 2, 3});
  Volume target(Place::kHost, {24, 3, 2});
  cudaMemcpy3DParms upload = {nullptr, {}, source.pitched(), array,
                              {},      {}, {8, 8, 3},        cudaMemcpyDefault};
  const cudaMemcpy3DParms download = {array, {4, 0, 1},        {},        nullptr,
                                      {},    target.pitched(), {4, 8, 2}, cudaMemcpyDefault};
  EXPECT_OK(cudaMemcpy3D(&upload));
  EXPECT_OK(cudaMemcpy3D(&download));
  upload.srcPtr.ysize = 1;
  EXPECT_STATUS(cudaMemcpy3D(&upload), cudaErrorInvalidPitchValue);
  target.ExpectCopy({}, source, {8, 0, 1}, {8, 2, 2});
  EXPECT_TRUE(target.IsAsExpected());
}

TEST_F(Arrays, Nv12HasTwoPlanes) {
  constexpr unsigned kForVideo = 0x100;  // Only the driver API names it.
  const cudaChannelFormatDesc nv12 = {8, 8, 8, 0, cudaChannelFormatKindNV12};
  cudaArray_t planes[2] = {};
  EXPECT_STATUS(cudaMallocArray(planes, &nv12, 16, 8, 0), cudaErrorInvalidValue);
  EXPECT_STATUS(cudaMallocArray(planes, &nv12, 13, 8, kForVideo), cudaErrorInvalidValue);
  const Array array(nv12, {16, 8, 0}, kForVideo);
  EXPECT_OK(cudaArrayGetPlane(&planes[0], array, 0));
  EXPECT_STATUS(cudaArrayGetPlane(&planes[1], array, 2), cudaErrorInvalidValue);
  EXPECT_OK(cudaArrayGetPlane(&planes[1], array, 1));
  ExpectInfo(planes[0], kByte, {16, 8, 0}, kForVideo);
  ExpectInfo(planes[1], {8, 8, 0, 0, cudaChannelFormatKindUnsigned}, {8, 4, 0}, kForVideo);

  const Volume source(Place::kHost, {16, 12, 0});
  Volume target(Place::kHost, {16, 12, 0});
  for (const size_t i : {0, 1}) {
    EXPECT_OK(cudaMemcpy2DToArray(planes[i], 0, 0, source.At({0, 8 * i, 0}), 16, 16, 8 >> i,
                                  cudaMemcpyDefault));
  }
  for (const size_t i : {0, 1}) {
    EXPECT_OK(cudaMemcpy2DFromArray(target.At({0, 8 * i, 0}), 16, planes[i], 0, 0, 16, 8 >> i,
                                    cudaMemcpyDefault));
  }
  target.ExpectCopy({}, source, {}, {16, 12, 1});
  EXPECT_TRUE(target.IsAsExpected());
}

TEST_F(Arrays, ThoseWithoutMemorySayWhatTheyNeed) {
  for (const unsigned flags : {cudaArrayDefault, cudaArrayDeferredMapping, cudaArraySparse}) {
    const Array array(kFloat, {13, 8, 0}, flags);
    cudaMipmappedArray_t mipmap = nullptr;
    EXPECT_OK(cudaMallocMipmappedArray(&mipmap, &kFloat, {13, 8, 0}, 2, flags));
    cudaArrayMemoryRequirements needs[2] = {};
    cudaArraySparseProperties tiles[2] = {};
    const auto only_with = [&](unsigned flag) {
      return flags == flag ? cudaSuccess : cudaErrorInvalidValue;
    };
    EXPECT_STATUS(cudaArrayGetMemoryRequirements(&needs[0], array, 0),
                  only_with(cudaArrayDeferredMapping));
    EXPECT_STATUS(cudaMipmappedArrayGetMemoryRequirements(&needs[1], mipmap, 0),
                  only_with(cudaArrayDeferredMapping));
    EXPECT_STATUS(cudaArrayGetSparseProperties(&tiles[0], array), only_with(cudaArraySparse));
    EXPECT_STATUS(cudaMipmappedArrayGetSparseProperties(&tiles[1], mipmap),
                  only_with(cudaArraySparse));
    for (int i = 0; i < 2 && flags == cudaArrayDeferredMapping; ++i) {
      EXPECT_EQ(needs[i].size, 65536U);
      EXPECT_EQ(needs[i].alignment, 65536U);
    }
    for (int i = 0; i < 2 && flags == cudaArraySparse; ++i) {
      EXPECT_EQ(tiles[i].tileExtent.width, 128U);
      EXPECT_EQ(tiles[i].tileExtent.height, 128U);
      EXPECT_EQ(tiles[i].tileExtent.depth, 1U);
      EXPECT_EQ(tiles[i].miptailFirstLevel, 0U);
      EXPECT_EQ(tiles[i].miptailSize, 65536U);
      EXPECT_EQ(tiles[i].flags, unsigned{cudaArraySparsePropertiesSingleMipTail});
    }
    EXPECT_STATUS(cudaArrayGetMemoryRequirements(nullptr, array, 0), cudaErrorInvalidValue);
    EXPECT_STATUS(cudaArrayGetSparseProperties(nullptr, array), cudaErrorInvalidValue);
    EXPECT_OK(cudaFreeMipmappedArray(mipmap));
  }
}

TEST_F(Arrays, QueriesRefuseBadArguments) {
  const Array array(kByte, {16, 8, 0});
  cudaChannelFormatDesc format = {};
  cudaArray_t part = nullptr;
  cudaArrayMemoryRequirements needs = {};
  EXPECT_AFTER_GOOD(cudaGetChannelDesc(&format, array), cudaGetChannelDesc(&format, nullptr),
                    cudaErrorInvalidResourceHandle);
  EXPECT_STATUS(cudaGetChannelDesc(nullptr, array), cudaErrorInvalidValue);
  EXPECT_STATUS(cudaArrayGetInfo(&format, nullptr, nullptr, nullptr),
                cudaErrorInvalidResourceHandle);
  EXPECT_STATUS(cudaArrayGetPlane(&part, array, 0), cudaErrorInvalidValue);
  EXPECT_STATUS(cudaArrayGetPlane(&part, nullptr, 0), cudaErrorInvalidResourceHandle);
  EXPECT_STATUS(cudaGetMipmappedArrayLevel(&part, nullptr, 0), cudaErrorInvalidResourceHandle);
  EXPECT_STATUS(cudaArrayGetMemoryRequirements(&needs, nullptr, 0), cudaErrorInvalidValue);
}

}  // namespace
}  // namespace gpuwire::conformance
