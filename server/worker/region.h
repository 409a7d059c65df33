// The sides of a copy, and the backend's calls that move a box of bytes between them.

#ifndef GPUWIRE_SERVER_WORKER_REGION_H_
#define GPUWIRE_SERVER_WORKER_REGION_H_

#include <cstdint>
#include <optional>
#include <string_view>

#include "proto/wire/rows.h"
#include "server/backend/array_layout.h"
#include "server/worker/invocation.h"

namespace gpuwire::worker {

// Where a box lies, as runtime_copy.proto describes it.
struct Region {
  // Where a piece of that box lies.
  Region At(const wire::Box::Piece& piece) const;

  char* address = nullptr;
  uint64_t pitch = 0;
  uint64_t rows = 0;

  cudaArray_t array = nullptr;
  ArrayLayout layout = {};
  cudaPos corner = {};
  bool wraps = false;
};

// Reads the request's region "dst" or "src", and refuses it unless it holds the box. The bounds of
// an address are Invocation::Check's business.
Outcome ReadRegion(const Invocation& invocation, std::string_view side, const wire::Box& box,
                   Region& region);

Outcome ReadLayout(const Invocation& invocation, int array_field, ArrayLayout& layout);

struct Mover {
  struct Devices {
    int to;
    int from;
  };

  // The box is not empty.
  cudaError_t Move(const Region& to, const Region& from, wire::Box box) const;

  const Backend& backend;
  cudaMemcpyKind kind;
  bool asynchronous;
  cudaStream_t stream;
  std::optional<Devices> peers = {};
};

}  // namespace gpuwire::worker

#endif  // GPUWIRE_SERVER_WORKER_REGION_H_
