// The JSON texts of cuDNN's plans, caches of kernels and device properties. cuDNN acts on one
// unchecked, on the host too, so it gets back only those that it has given. Thread-safe.

#ifndef GPUWIRE_SERVER_WORKER_GRAPH_TEXTS_H_
#define GPUWIRE_SERVER_WORKER_GRAPH_TEXTS_H_

#include <optional>
#include <string>
#include <string_view>

#include "server/worker/graph_node.h"

namespace gpuwire::worker {

struct GraphText {
  int attribute;
  std::string text;
  ByValue by_value;  // Of its plan.
};

// Keeps the text while it is among the latest. Gives the client's form of it, which has the same
// length but lacks the kernels' raw parameters: cuDNN leaves parts of the worker's stack in those.
std::string KeepGraphText(GraphText original);

// The original of a text that the client was given.
std::optional<GraphText> FindGraphText(int attribute, std::string_view given);

}  // namespace gpuwire::worker

#endif  // GPUWIRE_SERVER_WORKER_GRAPH_TEXTS_H_
