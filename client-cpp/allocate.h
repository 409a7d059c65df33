// Allocates memory on the server whose addresses this process can reserve too.

#ifndef GPUWIRE_CLIENT_CPP_ALLOCATE_H_
#define GPUWIRE_CLIENT_CPP_ALLOCATE_H_

#include <cstdint>
#include <memory>

#include "client-cpp/call.h"

namespace gpuwire::client {

struct Allocated {
  std::shared_ptr<Allocation> allocation;  // Null after a failure, and for a size of zero.
  bool is_mapped = false;                  // Its pages are the worker's own.
};

// `function` has a field that `allocates`. With `accessible`, the pages here are memory to use.
Outcome Allocate(const Caller& caller, size_t function, const uint64_t* arguments, bool accessible,
                 Allocated& allocated);

}  // namespace gpuwire::client

#endif  // GPUWIRE_CLIENT_CPP_ALLOCATE_H_
