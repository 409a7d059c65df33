// The shared memory through which a session's messages reach its worker and come back.

#ifndef GPUWIRE_PROTO_WIRE_LANES_H_
#define GPUWIRE_PROTO_WIRE_LANES_H_

#include <array>
#include <cstddef>
#include <memory>

#include "absl/status/statusor.h"
#include "proto/wire/chunk_slots.h"
#include "proto/wire/protocol.h"
#include "proto/wire/ring.h"
#include "proto/wire/window.h"

namespace gpuwire::wire {

// Where the rings lie in a file.
struct LaneLayout {
  size_t start;
  size_t calls;  // These three are capacities.
  size_t replies;
  size_t chunks;
  size_t file_bytes;
};

// Between the gateway and a worker. A client that keeps to the call window never finds a ring full.
inline constexpr LaneLayout kGatewayLayout = {
    0, 8 * kMiB, 8 * kMiB, 2 * kMiB, (20 * kMiB) + (4 * Ring::kHeaderBytes) + ChunkSlots::kBytes};
static_assert(kGatewayLayout.calls > kMaxMessageBytes);

// Between a client and a worker on the same host (docs/same-host.md).
inline constexpr size_t kProofBytes = 32;
inline constexpr char kDoorbellName[] = "bell";
inline constexpr size_t kWindows = 2;
inline constexpr size_t kWindowsStart = 29 * kMiB / 2;
inline constexpr LaneLayout kSameHostLayout = {4096, 13 * kMiB / 2, 9 * kMiB / 2, 3 * kMiB / 2,
                                               kWindowsStart + (kWindows * Window::kBytes)};

// Owns the mapping. Chunks have rings of their own, so they pass while calls are held up.
class Lanes {
 public:
  // A new memory file for kGatewayLayout, sealed against resizing. The caller owns the descriptor.
  static absl::StatusOr<int> CreateFile();

  static absl::StatusOr<std::unique_ptr<Lanes>> Map(int file,
                                                    const LaneLayout& layout = kGatewayLayout);

  Lanes(const Lanes&) = delete;
  Lanes& operator=(const Lanes&) = delete;
  ~Lanes();

  std::array<Ring*, 4> rings() { return {&calls, &replies, &uploads, &downloads}; }
  void Close();

  char* memory() const { return memory_; }
  // With kGatewayLayout.
  ChunkSlots slots() const { return ChunkSlots(downloads.end()); }
  // With kSameHostLayout. They count from 1.
  Window window(size_t number) const {
    return Window(memory_ + kWindowsStart + ((number - 1) * Window::kBytes));
  }

  Ring calls;      // RunRequest
  Ring replies;    // RunResponse
  Ring uploads;    // TransferRequest
  Ring downloads;  // TransferResponse

 private:
  Lanes(char* memory, const LaneLayout& layout);

  char* const memory_;
  const size_t size_;
};

}  // namespace gpuwire::wire

#endif  // GPUWIRE_PROTO_WIRE_LANES_H_
