// The shared memory through which a session's messages reach its worker and come back.

#ifndef GPUWIRE_PROTO_WIRE_LANES_H_
#define GPUWIRE_PROTO_WIRE_LANES_H_

#include <memory>

#include "absl/status/statusor.h"
#include "proto/wire/ring.h"

namespace gpuwire::wire {

// Owns the mapping. Chunks have rings of their own, so they pass while calls are held up.
class Lanes {
 public:
  // A new memory file, sealed against resizing. The caller owns the descriptor.
  static absl::StatusOr<int> CreateFile();
  static absl::StatusOr<std::unique_ptr<Lanes>> Map(int file);

  Lanes(const Lanes&) = delete;
  Lanes& operator=(const Lanes&) = delete;
  ~Lanes();

  void Close();

  Ring calls;      // RunRequest
  Ring replies;    // RunResponse
  Ring uploads;    // TransferRequest
  Ring downloads;  // TransferResponse

 private:
  explicit Lanes(char* memory);

  char* const memory_;
};

}  // namespace gpuwire::wire

#endif  // GPUWIRE_PROTO_WIRE_LANES_H_
