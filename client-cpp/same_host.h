// The file that a session shares with its worker on the same host (docs/same-host.md).

#ifndef GPUWIRE_CLIENT_CPP_SAME_HOST_H_
#define GPUWIRE_CLIENT_CPP_SAME_HOST_H_

#include <atomic>
#include <cstdint>
#include <memory>
#include <string>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "proto/wire/lanes.h"
#include "proto/wire/owned_file.h"

namespace gpuwire::v1 {
class SharedMemoryRequest;
class SharedMemoryResponse;
}  // namespace gpuwire::v1

namespace gpuwire::client {

// Thread-safe.
class SameHost {
 public:
  // Sends a request on the call stream, and gives its response.
  using Ask = absl::FunctionRef<v1::SharedMemoryResponse(const v1::SharedMemoryRequest&)>;

  // A failure says why the session has to go on over gRPC.
  static absl::StatusOr<std::unique_ptr<SameHost>> Negotiate(const std::string& shm_dir, Ask ask);

  SameHost(wire::OwnedFile file, std::unique_ptr<wire::Lanes> lanes)
      : file_(std::move(file)), lanes_(std::move(lanes)) {}

  wire::Lanes& lanes() { return *lanes_; }

  // The number of a window that is the caller's until the last reference goes. Null if none is
  // free.
  std::shared_ptr<const uint32_t> TakeWindow();

  // Puts a part of the file in place of the pages at `address`.
  bool MapAt(uint64_t address, uint64_t size, uint64_t file_offset) const;

 private:
  const wire::OwnedFile file_;
  const std::unique_ptr<wire::Lanes> lanes_;
  std::atomic<bool> taken_[wire::kWindows] = {};
};

}  // namespace gpuwire::client

#endif  // GPUWIRE_CLIENT_CPP_SAME_HOST_H_
