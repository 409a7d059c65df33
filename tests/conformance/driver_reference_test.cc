// Texture and surface references.

#include "tests/conformance/driver_kernel_support.h"

#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

namespace gpuwire::conformance {
namespace {

using DriverReferences = DriverTest;

// `line` and `plane` store the texture's element 1 and (1, 1), and `paint` sets the latter to 7.
constexpr char kReferences[] = GPUWIRE_PTX_HEADER R"(
.global .texref image;
.global .surfref canvas;
.visible .entry line(.param .u64 out) {
  .reg .u64 p; .reg .f32 f<4>; .reg .s32 i;
  mov.s32 i, 1; tex.1d.v4.f32.s32 {f0, f1, f2, f3}, [image, {i}];
  ld.param.u64 p, [out]; st.f32 [p], f0;
  ret;
}
.visible .entry plane(.param .u64 out) {
  .reg .u64 p; .reg .f32 f<4>, x;
  mov.f32 x, 1.5; tex.2d.v4.f32.f32 {f0, f1, f2, f3}, [image, {x, x}];
  ld.param.u64 p, [out]; st.f32 [p], f0;
  ret;
}
.visible .entry paint() {
  .reg .b32 x, y, v;
  mov.b32 x, 4; mov.b32 y, 1; mov.b32 v, 0f40E00000; sust.b.2d.b32.trap [canvas, {x, y}], {v};
  ret;
})";

float Fetch(CUfunction function) {
  Sums out;
  EXPECT_OK((KernelLaunch{function, out.parameters}.Run()));
  return Download<float>(out.address, 1)[0];
}

TEST_F(DriverReferences, ReadLinearAndPitchedMemory) {
  SKIP_ON_CPU_BACKEND();
  const LoadedModule loaded(kReferences);
  const DeviceArray numbers(false, Random(256));
  CUtexref image = nullptr;
  CUdeviceptr bound = 0;
  EXPECT_STATUS(cuModuleGetTexRef(&image, loaded.module, "none"), CUDA_ERROR_NOT_FOUND);
  EXPECT_OK(cuModuleGetTexRef(&image, loaded.module, "image"));
  EXPECT_STATUS(cuTexRefGetAddress(&bound, image), CUDA_ERROR_INVALID_VALUE);
  size_t offset = 0;
  EXPECT_OK(cuTexRefSetAddress(&offset, image, DevicePointer(numbers, 4), 16));
  EXPECT_EQ(offset, 4);
  EXPECT_STATUS(cuTexRefSetAddress(nullptr, image, DevicePointer(numbers, 4), 16),
                CUDA_ERROR_INVALID_VALUE);
  EXPECT_OK(cuTexRefSetAddress(nullptr, image, DevicePointer(numbers), 16));
  EXPECT_OK(cuTexRefGetAddress(&bound, image));
  EXPECT_EQ(bound, DevicePointer(numbers));
  EXPECT_OK(cuParamSetTexRef(loaded.Function("line"), CU_PARAM_TR_DEFAULT, image));
  EXPECT_EQ(Fetch(loaded.Function("line")), numbers.initial()[1]);

  const CUDA_ARRAY_DESCRIPTOR rows = {4, 2, CU_AD_FORMAT_FLOAT, 1};
  EXPECT_STATUS(cuTexRefSetAddress2D(image, &rows, bound, 17), CUDA_ERROR_INVALID_VALUE);
  EXPECT_OK(cuTexRefSetAddress2D(image, &rows, bound, 512));
  EXPECT_EQ(Fetch(loaded.Function("plane")), numbers.initial()[129]);
}

TEST_F(DriverReferences, ReadAndWriteArrays) {
  SKIP_ON_CPU_BACKEND();
  const cudaChannelFormatDesc format = {32, 0, 0, 0, cudaChannelFormatKindFloat};
  cudaArray_t plain = nullptr;
  cudaMipmappedArray_t levels = nullptr;
  EXPECT_OK(cudaMallocArray(&plain, &format, 4, 4, cudaArraySurfaceLoadStore));
  EXPECT_OK(cudaMallocMipmappedArray(&levels, &format, {4, 4, 0}, 2));
  auto* const array = reinterpret_cast<CUarray>(plain);
  auto* const mipmap = reinterpret_cast<CUmipmappedArray>(levels);
  {
    const LoadedModule loaded(kReferences);
    CUsurfref canvas = nullptr;
    CUarray found = nullptr;
    EXPECT_OK(cuModuleGetSurfRef(&canvas, loaded.module, "canvas"));
    EXPECT_STATUS(cuSurfRefGetArray(&found, canvas), CUDA_ERROR_INVALID_VALUE);
    EXPECT_AFTER_GOOD(cuSurfRefSetArray(canvas, array, 0), cuSurfRefSetArray(canvas, array, 1),
                      CUDA_ERROR_INVALID_VALUE);
    EXPECT_OK(cuSurfRefGetArray(&found, canvas));
    EXPECT_EQ(found, array);
    EXPECT_OK(KernelLaunch{loaded.Function("paint")}.Run());

    CUtexref image = nullptr;
    found = nullptr;
    EXPECT_OK(cuModuleGetTexRef(&image, loaded.module, "image"));
    EXPECT_STATUS(cuTexRefSetArray(image, nullptr, 1), CUDA_ERROR_INVALID_HANDLE);
    EXPECT_OK(cuTexRefSetArray(image, array, CU_TRSA_OVERRIDE_FORMAT));
    EXPECT_OK(cuTexRefGetArray(&found, image));
    EXPECT_EQ(found, array);
    EXPECT_EQ(Fetch(loaded.Function("plane")), 7);

    CUmipmappedArray found_levels = nullptr;
    EXPECT_STATUS(cuTexRefGetMipmappedArray(&found_levels, image), CUDA_ERROR_INVALID_VALUE);
    EXPECT_OK(cuTexRefSetMipmappedArray(image, mipmap, CU_TRSA_OVERRIDE_FORMAT));
    EXPECT_OK(cuTexRefGetMipmappedArray(&found_levels, image));
    EXPECT_EQ(found_levels, mipmap);
    EXPECT_STATUS(cuTexRefGetArray(&found, image), CUDA_ERROR_INVALID_VALUE);
  }
  EXPECT_OK(cudaFreeArray(plain));
  EXPECT_OK(cudaFreeMipmappedArray(levels));
}

TEST_F(DriverReferences, KeepHowTheyAreSampled) {
  SKIP_ON_CPU_BACKEND();
  CUtexref texture = nullptr;
  EXPECT_OK(cuTexRefCreate(&texture));
  float colour[4] = {1, 2, 3, 4};
  EXPECT_AFTER_GOOD(cuTexRefSetFormat(texture, CU_AD_FORMAT_HALF, 2),
                    cuTexRefSetFormat(texture, CU_AD_FORMAT_HALF, 3), CUDA_ERROR_INVALID_VALUE);
  EXPECT_AFTER_GOOD(cuTexRefSetAddressMode(texture, 1, CU_TR_ADDRESS_MODE_MIRROR),
                    cuTexRefSetAddressMode(texture, 3, CU_TR_ADDRESS_MODE_MIRROR),
                    CUDA_ERROR_INVALID_VALUE);
  EXPECT_AFTER_GOOD(cuTexRefSetFlags(texture, CU_TRSF_NORMALIZED_COORDINATES),
                    cuTexRefSetFlags(texture, 1 << 20), CUDA_ERROR_INVALID_VALUE);
  EXPECT_OK(cuTexRefSetFilterMode(texture, CU_TR_FILTER_MODE_LINEAR));
  EXPECT_OK(cuTexRefSetMipmapFilterMode(texture, CU_TR_FILTER_MODE_LINEAR));
  EXPECT_OK(cuTexRefSetMipmapLevelBias(texture, 0.25));
  EXPECT_OK(cuTexRefSetMipmapLevelClamp(texture, 0.5, 1.5));
  EXPECT_OK(cuTexRefSetMaxAnisotropy(texture, 4));
  EXPECT_OK(cuTexRefSetBorderColor(texture, colour));

  CUarray_format format = {};
  CUaddress_mode edge = {};
  CUfilter_mode filters[2] = {};
  int numbers[2] = {};
  unsigned flags = 0;
  float reals[7] = {};
  EXPECT_OK(cuTexRefGetFormat(&format, &numbers[0], texture));
  EXPECT_OK(cuTexRefGetAddressMode(&edge, texture, 1));
  EXPECT_STATUS(cuTexRefGetAddressMode(&edge, texture, -1), CUDA_ERROR_INVALID_VALUE);
  EXPECT_OK(cuTexRefGetFlags(&flags, texture));
  EXPECT_OK(cuTexRefGetFilterMode(&filters[0], texture));
  EXPECT_OK(cuTexRefGetMipmapFilterMode(&filters[1], texture));
  EXPECT_OK(cuTexRefGetMaxAnisotropy(&numbers[1], texture));
  EXPECT_OK(cuTexRefGetMipmapLevelBias(&reals[0], texture));
  EXPECT_OK(cuTexRefGetMipmapLevelClamp(&reals[1], &reals[2], texture));
  EXPECT_OK(cuTexRefGetBorderColor(&reals[3], texture));
  EXPECT_EQ((Words{format, edge, flags, filters[0], filters[1]}),
            (Words{CU_AD_FORMAT_HALF, CU_TR_ADDRESS_MODE_MIRROR, 2, 1, 1}));
  EXPECT_TRUE(numbers[0] == 2 && numbers[1] == 4);
  EXPECT_TRUE(Near({reals, reals + 7}, {0.25, 0.5, 1.5, 1, 2, 3, 4}, 0));
  EXPECT_OK(cuTexRefDestroy(texture));
  EXPECT_STATUS(cuTexRefDestroy(nullptr), CUDA_ERROR_INVALID_HANDLE);
}

}  // namespace
}  // namespace gpuwire::conformance
