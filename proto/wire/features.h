// The optional parts of the protocol.

#ifndef GPUWIRE_PROTO_WIRE_FEATURES_H_
#define GPUWIRE_PROTO_WIRE_FEATURES_H_

#include <algorithm>

#include "gpuwire/v1/session.pb.h"

namespace gpuwire::wire {

// Of a Hello or a Welcome.
template <typename Greeting>
bool HasFeature(const Greeting& greeting, v1::Feature feature) {
  return std::ranges::count(greeting.features(), feature) != 0;
}

}  // namespace gpuwire::wire

#endif  // GPUWIRE_PROTO_WIRE_FEATURES_H_
