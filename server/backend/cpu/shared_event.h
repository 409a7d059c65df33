// The state of an event that several processes record and wait for.

#ifndef GPUWIRE_SERVER_BACKEND_CPU_SHARED_EVENT_H_
#define GPUWIRE_SERVER_BACKEND_CPU_SHARED_EVENT_H_

#include <sys/mman.h>

#include <atomic>
#include <chrono>
#include <cstdint>
#include <memory>
#include <new>
#include <thread>
#include <utility>

#include "server/backend/cpu/shared_file.h"

namespace gpuwire::cpu {

// Recordings are numbered from 1, and one counts as complete once it or a later one is.
// Thread-safe.
class SharedEvent {
 public:
  static constexpr size_t kBytes = 16;

  explicit SharedEvent(std::shared_ptr<SharedFile> file)
      : file_(std::move(file)),
        counts_(static_cast<Counts*>(
            mmap(nullptr, kBytes, PROT_READ | PROT_WRITE, MAP_SHARED, file_->descriptor(), 0))) {
    if (counts_ == MAP_FAILED) throw std::bad_alloc();
  }
  SharedEvent(const SharedEvent&) = delete;
  SharedEvent& operator=(const SharedEvent&) = delete;
  ~SharedEvent() { munmap(counts_, kBytes); }

  [[nodiscard]] SharedFile::Name name() const { return file_->name(); }

  uint64_t Record() { return ++counts_->recorded; }
  [[nodiscard]] uint64_t latest() const { return counts_->recorded; }

  void Complete(uint64_t recording) {
    uint64_t known = counts_->complete;
    while (known < recording && !counts_->complete.compare_exchange_weak(known, recording)) {
    }
  }

  [[nodiscard]] bool IsComplete(uint64_t recording) const { return counts_->complete >= recording; }

  void Await(uint64_t recording) const {
    while (!IsComplete(recording)) std::this_thread::sleep_for(std::chrono::microseconds(200));
  }

 private:
  struct Counts {
    std::atomic<uint64_t> recorded;
    std::atomic<uint64_t> complete;
  };
  static_assert(sizeof(Counts) == kBytes);

  const std::shared_ptr<SharedFile> file_;
  Counts* const counts_;
};

}  // namespace gpuwire::cpu

#endif  // GPUWIRE_SERVER_BACKEND_CPU_SHARED_EVENT_H_
