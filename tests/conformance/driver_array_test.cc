// The driver's arrays, its copies of rectangles and boxes, and its textures and surfaces.

#include <cstdint>
#include <numeric>
#include <vector>

#include "tests/conformance/driver_support.h"

namespace gpuwire::conformance {
namespace {

using Words = std::vector<uint32_t>;

constexpr CUresult kInvalid = CUDA_ERROR_INVALID_VALUE;

Words Counting(size_t count) {
  Words words(count);
  std::iota(words.begin(), words.end(), 1000);
  return words;
}

// Makes one copy's destination the next one's source.
template <typename Copy>
void Advance(Copy& c, CUmemorytype type) {
  c.srcMemoryType = c.dstMemoryType;
  c.srcHost = c.dstHost;
  c.srcDevice = c.dstDevice;
  c.srcArray = c.dstArray;
  c.srcPitch = c.dstPitch;
  c.srcXInBytes = c.dstXInBytes;
  c.srcY = c.dstY;
  if constexpr (requires { c.srcZ; }) {
    c.srcZ = c.dstZ;
    c.srcHeight = c.dstHeight;
  }
  c.dstMemoryType = type;
}

class DriverArrays : public DriverTest {
 protected:
  void Close() override {
    for (CUarray array : arrays_) EXPECT_OK(cuArrayDestroy(array));
  }

  CUarray New(const CUDA_ARRAY3D_DESCRIPTOR& d) {
    EXPECT_OK(cuArray3DCreate(&arrays_.emplace_back(), &d));
    return arrays_.back();
  }

  CUarray New(size_t width, size_t height, size_t depth, unsigned flags = 0) {
    return New({width, height, depth, CU_AD_FORMAT_FLOAT, 1, flags});
  }

  // A box of 5 x 3 x 2 words goes from the host through an array and pitched memory, and back.
  template <typename Copy>
  void SendAround(Copy c, CUresult (*now)(const Copy*), CUresult (*later)(const Copy*, CUstream)) {
    Words source = Counting(30);
    Words result(size_t{8} * 5 * 3);
    const DeviceMemory memory(4096);
    c.WidthInBytes = 20;
    c.Height = 3;
    c.Depth = 2;
    c.dstMemoryType = CU_MEMORYTYPE_HOST;
    c.dstHost = source.data();
    Advance(c, CU_MEMORYTYPE_ARRAY);
    c.dstArray = New(8, 5, 3);
    c.dstXInBytes = 8;
    c.dstY = 2;
    c.dstZ = 1;
    EXPECT_OK(now(&c));
    Advance(c, CU_MEMORYTYPE_DEVICE);
    c.dstDevice = DevicePointer(memory);
    c.dstPitch = 36;
    c.dstHeight = 6;
    EXPECT_OK(later(&c, nullptr));
    Advance(c, CU_MEMORYTYPE_HOST);
    c.dstHost = result.data();
    c.dstPitch = 32;
    c.dstHeight = 5;
    EXPECT_OK(now(&c));
    Words expected(result.size());
    for (size_t i = 0; i < 30; ++i)
      expected[(((((i / 15) + 1) * 5) + (i / 5 % 3) + 2) * 8) + (i % 5) + 2] = source[i];
    EXPECT_TRUE(result == expected);
    c.dstHeight = 4;
    EXPECT_STATUS(now(&c), kInvalid);
    EXPECT_STATUS(later(&c, nullptr), kInvalid);
  }

