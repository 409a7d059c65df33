// Finding devices, and access between them. The one device has no peer, and is on no bus: its PCI
// address is all zeros, as its properties say.

#include <algorithm>
#include <string_view>

#include "server/backend/cpu/device.h"

namespace gpuwire::cpu {
namespace {

constexpr std::string_view kAddress = "0000:00:00.0";

// Whether it is [DOMAIN:]BUS:DEVICE[.FUNCTION], in hexadecimal.
bool IsPciAddress(std::string_view text) {
  const auto colons = std::ranges::count(text, ':');
  return (colons == 1 || colons == 2) &&
         text.find_first_not_of("0123456789abcdefABCDEF:.") == std::string_view::npos &&
         !text.starts_with(':') && !text.ends_with(':');
}

}  // namespace

extern "C" {

cudaError_t cudaChooseDevice(int* device, const cudaDeviceProp* wanted) {
  return Guarded([&] {
    return wanted == nullptr ? InvalidValue("the properties are null")
                             : Answer<cudaError_t>(device, 0);
  });
}

cudaError_t cudaSetValidDevices(int* devices, int count) {
  return Guarded([&] {
    if (count == 0) return cudaSuccess;
    if (count != 1 || devices == nullptr)
      return InvalidValue("the list is null, or longer than there are devices");
    return CheckDevice(devices[0]);
  });
}

cudaError_t cudaDeviceGetPCIBusId(char* text, int room, int device) {
  return Guarded([&] {
    GPUWIRE_CPU_TRY(CheckDevice(device));
    if (text == nullptr || room <= std::ssize(kAddress))
      return InvalidValue("a PCI address needs 13 bytes");
    text[kAddress.copy(text, kAddress.size())] = 0;
    return cudaSuccess;
  });
}

cudaError_t cudaDeviceGetByPCIBusId(int* device, const char* text) {
  return Guarded([&] {
    if (text == nullptr || !IsPciAddress(text)) return InvalidValue("the text is no PCI address");
    if (std::string_view(text).find_first_not_of("0:.") != std::string_view::npos) {
      return Fail(cudaErrorInvalidDevice, "no device has that PCI address");
    }
    return Answer<cudaError_t>(device, 0);
  });
}

cudaError_t cudaDeviceCanAccessPeer(int* can, int device, int peer) {
  return Guarded([&] {
    GPUWIRE_CPU_TRY(CheckDevice(device));
    GPUWIRE_CPU_TRY(CheckDevice(peer));
    return Answer<cudaError_t>(can, 0);
  });
}

cudaError_t cudaDeviceEnablePeerAccess(int peer, unsigned flags) {
  return Guarded([&] {
    GPUWIRE_CPU_TRY(CheckDevice(peer));
    if (flags != 0) return InvalidValue("the flags must be zero");
    return Fail(cudaErrorPeerAccessUnsupported, "a device is not its own peer");
  });
}

cudaError_t cudaDeviceDisablePeerAccess(int peer) {
  return Guarded([&] {
    GPUWIRE_CPU_TRY(CheckDevice(peer));
    return Fail(cudaErrorPeerAccessNotEnabled, "a device is not its own peer");
  });
}

cudaError_t cudaDeviceGetP2PAttribute(int* /*value*/, cudaDeviceP2PAttr /*attribute*/, int /*from*/,
                                      int /*to*/) {
  return Guarded([] {
    return Fail(cudaErrorInvalidDevice, "a link needs two devices, and the CPU backend has one");
  });
}

}  // extern "C"

}  // namespace gpuwire::cpu
