// The IPC handles that sessions give out. CUDA's own never reach a client, so a client can open
// only what a worker with the same table has exported, and nothing of another process on the
// machine.

#ifndef GPUWIRE_SERVER_WORKER_EXPORTS_H_
#define GPUWIRE_SERVER_WORKER_EXPORTS_H_

#include <array>
#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <set>

namespace gpuwire::worker {

// The table is a file of slots. A slot is in use while its exporter holds a lock on it, so one
// whose worker has died is free. Thread-safe.
class Exports {
 public:
  // What a client sees: a slot's number and a secret.
  using Handle = std::array<uint32_t, 16>;

  struct Entry {
    uint64_t size;                // Of memory. Zero for an event.
    std::array<char, 64> native;  // The backend's handle.
  };

  explicit Exports(int file) : file_(file) {}

  // `owner` is the block or the event, which keeps its first handle. Nothing if the table is full.
  std::optional<Handle> Publish(const void* owner, const Entry& entry);
  void Withdraw(const void* owner);

  // Nothing unless the handle is live. It may be this worker's own.
  std::optional<Entry> Find(const Handle& handle);

 private:
  const int file_;
  std::mutex mutex_;
  std::map<const void*, Handle> handles_;
  std::set<uint32_t> own_slots_;
};

}  // namespace gpuwire::worker

#endif  // GPUWIRE_SERVER_WORKER_EXPORTS_H_
