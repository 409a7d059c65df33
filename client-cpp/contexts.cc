#include "client-cpp/contexts.h"

#include "client-cpp/host_calls.h"
#include "client-cpp/in_session.h"
#include "client_helpers.h"

namespace gpuwire::client {
namespace {

using State = ThreadState::InSession;

uint64_t Top(const State& state) { return state.contexts.empty() ? 0 : state.contexts.back().id; }

void Push(State& state, uint64_t context, int device) {
  state.contexts.push_back({context, device});
  state.device = device;
}

void Pop(State& state) {
  if (!state.contexts.empty()) state.contexts.pop_back();
  state.device = state.contexts.empty() ? state.chosen_device : state.contexts.back().device;
}

bool IsDrivers(const Caller& caller, const wire::OperationSpec& operation) {
  return caller.for_driver || operation.library == &wire::kDriverLibrary;
}

}  // namespace

uint64_t ContextOfCall(const Caller& caller, const wire::OperationSpec& operation) {
  const uint64_t top = Top(caller.state);
  if (IsDrivers(caller, operation)) return top == 0 ? wire::kNoContext : top;
  return wire::IsPrimaryContext(top) ? wire::kPrimaryContext : top;
}

void FollowCall(const Caller& caller, const wire::OperationSpec& operation, bool succeeded) {
  State& state = caller.state;
  if (operation.device_selector >= 0) {
    if (!succeeded) return;
    state.chosen_device = state.device;
    Pop(state);
  } else if (!state.contexts.empty() || IsDrivers(caller, operation) ||
             operation.library == &wire::kNvrtcLibrary ||
             operation.mode == wire::Mode::kRemembered) {
    return;
  }
  Push(state, wire::kFirstPrimaryContext + state.chosen_device, state.chosen_device);
}

void CatchUp(const Caller& caller) {
  State& state = caller.state;
  if (state.connection == caller.connection.id()) return;
  state.connection = caller.connection.id();
  state.failures_seen = caller.connection.failures_seen;
  std::erase_if(state.contexts, [](auto context) { return !wire::IsPrimaryContext(context.id); });
  state.device = state.contexts.empty() ? state.chosen_device : state.contexts.back().device;
}

int CreateContext(const char* name, uint64_t* context, unsigned flags, int device) {
  return InRuntime(name, [&](const Caller& caller) {
    Outcome outcome = caller.Call(helper::kCtxCreate, context, flags, device);
    if (outcome.ok()) Push(caller.state, *context, device);
    return outcome;
  });
}

int DestroyContext(const char* name, uint64_t context, bool detaches) {
  return EndContext(name, [&](const Caller& caller) {
    unsigned ended = 0;
    Outcome outcome = caller.Call(helper::kCtxDestroy, context, detaches, &ended);
    if (ended != 0 && Top(caller.state) == context) Pop(caller.state);
    return outcome;
  });
}

int SelectContext(const char* name, uint64_t context, bool pushes) {
  return InRuntime(name, [&](const Caller& caller) {
    int device = 0;
    Outcome outcome =
        context != 0 || pushes ? caller.Call(helper::kCtxCheck, context, &device) : Outcome();
    if (outcome.ok() && !pushes) Pop(caller.state);
    if (outcome.ok() && context != 0) Push(caller.state, context, device);
    return outcome;
  });
}

int PopContext(const char* name, uint64_t* context) {
  return InRuntime(name, [&](const Caller& caller) -> Outcome {
    if (Top(caller.state) == 0)
      return {CUDA_ERROR_INVALID_CONTEXT, "the thread has no current context"};
    if (context != nullptr) *context = Top(caller.state);
    Pop(caller.state);
    return {};
  });
}

int GetContext(const char* name, uint64_t* context) {
  return InRuntime(name, [&](const Caller& caller) {
    if (context != nullptr) *context = Top(caller.state);
    return Outcome();
  });
}

}  // namespace gpuwire::client
