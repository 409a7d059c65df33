// The file that a worker shares with a client on the same host (docs/same-host.md).

#ifndef GPUWIRE_SERVER_WORKER_SAME_HOST_H_
#define GPUWIRE_SERVER_WORKER_SAME_HOST_H_

#include <atomic>
#include <cstdint>
#include <memory>
#include <string>

#include "proto/wire/lanes.h"
#include "proto/wire/owned_file.h"
#include "server/backend/backend.h"

namespace gpuwire::worker {

// Thread-safe. It lives as long as the process.
class SameHost {
 public:
  struct Pinned {
    std::shared_ptr<void> pages;  // Null if they cannot be had. They go with the last reference.
    uint64_t file_offset = 0;
  };

  // Reads the session's first requests, and answers those about shared memory. Null if the session
  // stays with the gateway; `unanswered` is then its next request, or empty. `folder` is the one to
  // create, or empty.
  static std::unique_ptr<SameHost> Negotiate(const Backend& backend, wire::Lanes& gateway,
                                             const std::string& folder, std::string& unanswered);

  SameHost(const Backend& backend, wire::OwnedFile file, std::unique_ptr<wire::Lanes> lanes)
      : backend_(backend), file_(std::move(file)), lanes_(std::move(lanes)) {}

  wire::Lanes& lanes() { return *lanes_; }

  // New pinned memory in the file, at an address that the device knows it by too.
  Pinned AllocatePinned(uint64_t size);

 private:
  void AnswerDoorbell(wire::OwnedFile bell);

  const Backend& backend_;
  const wire::OwnedFile file_;
  const std::unique_ptr<wire::Lanes> lanes_;
  std::atomic<uint64_t> file_end_ = wire::kSameHostLayout.file_bytes;
};

}  // namespace gpuwire::worker

#endif  // GPUWIRE_SERVER_WORKER_SAME_HOST_H_
