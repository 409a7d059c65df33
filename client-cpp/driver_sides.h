// The sides of the driver's 2D and 3D copies.

#ifndef GPUWIRE_CLIENT_CPP_DRIVER_SIDES_H_
#define GPUWIRE_CLIENT_CPP_DRIVER_SIDES_H_

#include <bit>

#include "client-cpp/copies.h"

namespace gpuwire::client {

struct DriverSide {
  uint64_t type;  // Any number, which should be a CUmemorytype.
  Side side;
};

inline DriverSide SideOf(const CUmemorytype& type, const void* host, CUdeviceptr device,
                         CUarray array, cudaPos corner, size_t pitch, size_t rows) {
  const uint64_t number = std::bit_cast<uint32_t>(type);
  if (number == CU_MEMORYTYPE_ARRAY) {
    return {number,
            {.is_array = true, .array = reinterpret_cast<cudaArray_t>(array), .corner = corner}};
  }
  return {number,
          {false, number == CU_MEMORYTYPE_HOST ? wire::ToSlot(host) : device, pitch, rows, nullptr,
           corner}};
}

// Of a CUDA_MEMCPY3D or a CUDA_MEMCPY3D_PEER.
template <typename Copy>
DriverSide DestinationOf(const Copy& c) {
  return SideOf(c.dstMemoryType, c.dstHost, c.dstDevice, c.dstArray,
                {c.dstXInBytes, c.dstY, c.dstZ}, c.dstPitch, c.dstHeight);
}

template <typename Copy>
DriverSide SourceOf(const Copy& c) {
  return SideOf(c.srcMemoryType, c.srcHost, c.srcDevice, c.srcArray,
                {c.srcXInBytes, c.srcY, c.srcZ}, c.srcPitch, c.srcHeight);
}

}  // namespace gpuwire::client

#endif  // GPUWIRE_CLIENT_CPP_DRIVER_SIDES_H_
