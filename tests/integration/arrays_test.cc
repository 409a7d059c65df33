// What gpuwire adds to CUDA for arrays, pitched memory and textures: lifetimes, the memory limit,
// refusals where CUDA would crash or write a part, and calls that do not wait.

#include <cstring>
#include <utility>

#include "tests/support/client_fixture.h"

namespace gpuwire::test {
namespace {

using testing::HasSubstr;

constexpr cudaChannelFormatDesc kByte = {8, 0, 0, 0, cudaChannelFormatKindUnsigned};

class ArraysTest : public ClientTest {
 protected:
  static constexpr size_t kLimit = 16 * kMiB;

  ArraysTest() : ClientTest({"--session_memory_limit=16MiB"}) {}

  static size_t Used() {
    size_t available = 0;
    EXPECT_OK(cudaMemGetInfo(&available, nullptr));
    return kLimit - available;
  }

  static cudaArray_t NewArray(size_t width, size_t height, unsigned flags = 0) {
    cudaArray_t array = nullptr;
    EXPECT_OK(cudaMallocArray(&array, &kByte, width, height, flags));
    return array;
  }

  static cudaResourceDesc Over(cudaArray_t array) {
    cudaResourceDesc resource = {};
    resource.res.array.array = array;
    return resource;
  }

  static cudaTextureObject_t NewTexture(cudaArray_t array, const cudaTextureDesc& sampling = {}) {
    const cudaResourceDesc resource = Over(array);
    cudaTextureObject_t texture = 0;
    EXPECT_OK(cudaCreateTextureObject(&texture, &resource, &sampling, nullptr));
    return texture;
  }
};

TEST_F(ArraysTest, PitchedMemoryCountsWithItsPadding) {
  void* rows = nullptr;
  size_t pitch = 0;
  cudaPitchedPtr box = {};
  ASSERT_OK(cudaMallocPitch(&rows, &pitch, 1, 1000));
  ASSERT_OK(cudaMalloc3D(&box, {513, 10, 20}));
  EXPECT_EQ(Used(), (1000 * pitch) + (200 * box.pitch));
  void* more = nullptr;
  EXPECT_EQ(cudaMallocPitch(&more, &pitch, 1, kLimit / 512), cudaErrorMemoryAllocation);
  EXPECT_THAT(LastErrorDetail(), HasSubstr("--session_memory_limit"));
  EXPECT_OK(cudaFree(rows));
  EXPECT_OK(cudaFree(box.ptr));
  EXPECT_EQ(Used(), 0U);
}

TEST_F(ArraysTest, ArraysCountUntilTheyAreFreed) {
  cudaArray_t array = NewArray(4096, 2048);
  cudaMipmappedArray_t mipmap = nullptr;
  ASSERT_OK(cudaMallocMipmappedArray(&mipmap, &kByte, {64, 32, 0}, 3, 0));
  NewArray(8192, 8192, cudaArrayDeferredMapping);
  EXPECT_EQ(Used(), (8 * kMiB) + 2048 + 512 + 128);
  cudaArray_t more = nullptr;
  EXPECT_EQ(cudaMallocArray(&more, &kByte, 4096, 2048, 0), cudaErrorMemoryAllocation);
  EXPECT_THAT(LastErrorDetail(), HasSubstr("--session_memory_limit"));
  EXPECT_EQ(cudaMallocArray(&more, &kByte, 64, 64, cudaArrayLayered), cudaErrorInvalidValue);
  EXPECT_OK(cudaFreeArray(array));
  EXPECT_OK(cudaFreeMipmappedArray(mipmap));
  EXPECT_EQ(Used(), 0U);
}

TEST_F(ArraysTest, ATextureKeepsItsArrayButNotItsHandle) {
  cudaMipmappedArray_t mipmap = nullptr;
  cudaArray_t level = nullptr;
  ASSERT_OK(cudaMallocMipmappedArray(&mipmap, &kByte, {64, 32, 0}, 1, 0));
  ASSERT_OK(cudaGetMipmappedArrayLevel(&level, mipmap, 0));
  const cudaTextureObject_t texture = NewTexture(level);
  EXPECT_OK(cudaFreeMipmappedArray(mipmap));
  EXPECT_EQ(Used(), 2048U);
  char byte = 0;
  EXPECT_EQ(cudaMemcpy2DToArray(level, 0, 0, &byte, 1, 1, 1, cudaMemcpyDefault),
            cudaErrorInvalidResourceHandle);
  EXPECT_EQ(cudaFreeMipmappedArray(mipmap), cudaErrorInvalidResourceHandle);
  EXPECT_OK(cudaDestroyTextureObject(texture));
  EXPECT_EQ(Used(), 0U);
  EXPECT_EQ(cudaDestroyTextureObject(texture), cudaErrorInvalidValue);
  EXPECT_THAT(LastErrorDetail(), HasSubstr("is not a live texture"));
}

TEST_F(ArraysTest, AResetEndsArraysAndTextures) {
  cudaArray_t array = NewArray(64, 32);
  const cudaTextureObject_t texture = NewTexture(array);
  ASSERT_OK(cudaDeviceReset());
  cudaResourceDesc resource = {};
  cudaChannelFormatDesc format = {};
  EXPECT_EQ(Used(), 0U);
  EXPECT_EQ(cudaGetChannelDesc(&format, array), cudaErrorInvalidResourceHandle);
  EXPECT_EQ(cudaGetTextureObjectResourceDesc(&resource, texture), cudaErrorInvalidValue);
}

TEST_F(ArraysTest, ATexturesDescriptionsHoldNothingOfTheWorkers) {
  cudaTextureDesc sampling = {};
  sampling.borderColor[2] = 0.75F;
  const cudaTextureObject_t texture = NewTexture(NewArray(64, 32), sampling);
  cudaResourceViewDesc view = {};
  std::memset(&sampling, 0xff, sizeof sampling);
  std::memset(&view, 0xff, sizeof view);
  EXPECT_OK(cudaGetTextureObjectTextureDesc(&sampling, texture));
  EXPECT_OK(cudaGetTextureObjectResourceViewDesc(&view, texture));
  EXPECT_THAT(sampling.borderColor, testing::ElementsAre(0, 0, 0.75F, 0));
  EXPECT_EQ(
      view.format | view.width | view.height | view.depth | view.lastMipmapLevel | view.lastLayer,
      0U);
}

TEST_F(ArraysTest, ARefusedCopyOrMemsetWritesNothing) {
  constexpr size_t kSide = 2000;
  cudaArray_t array = NewArray(kSide, kSide);
  char* memory = Allocate(kSide * kSide);
  const Bytes before = Pattern(kSide * kSide, 1);
  const Bytes other = Pattern((kSide + 1) * kSide, 2);
  Upload(memory, before);
  ASSERT_OK(cudaMemcpyToArray(array, 0, 0, memory, before.size(), cudaMemcpyDefault));

  EXPECT_EQ(cudaMemcpyToArray(array, 1, 0, other.data(), before.size(), cudaMemcpyDefault),
            cudaErrorInvalidValue);
  EXPECT_THAT(LastErrorDetail(), HasSubstr("dst_array does not hold the copy"));
  EXPECT_EQ(cudaMemcpy2DToArray(array, 0, 1, other.data(), kSide, kSide, kSide, cudaMemcpyDefault),
            cudaErrorInvalidValue);
  EXPECT_EQ(
      cudaMemcpy2D(memory, kSide, other.data(), kSide, kSide - 1, kSide + 1, cudaMemcpyDefault),
      cudaErrorInvalidValue);
  EXPECT_EQ(cudaMemset3D({memory, kSide, kSide, kSide / 2}, 0, {7, 5, 3}), cudaErrorInvalidValue);

  Bytes after(before.size());
  EXPECT_OK(cudaMemcpyFromArray(after.data(), array, 0, 0, after.size(), cudaMemcpyDefault));
  EXPECT_TRUE(after == before);
  EXPECT_TRUE(Download(memory, before.size()) == before);
}

TEST_F(ArraysTest, APositionDoesNotLeadIntoAnotherAllocation) {
  char* first = Allocate(512);
  char* second = Allocate(512);
  if (second < first) std::swap(first, second);
  Bytes bytes(8);
  cudaMemcpy3DParms upload = {};
  upload.srcPtr = {bytes.data(), 8, 8, 1};
  upload.dstPtr = {first, 256, 256, 1};
  upload.extent = {8, 1, 1};
  upload.kind = cudaMemcpyDefault;
  EXPECT_OK(cudaMemcpy3D(&upload));
  upload.dstPos.z = (second - first) / 256;
  EXPECT_EQ(cudaMemcpy3D(&upload), cudaErrorInvalidValue);
}

TEST_F(ArraysTest, AnArrayWithoutMemoryIsRefusedInsteadOfFaulting) {
  char byte = 0;
  EXPECT_EQ(cudaMemcpyToArray(NewArray(8, 8, cudaArrayDeferredMapping), 0, 0, &byte, 1,
                              cudaMemcpyDefault),
            cudaErrorInvalidValue);
  EXPECT_THAT(LastErrorDetail(), HasSubstr("has no memory mapped"));
  EXPECT_OK(cudaDeviceSynchronize());
}

TEST_F(ArraysTest, AnNv12ArrayIsCopiedByItsPlanesWhichEndWithIt) {
  constexpr unsigned kForVideo = 0x100;
  const cudaChannelFormatDesc nv12 = {8, 8, 8, 0, cudaChannelFormatKindNV12};
  cudaArray_t array = nullptr;
  cudaArray_t plane = nullptr;
  ASSERT_OK(cudaMalloc3DArray(&array, &nv12, {16, 8, 2}, kForVideo | cudaArrayLayered));
  ASSERT_OK(cudaArrayGetPlane(&plane, array, 1));
  EXPECT_EQ(Used(), 2U * (128 + 64));
  const char bytes[2] = {};
  EXPECT_EQ(cudaMemcpyToArray(array, 0, 0, bytes, 2, cudaMemcpyDefault), cudaErrorInvalidValue);
  EXPECT_OK(cudaMemcpyToArray(plane, 0, 0, bytes, 2, cudaMemcpyDefault));
  EXPECT_OK(cudaFreeArray(array));
  EXPECT_EQ(cudaMemcpyToArray(plane, 0, 0, bytes, 2, cudaMemcpyDefault),
            cudaErrorInvalidResourceHandle);
}

TEST_F(ArraysTest, PinnedMemoryWithGapsMeetsDeviceMemoryWithout) {
  char* pinned = nullptr;
  ASSERT_OK(cudaMallocHost(reinterpret_cast<void**>(&pinned), 60));
  std::memset(pinned, '.', 60);
  char* memory = Allocate(12);
  cudaArray_t array = NewArray(4, 3);
  cudaStream_t stream = NewStream();
  Upload(memory, {'a', 'b', 'c', 'd', 'e', 'f', 'g', 'h', 'i', 'j', 'k', 'l'});
  cudaMemcpy3DParms download = {};
  download.srcPtr = {memory, 3, 3, 2};
  download.dstPtr = {pinned, 5, 5, 3};
  download.dstPos = {1, 1, 0};
  download.extent = {3, 2, 2};
  download.kind = cudaMemcpyDefault;
  EXPECT_OK(cudaMemcpy3DAsync(&download, stream));
  // These take what the download will have brought.
  EXPECT_OK(cudaMemcpy2DToArrayAsync(array, 0, 0, pinned + 5, 5, 4, 3, cudaMemcpyDefault, stream));
  EXPECT_OK(cudaMemcpyFromArrayAsync(pinned + 40, array, 2, 0, 7, cudaMemcpyDefault, stream));
  EXPECT_OK(cudaStreamSynchronize(stream));
  EXPECT_EQ(std::string(pinned, 50), "......abc..def.......ghi..jkl...........bc.def....");
}

TEST_F(ArraysTest, ASteadyLoopOfCopiesDoesNotWait) {
  cudaArray_t array = NewArray(40, 10);
  char* memory = Allocate(1000);
  const Bytes bytes = Pattern(1000, 1);
  cudaMemcpy3DParms box = {};
  box.srcArray = array;
  box.dstPtr = {memory, 50, 50, 10};
  box.extent = {40, 10, 1};
  box.kind = cudaMemcpyDefault;
  const auto step = [&] {
    EXPECT_OK(cudaMemcpy2DToArray(array, 0, 0, bytes.data(), 50, 40, 10, cudaMemcpyDefault));
    EXPECT_OK(cudaMemcpy3D(&box));
    EXPECT_OK(cudaMemset3D(box.dstPtr, 1, {7, 3, 2}));
    EXPECT_OK(cudaMemcpy2D(memory, 50, bytes.data(), 9, 7, 3, cudaMemcpyDefault));
  };
  step();
  EXPECT_EQ(CountWaits(step), 0U);
}

TEST_F(ArraysTest, PageableMemoryIsOutOfTheDevicesReach) {
  cudaDeviceProp properties = {};
  int value = 1;
  EXPECT_OK(cudaGetDeviceProperties(&properties, 0));
  EXPECT_OK(cudaDeviceGetAttribute(&value, cudaDevAttrPageableMemoryAccess, 0));
  EXPECT_EQ(properties.pageableMemoryAccess | value, 0);
}

}  // namespace
}  // namespace gpuwire::test
