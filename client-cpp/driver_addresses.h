// The driver's functions that need the session's books of addresses. Each takes the name of the
// function that the program called, and gives its status.

#ifndef GPUWIRE_CLIENT_CPP_DRIVER_ADDRESSES_H_
#define GPUWIRE_CLIENT_CPP_DRIVER_ADDRESSES_H_

#include <cstddef>
#include <cstdint>

#include "common/cuda_api.h"

namespace gpuwire::client {

int GetAddressRange(const char* name, CUdeviceptr* base, size_t* size, uint64_t pointer);
int GetPointerAttribute(const char* name, void* data, uint64_t attribute, uint64_t pointer,
                        bool lenient);
int SetPointerAttribute(const char* name, unsigned value, uint64_t attribute, uint64_t pointer);

int ReserveAddresses(const char* name, CUdeviceptr* start, size_t size, size_t alignment,
                     uint64_t wanted, uint64_t flags);
int FreeAddresses(const char* name, uint64_t start, size_t size);
int SetAccess(const char* name, uint64_t start, size_t size, const CUmemAccessDesc* access,
              size_t count);
int Unmap(const char* name, uint64_t start, size_t size);

}  // namespace gpuwire::client

#endif  // GPUWIRE_CLIENT_CPP_DRIVER_ADDRESSES_H_
