// The mirrors and managed allocations that are kept coherent with the client's memory
// (docs/host-memory.md).

#ifndef GPUWIRE_SERVER_WORKER_SHARED_MEMORY_H_
#define GPUWIRE_SERVER_WORKER_SHARED_MEMORY_H_

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <string_view>

#include "proto/wire/shadow.h"
#include "server/worker/device_memory.h"
#include "server/worker/responder.h"

namespace gpuwire::worker {

// Thread-safe. It calls no backend, so a stream's callback may use it.
class SharedMemory {
 public:
  SharedMemory(const DeviceMemory& memory, Responder& responder)
      : memory_(memory), responder_(responder) {}

  // Zeroes the block, unless it is shared already. False if the host is out of memory.
  bool Share(const std::shared_ptr<DeviceMemory::Block>& block);
  void Forget(const std::shared_ptr<DeviceMemory::Block>& block);

  // Takes one of the client's differences. One for memory that is gone is only counted.
  void Apply(uint64_t address, std::string_view difference);
  void AwaitDifferences(uint64_t count);

  // When it returns, the client has been sent all that the device had written when it was called.
  // False if nothing is shared.
  bool WriteBack();

 private:
  // By block, since an address may be allocated again before its old block is forgotten.
  using Shadows = std::map<std::shared_ptr<DeviceMemory::Block>, std::shared_ptr<wire::Shadow>>;

  const DeviceMemory& memory_;
  Responder& responder_;
  std::atomic<uint64_t> differences_ = 0;
  std::mutex write_back_mutex_;
  std::mutex mutex_;  // Guards the rest.
  std::condition_variable applied_;
  Shadows shadows_;
};

}  // namespace gpuwire::worker

#endif  // GPUWIRE_SERVER_WORKER_SHARED_MEMORY_H_