 private:
  std::vector<CUarray> arrays_;
};

TEST_F(DriverArrays, DescribeThemselvesToBothApis) {
  CUDA_ARRAY3D_DESCRIPTOR whole = {};
  for (const auto& [format, channels] : {std::pair(CU_AD_FORMAT_SIGNED_INT16, 2U),
                                         {CU_AD_FORMAT_HALF, 4},
                                         {CU_AD_FORMAT_SNORM_INT16X2, 2},
                                         {CU_AD_FORMAT_BC6H_SF16, 3}}) {
    EXPECT_OK(cuArray3DGetDescriptor(&whole, New({16, 8, 4, format, channels, 0})));
    EXPECT_TRUE(whole.Format == format && whole.NumChannels == channels && whole.Depth == 4);
  }
  CUDA_ARRAY_DESCRIPTOR flat = {16, 8, CU_AD_FORMAT_UNSIGNED_INT8, 3};
  CUarray array = nullptr;
  EXPECT_STATUS(cuArrayCreate(&array, &flat), kInvalid);
  flat.NumChannels = 2;
  EXPECT_OK(cuArrayCreate(&array, &flat));
  cudaChannelFormatDesc format = {};
  EXPECT_OK(cudaGetChannelDesc(&format, reinterpret_cast<cudaArray_t>(array)));
  EXPECT_TRUE(format.y == 8 && format.z == 0 && format.f == cudaChannelFormatKindUnsigned);
  EXPECT_STATUS(cuArrayGetPlane(&array, array, 0), kInvalid);
  EXPECT_OK(cuArrayDestroy(array));
  EXPECT_STATUS(cuArrayDestroy(nullptr), CUDA_ERROR_INVALID_HANDLE);
  EXPECT_STATUS(cuArrayGetDescriptor(&flat, nullptr), CUDA_ERROR_INVALID_HANDLE);

  EXPECT_OK(cuArrayGetPlane(
      &array, New({16, 8, 0, CU_AD_FORMAT_NV12, 3, CUDA_ARRAY3D_VIDEO_ENCODE_DECODE}), 1));
  EXPECT_OK(cuArrayGetDescriptor(&flat, array));
  EXPECT_TRUE(flat.Width == 8 && flat.Height == 4 && flat.NumChannels == 2);

  CUmipmappedArray mipmap = nullptr;
  whole = {16, 8, 0, CU_AD_FORMAT_FLOAT, 1, 0};
  EXPECT_OK(cuMipmappedArrayCreate(&mipmap, &whole, 3));
  EXPECT_OK(cuMipmappedArrayGetLevel(&array, mipmap, 2));
  EXPECT_OK(cuArrayGetDescriptor(&flat, array));
  EXPECT_TRUE(flat.Width == 4 && flat.Height == 2 && flat.Format == CU_AD_FORMAT_FLOAT);
  EXPECT_STATUS(cuMipmappedArrayGetLevel(&array, mipmap, 3), kInvalid);
  EXPECT_OK(cuMipmappedArrayDestroy(mipmap));
  whole.Width = 0;
  EXPECT_STATUS(cuArray3DCreate(&array, &whole), kInvalid);
  EXPECT_STATUS(cuMipmappedArrayCreate(&mipmap, &whole, 3), kInvalid);
}

TEST_F(DriverArrays, UnmappedOnesTellTheirNeeds) {
  CUDA_ARRAY_MEMORY_REQUIREMENTS needs = {};
  CUDA_ARRAY_SPARSE_PROPERTIES tiles = {};
  CUarray deferred = New(256, 256, 0, CUDA_ARRAY3D_DEFERRED_MAPPING);
  CUarray sparse = New(256, 256, 0, CUDA_ARRAY3D_SPARSE);
  EXPECT_OK(cuArrayGetMemoryRequirements(&needs, deferred, 0));
  EXPECT_OK(cuArrayGetSparseProperties(&tiles, sparse));
  EXPECT_TRUE(needs.size == 256 << 10 && tiles.tileExtent.width == 128);
  EXPECT_STATUS(cuArrayGetMemoryRequirements(&needs, sparse, 0), kInvalid);
  EXPECT_STATUS(cuArrayGetSparseProperties(&tiles, deferred), kInvalid);
  CUmipmappedArray mipmap = nullptr;
  CUDA_ARRAY3D_DESCRIPTOR d = {256, 256, 0, CU_AD_FORMAT_FLOAT, 1, CUDA_ARRAY3D_DEFERRED_MAPPING};
  EXPECT_OK(cuMipmappedArrayCreate(&mipmap, &d, 2));
  EXPECT_OK(cuMipmappedArrayGetMemoryRequirements(&needs, mipmap, 0));
  EXPECT_OK(cuMipmappedArrayDestroy(mipmap));
  d.Flags = CUDA_ARRAY3D_SPARSE;
  EXPECT_OK(cuMipmappedArrayCreate(&mipmap, &d, 4));
  EXPECT_OK(cuMipmappedArrayGetSparseProperties(&tiles, mipmap));
  EXPECT_OK(cuMipmappedArrayDestroy(mipmap));
  EXPECT_TRUE(needs.size == 320 << 10 && tiles.miptailFirstLevel == 2);
}

TEST_F(DriverArrays, RowsGoThroughEveryKindOfCopy) {
  const Words source = Counting(10);
  const DeviceMemory memory(40);
  CUarray first = New(64, 0, 0);
  CUarray second = New(16, 8, 0);
  Words half(10);
  Words result(10);
  EXPECT_OK(cuMemcpyHtoA(first, 6, source.data(), 40));
  EXPECT_OK(cuMemcpyAtoA(second, 20, first, 6, 40));
  EXPECT_OK(cuMemcpyAtoD(DevicePointer(memory), second, 20, 40));
  EXPECT_OK(cuMemcpyDtoA(first, 100, DevicePointer(memory), 40));
  EXPECT_OK(cuMemcpyAtoH(half.data(), first, 100, 40));
  EXPECT_OK(cuMemcpyHtoAAsync(first, 200, half.data(), 40, nullptr));
  EXPECT_OK(cuMemcpyAtoHAsync(result.data(), first, 200, 40, nullptr));
  EXPECT_OK(cudaDeviceSynchronize());
  EXPECT_TRUE(result == source);
  EXPECT_AFTER_GOOD(cuMemcpyHtoA(second, 24, source.data(), 40),
                    cuMemcpyHtoA(second, 28, source.data(), 40), kInvalid);
  EXPECT_STATUS(cuMemcpyAtoH(result.data(), nullptr, 0, 8), kInvalid);
  EXPECT_STATUS(cuMemcpyDtoA(first, 0, DevicePointer(source.data()), 8), kInvalid);
}

TEST_F(DriverArrays, RectanglesKeepTheirGaps) {
  Words source = Counting(15);
  Words result(40);
  const DeviceMemory memory(1024);
  CUDA_MEMCPY2D c = {};
  c.WidthInBytes = 20;
  c.Height = 3;
  c.dstMemoryType = CU_MEMORYTYPE_HOST;
  c.dstHost = source.data();
  Advance(c, CU_MEMORYTYPE_DEVICE);
  c.dstDevice = DevicePointer(memory);
  c.dstPitch = 33;
  c.dstXInBytes = 8;
  c.dstY = 2;
  EXPECT_OK(cuMemcpy2DUnaligned(&c));
  Advance(c, CU_MEMORYTYPE_ARRAY);
  c.dstArray = New(8, 5, 0);
  EXPECT_OK(cuMemcpy2DAsync(&c, nullptr));
  Advance(c, CU_MEMORYTYPE_UNIFIED);
  c.dstDevice = DevicePointer(result.data());
  c.dstPitch = 32;
  EXPECT_OK(cuMemcpy2D(&c));
  Words expected(result.size());
  for (size_t i = 0; i < 15; ++i) expected[(((i / 5) + 2) * 8) + (i % 5) + 2] = source[i];
  EXPECT_TRUE(result == expected);

  struct Copy : CUDA_MEMCPY2D {
    [[nodiscard]] CUresult Run() const { return cuMemcpy2D(this); }
  };
  const Copy good = {c};
  EXPECT_CHANGE_GIVES(good, dstPitch = 24, kInvalid);
  EXPECT_CHANGE_GIVES(good, srcY = 3, kInvalid);
  EXPECT_CHANGE_GIVES(good, srcArray = nullptr, kInvalid);
  EXPECT_CHANGE_GIVES(good, dstMemoryType = CU_MEMORYTYPE_DEVICE, kInvalid);
  EXPECT_CHANGE_GIVES(good, dstMemoryType = Unknown<CUmemorytype>(5), kInvalid);
  EXPECT_STATUS(cuMemcpy2D(nullptr), kInvalid);
}

TEST_F(DriverArrays, BoxesKeepTheirGaps) {
  SendAround(CUDA_MEMCPY3D{}, cuMemcpy3D, cuMemcpy3DAsync);
  CUDA_MEMCPY3D_PEER between = {};
  const DeviceMemory memory(8);
  EXPECT_OK(cuPointerGetAttribute(static_cast<void*>(&between.dstContext),
                                  CU_POINTER_ATTRIBUTE_CONTEXT, DevicePointer(memory)));
  between.srcContext = between.dstContext;
  SendAround(between, cuMemcpy3DPeer, cuMemcpy3DPeerAsync);
}

TEST_F(DriverArrays, TexturesAndSurfacesKeepTheirDescriptions) {
  CUDA_RESOURCE_DESC resource = {};
  CUDA_TEXTURE_DESC sampling = {};
  CUDA_RESOURCE_VIEW_DESC view = {};
  CUtexObject texture = 0;
  CUsurfObject surface = 0;
  EXPECT_STATUS(cuTexObjectCreate(&texture, &resource, &sampling, nullptr), kInvalid);
  EXPECT_STATUS(cuSurfObjectCreate(&surface, &resource), kInvalid);
  CUarray array = New({16, 8, 0, CU_AD_FORMAT_UNSIGNED_INT8, 4, CUDA_ARRAY3D_SURFACE_LDST});
  resource.res.array.hArray = array;
  sampling.addressMode[1] = CU_TR_ADDRESS_MODE_MIRROR;
  sampling.flags = CU_TRSF_READ_AS_INTEGER | CU_TRSF_NORMALIZED_COORDINATES;
  view.format = CU_RES_VIEW_FORMAT_SINT_4X8;
  view.width = 16;
  view.height = 8;
  EXPECT_OK(cuTexObjectCreate(&texture, &resource, &sampling, &view));
  EXPECT_OK(cuSurfObjectCreate(&surface, &resource));
  sampling = {};
  view = {};
  CUDA_RESOURCE_DESC found = {};
  cudaTextureDesc in_runtime = {};
  EXPECT_OK(cuTexObjectGetTextureDesc(&sampling, texture));
  EXPECT_OK(cuTexObjectGetResourceViewDesc(&view, texture));
  EXPECT_OK(cudaGetTextureObjectTextureDesc(&in_runtime, texture));
  EXPECT_OK(cuSurfObjectGetResourceDesc(&found, surface));
  EXPECT_TRUE(sampling.flags == 3 && sampling.addressMode[1] == CU_TR_ADDRESS_MODE_MIRROR);
  EXPECT_TRUE(view.format == CU_RES_VIEW_FORMAT_SINT_4X8 && in_runtime.normalizedCoords == 1);
  EXPECT_TRUE(found.res.array.hArray == array);
  EXPECT_OK(cuTexObjectDestroy(texture));
  EXPECT_OK(cuSurfObjectDestroy(surface));

  const DeviceMemory memory(4096);
  resource.resType = CU_RESOURCE_TYPE_PITCH2D;
  resource.res.pitch2D = {DevicePointer(memory), CU_AD_FORMAT_HALF, 2, 8, 4, 33};
  EXPECT_STATUS(cuTexObjectCreate(&texture, &resource, &sampling, nullptr), kInvalid);
  resource.res.pitch2D.pitchInBytes = 512;
  EXPECT_OK(cuTexObjectCreate(&texture, &resource, &sampling, nullptr));
  EXPECT_OK(cuTexObjectGetResourceDesc(&found, texture));
  const auto& rows = found.res.pitch2D;
  EXPECT_TRUE(rows.devPtr == DevicePointer(memory) && rows.format == CU_AD_FORMAT_HALF &&
              rows.numChannels == 2 && rows.height == 4 && rows.pitchInBytes == 512);
  EXPECT_OK(cuTexObjectDestroy(texture));
  EXPECT_STATUS(cuTexObjectGetResourceDesc(&found, 0), kInvalid);
  EXPECT_STATUS(cuTexObjectGetTextureDesc(&sampling, 0), kInvalid);
  EXPECT_STATUS(cuSurfObjectGetResourceDesc(&found, 0), kInvalid);
}

}  // namespace
}  // namespace gpuwire::conformance
