// What the client keeps of cuDNN's variant packs, of the backend API and of fused operations: the
// pointers as the program gave them, since it may go on writing to their memory. Thread-safe.

#ifndef GPUWIRE_CLIENT_CPP_DNN_PACKS_H_
#define GPUWIRE_CLIENT_CPP_DNN_PACKS_H_

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "client-cpp/in_session.h"
#include "common/cuda_api.h"

namespace gpuwire::client {

struct Pack {
  std::vector<int64_t> ids;        // Of the backend API's tensors.
  std::vector<uint64_t> pointers;  // By the tensor's place, or by a fused operation's label.
  uint64_t workspace = 0;
};

// An empty one if the id has none.
Pack FindPack(const void* id);
void ChangePack(const void* id, absl::FunctionRef<void(Pack&)> change);
// Calls a helper that destroys the handle, and then forgets its pack.
cudnnStatus_t DestroyPack(const char* name, size_t function, const void* id);

// Zero unless the device can use the pointer, so that no other address leaves this process.
uint64_t DeviceAddressOf(const Caller& caller, uint64_t pointer);

// Before a call that follows the pack's pointers: sees to it that the device gets what the program
// has written to pinned and managed memory. Sets the request's `operand`.
Outcome MakeCoherent(const Caller& caller, const Pack& pack, uint64_t& operand);

// Fails if the call may not read or write there.
Outcome CheckOnHost(const void* pointer, const char* name);

inline cudnnStatus_t InDnn(const char* name, absl::FunctionRef<Outcome(const Caller&)> body) {
  return static_cast<cudnnStatus_t>(InSession(name, wire::kDnnLibrary, body));
}

}  // namespace gpuwire::client

#endif  // GPUWIRE_CLIENT_CPP_DNN_PACKS_H_
