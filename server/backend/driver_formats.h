// The driver's array formats in the runtime's terms.

#ifndef GPUWIRE_SERVER_BACKEND_DRIVER_FORMATS_H_
#define GPUWIRE_SERVER_BACKEND_DRIVER_FORMATS_H_

#include <bit>
#include <optional>

#include "common/cuda_api.h"

namespace gpuwire {

// Nothing for an unknown format, and for the video formats that the runtime lacks.
inline std::optional<cudaChannelFormatDesc> ChannelFormatOf(const CUarray_format& format,
                                                            unsigned channels) {
  const int number = std::bit_cast<int>(format);
  const auto within = [&](int first, int last) { return number >= first && number <= last; };
  const auto make = [&](int bits, int kind) -> std::optional<cudaChannelFormatDesc> {
    if (channels == 0 || channels > 4) return std::nullopt;
    return cudaChannelFormatDesc{bits, channels > 1 ? bits : 0, channels > 2 ? bits : 0,
                                 channels > 3 ? bits : 0, static_cast<cudaChannelFormatKind>(kind)};
  };
  if (within(CU_AD_FORMAT_UNSIGNED_INT8, CU_AD_FORMAT_UNSIGNED_INT32))
    return make(8 << (number - CU_AD_FORMAT_UNSIGNED_INT8), cudaChannelFormatKindUnsigned);
  if (within(CU_AD_FORMAT_SIGNED_INT8, CU_AD_FORMAT_SIGNED_INT32))
    return make(8 << (number - CU_AD_FORMAT_SIGNED_INT8), cudaChannelFormatKindSigned);
  if (number == CU_AD_FORMAT_HALF || number == CU_AD_FORMAT_FLOAT)
    return make(number, cudaChannelFormatKindFloat);
  if (number == CU_AD_FORMAT_NV12) return make(8, cudaChannelFormatKindNV12);
  if (number == CU_AD_FORMAT_UNORM_INT_101010_2 && channels == 4)
    return cudaChannelFormatDesc{10, 10, 10, 2, cudaChannelFormatKindUnsignedNormalized1010102};
  // Both APIs list these in the same order.
  if (within(CU_AD_FORMAT_UNORM_INT8X1, CU_AD_FORMAT_SNORM_INT16X4)) {
    const int index = number - CU_AD_FORMAT_UNORM_INT8X1;
    return make(index % 6 < 3 ? 8 : 16, cudaChannelFormatKindUnsignedNormalized8X1 + index);
  }
  if (!within(CU_AD_FORMAT_BC1_UNORM, CU_AD_FORMAT_BC7_UNORM_SRGB)) return std::nullopt;
  return make(within(CU_AD_FORMAT_BC6H_UF16, CU_AD_FORMAT_BC6H_SF16) ? 16 : 8,
              cudaChannelFormatKindUnsignedBlockCompressed1 + number - CU_AD_FORMAT_BC1_UNORM);
}

}  // namespace gpuwire

#endif  // GPUWIRE_SERVER_BACKEND_DRIVER_FORMATS_H_
