// Where a node's parameters go: into a new node, a node, or its counterpart in an executable graph.

#ifndef GPUWIRE_CLIENT_CPP_IRREGULAR_NODE_TARGET_H_
#define GPUWIRE_CLIENT_CPP_IRREGULAR_NODE_TARGET_H_

#include <cstddef>

#include "client-cpp/in_session.h"
#include "client-cpp/invoke.h"
#include "common/cuda_api.h"

namespace gpuwire::client {

inline CUresult RefuseInvalid(const char* name, const char* detail) {
  return static_cast<CUresult>(RefuseRuntimeCall(name, CUDA_ERROR_INVALID_VALUE, detail));
}

inline CUresult OnNode(const char* name, const void* parameters,
                       absl::FunctionRef<Outcome(const Caller&)> body) {
  if (parameters == nullptr) return RefuseInvalid(name, "the parameters are null");
  return static_cast<CUresult>(InSession(name, wire::kDriverLibrary, body));
}

class NodeTarget {
 public:
  NodeTarget(const char* name, CUgraphNode* added, CUgraph graph, const CUgraphNode* dependencies,
             size_t count)
      : name_(name),
        action_(kAdd),
        added_(added),
        graph_(graph),
        dependencies_(dependencies),
        count_(count) {}
  NodeTarget(const char* name, CUgraphNode node) : name_(name), action_(kSet), node_(node) {}
  NodeTarget(const char* name, CUgraphExec exec, CUgraphNode node)
      : name_(name), action_(kSetInExec), exec_(exec), node_(node) {}

  CUresult Put(const void* parameters, absl::FunctionRef<Outcome(const Caller&)> body) const {
    if (action_ == kAdd && added_ == nullptr) return RefuseInvalid(name_, "phGraphNode is null");
    return OnNode(name_, parameters, body);
  }

  template <typename... Arguments>
  Outcome Call(const Caller& caller, size_t helper, Arguments... arguments) const {
    return caller.Call(helper, action_, added_, graph_, dependencies_, count_, exec_, node_,
                       arguments...);
  }

 private:
  // As NodeAction.
  static constexpr int kAdd = 1;
  static constexpr int kSet = 2;
  static constexpr int kSetInExec = 3;

  const char* name_;
  int action_;
  CUgraphNode* added_ = nullptr;
  CUgraph graph_ = nullptr;
  const CUgraphNode* dependencies_ = nullptr;
  size_t count_ = 0;
  CUgraphExec exec_ = nullptr;
  CUgraphNode node_ = nullptr;
};

}  // namespace gpuwire::client

#endif  // GPUWIRE_CLIENT_CPP_IRREGULAR_NODE_TARGET_H_
