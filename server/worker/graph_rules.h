// What cuDNN takes on trust in the attributes of backend descriptors. It knows those of the headers
// that the server was built with, and refuses the rest.

#ifndef GPUWIRE_SERVER_WORKER_GRAPH_RULES_H_
#define GPUWIRE_SERVER_WORKER_GRAPH_RULES_H_

#include <cstdint>
#include <span>

#include "server/worker/outcome.h"

namespace gpuwire::worker {

// Fails unless the attribute is known and may have elements of that type. If they are descriptors,
// `kind` becomes their cudnnBackendDescriptorType_t.
Outcome CheckAttributeType(int name, int type, int& kind);

// Whether a descriptor of `type` is of such a `kind`.
bool IsOfKind(int type, int kind);

// Fails if `type` is an enum and one of the elements is not in it. Some such numbers end the
// process.
Outcome CheckEnumerators(int type, std::span<const int32_t> elements);

// The bytes in an element of a cudnnDataType_t, rounded up.
size_t DataTypeBytes(int type);

}  // namespace gpuwire::worker

#endif  // GPUWIRE_SERVER_WORKER_GRAPH_RULES_H_
