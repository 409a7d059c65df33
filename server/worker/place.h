// Where a call runs, and where what it makes belongs.

#ifndef GPUWIRE_SERVER_WORKER_PLACE_H_
#define GPUWIRE_SERVER_WORKER_PLACE_H_

#include <compare>
#include <cstdint>

#include "proto/wire/field_kinds.h"

namespace gpuwire::worker {

struct Place {
  auto operator<=>(const Place&) const = default;

  int device = 0;
  uint64_t context = wire::kPrimaryContext;  // As in Call.context.
};

// That of the call that this thread runs. It starts as CUDA's own default.
inline thread_local Place current_place;

}  // namespace gpuwire::worker

#endif  // GPUWIRE_SERVER_WORKER_PLACE_H_
