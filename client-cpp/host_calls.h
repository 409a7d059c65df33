// The runtime's functions that need the session's books of host memory, its stops or a new
// connection. Each takes the name of the function that the program called, and gives its status.

#ifndef GPUWIRE_CLIENT_CPP_HOST_CALLS_H_
#define GPUWIRE_CLIENT_CPP_HOST_CALLS_H_

#include <cstddef>
#include <functional>

#include "common/cuda_api.h"

namespace gpuwire::client {

int AllocatePinned(const char* name, void** pointer, size_t size, unsigned flags);
int AllocateManaged(const char* name, void** pointer, size_t size, unsigned flags);
int FreePinned(const char* name, void* pointer);
int Register(const char* name, void* pointer, size_t size, unsigned flags);
int Unregister(const char* name, void* pointer);
int GetDevicePointer(const char* name, void** device, void* host, unsigned flags);
int GetHostFlags(const char* name, unsigned* flags, void* host);
int GetPointerAttributes(const char* name, cudaPointerAttributes* attributes, const void* pointer);
int GetRangeAttributes(const char* name, void* const* data, const size_t* sizes,
                       const int* attributes, size_t how_many, const void* start, size_t bytes);

// `callback` gets the stream's status.
int AddCallback(const char* name, cudaStream_t stream, std::function<void(int)> callback);
// Runs `function` when the stream gets here, or at each launch if the stream is being captured.
int LaunchHostFunction(const char* name, cudaStream_t stream, cudaHostFn_t function, void* data);

struct Caller;
struct Outcome;

// Runs a call that may end a context. After a fault or the loss of the session, it starts a fresh
// worker instead.
int EndContext(const char* name, const std::function<Outcome(const Caller&)>& end);
int ResetDevice(const char* name);
// `function` is a helper that takes the device.
int EndPrimaryContext(const char* name, size_t function, int device);

}  // namespace gpuwire::client

#endif  // GPUWIRE_CLIENT_CPP_HOST_CALLS_H_
