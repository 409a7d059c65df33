#include "client-cpp/invoke.h"

#include "absl/strings/str_cat.h"
#include "client-cpp/call.h"
#include "client-cpp/log.h"
#include "client_helpers.h"
#include "driver_types.h"

// Lets a worker tell these libraries from NVIDIA's.
extern "C" void gpuwireIsClient() {}

namespace gpuwire::client {
namespace {

template <typename... Arguments>
Outcome CallHelper(SessionCore& session, ThreadState& thread, size_t helper,
                   Arguments... arguments) {
  const uint64_t slots[] = {arguments..., 0};
  Request request(wire::Functions()[helper], slots);
  uint64_t unused = 0;
  return MakeCall(session, thread, request, unused);
}

// Allocates again, with the worker holding on to the block, until its pages are free here too.
Outcome Allocate(SessionCore& session, ThreadState& thread, const wire::FunctionSpec& function,
                 const uint64_t* arguments, int field) {
  constexpr int kMostAttempts = 256;
  Outcome outcome;
  int attempt = 0;
  for (; outcome.ok(); ++attempt) {
    Request request(function, arguments);
    uint64_t unused = 0;
    outcome = MakeCall(session, thread, request, unused);
    auto* result = wire::FromSlot<uint64_t*>(request.slot(field));
    if (result == nullptr || IsDeviceAddress(request.slot(field))) break;
    const uint64_t address = outcome.ok() ? *result : 0;
    *result = 0;
    if (address == 0) break;
    if (std::shared_ptr<Allocation> reserved = Allocation::Reserve(address, request.size(field))) {
      Connection::Mirror& mirror = session.connection()->mirror;
      const std::scoped_lock lock(mirror.mutex);
      mirror.allocations.Insert(std::move(reserved));
      *result = address;
      break;
    }
    const AddressRange taken = HostMemoryAround({address, address + request.size(field)});
    outcome = CallHelper(session, thread, helper::kHoldBlock, address, taken.begin, taken.end);
    if (outcome.ok() && attempt == kMostAttempts) {
      outcome = {cudaErrorMemoryAllocation,
                 "this process cannot reserve the addresses of any block that the server offers"};
    }
  }
  if (attempt == 0) return outcome;
  // It can fail only by reporting an earlier call's failure, which must not get lost.
  const Outcome released = CallHelper(session, thread, helper::kReleaseBlocks);
  return outcome.ok() ? released : outcome;
}

void Report(ThreadState& thread, const wire::LibrarySpec& library, const char* name,
            const Outcome& outcome) {
  if (&library == &wire::kRuntimeLibrary) {
    if (outcome.status == cudaErrorNotReady) return;
    thread.last_error = outcome.status;
  }
  thread.last_detail = absl::StrCat(name, ": ", library.status_name(outcome.status),
                                    outcome.detail.empty() ? "" : ": ", outcome.detail);
  if (!outcome.detail.empty() && !outcome.logged && thread.session().IsNews(name, outcome.status)) {
    Log(thread.last_detail);
  }
}

}  // namespace

Result InvokeSlots(size_t index, const uint64_t* arguments, const char* name) {
  const wire::FunctionSpec& function = wire::Functions()[index];
  const wire::OperationSpec& operation = wire::Operations()[function.operation];
  ThreadState& thread = ThreadState::Current();
  SessionCore& session = thread.session();
  Result result;
  Outcome outcome;
  if (const absl::StatusOr<Connection*> connection = session.Connect(); !connection.ok()) {
    outcome = {.status = operation.library->Status(wire::Failure::kNoServer),
               .detail = std::string(connection.status().message()),
               .logged = true};
  } else if (const int field = operation.Find(wire::Role::kAllocates); field >= 0) {
    outcome = Allocate(session, thread, function, arguments, field);
  } else {
    Request request(function, arguments);
    outcome = MakeCall(session, thread, request, result.number);
  }
  if (!outcome.ok())
    Report(thread, *operation.library, name != nullptr ? name : function.name, outcome);
  result.status = outcome.status;
  return result;
}

int RefuseRuntimeCall(const char* name, int status, const std::string& detail) {
  Report(ThreadState::Current(), wire::kRuntimeLibrary, name, {status, detail});
  return status;
}

int& LastRuntimeError() { return ThreadState::Current().last_error; }

const char* AskForErrorString(int status) {
  ThreadState& thread = ThreadState::Current();
  if (thread.session().connection() == nullptr || !thread.session().Connect().ok()) return nullptr;
  const uint64_t slot = wire::ToSlot(status);
  Request request(wire::Functions()[helper::kGetErrorString], &slot);
  uint64_t text = 0;
  MakeCall(thread.session(), thread, request, text);
  return wire::FromSlot<const char*>(text);
}

}  // namespace gpuwire::client
