#include "client-cpp/invoke.h"

#include <mutex>
#include <set>

#include "absl/strings/str_cat.h"
#include "client-cpp/allocate.h"
#include "client-cpp/blas_log.h"
#include "client-cpp/call.h"
#include "client-cpp/contexts.h"
#include "client-cpp/dnn_log.h"
#include "client-cpp/in_session.h"
#include "client-cpp/log.h"
#include "client-cpp/wait_report.h"
#include "client_helpers.h"
#include "driver_types.h"

// Lets a worker tell these libraries from NVIDIA's.
extern "C" void gpuwireIsClient() {}

namespace gpuwire::client {
namespace {

const char* KeepForGood(std::string_view text) {
  static auto& mutex = *new std::mutex;
  static auto& texts = *new std::set<std::string>;
  const std::scoped_lock lock(mutex);
  return texts.emplace(text).first->c_str();
}

// The library that the program has called, where the runtime's code may serve the driver.
const wire::LibrarySpec& Called(const char* name, const wire::LibrarySpec* serving) {
  return wire::IsDriverFunction(name) ? wire::kDriverLibrary : *serving;
}

void Report(ThreadState& thread, const wire::LibrarySpec& library, const char* name,
            const Outcome& outcome) {
  if (wire::HasCudaStatuses(library) && outcome.status == cudaErrorNotReady) return;
  if (&library == &wire::kRuntimeLibrary) thread.last_error = outcome.status;
  if (&library == &wire::kDnnLibrary) {
    SetLastDnnError(outcome.detail.empty() ? library.status_name(outcome.status) : outcome.detail);
  }
  thread.last_detail = absl::StrCat(name, ": ", library.status_name(outcome.status),
                                    outcome.detail.empty() ? "" : ": ", outcome.detail);
  if (!outcome.detail.empty() && !outcome.logged && thread.session().IsNews(name, outcome.status)) {
    Log(thread.last_detail);
  }
}

}  // namespace

int InSession(const char* name, const wire::LibrarySpec& serving,
              absl::FunctionRef<Outcome(const Caller&)> body) {
  const ApiCall reported(name);
  const wire::LibrarySpec& library = Called(name, &serving);
  ThreadState& thread = ThreadState::Current();
  SessionCore& session = thread.session();
  Outcome outcome;
  if (thread.runs_callbacks) {
    outcome = {wire::HasCudaStatuses(library) ? cudaErrorNotPermitted
                                              : library.Status(wire::Failure::kExecutionFailed),
               "a stream's callback may make no CUDA call"};
  } else if (const auto connection = session.Connect(); !connection.ok()) {
    outcome = {.status = library.Status(wire::Failure::kNoServer),
               .detail = std::string(connection.status().message()),
               .logged = true};
  } else {
    const Caller caller = {**connection, thread.id, thread.In(session),
                           &library == &wire::kDriverLibrary};
    CatchUp(caller);
    const auto call = [&] { return body(caller); };
    outcome = &library == &wire::kBlasLibrary  ? WithBlasLog(caller, call)
              : &library == &wire::kDnnLibrary ? WithDnnLog(name, caller, call)
                                               : call();
  }
  if (!outcome.ok()) Report(thread, library, name, outcome);
  return outcome.status;
}

Result InvokeSlots(size_t index, const uint64_t* arguments, const char* name) {
  const wire::FunctionSpec& function = wire::Functions()[index];
  const wire::OperationSpec& operation = wire::Operations()[function.operation];
  Extras extras;
  const int status = InSession(
      name != nullptr ? name : function.name, *operation.library, [&](const Caller& caller) {
        if (operation.Find(wire::Role::kAllocates) >= 0) {
          Allocated unused;
          return Allocate(caller, index, arguments, /*accessible=*/false, unused);
        }
        Request request(function, arguments);
        return caller.Call(request, extras);
      });
  const Returned& returned = extras.returned;
  return {status,
          returned.text.empty() ? returned.number : wire::ToSlot(KeepForGood(returned.text))};
}

int RefuseRuntimeCall(const char* name, int status, const std::string& detail) {
  Report(ThreadState::Current(), Called(name, &wire::kRuntimeLibrary), name, {status, detail});
  return status;
}

int& LastRuntimeError() { return ThreadState::Current().last_error; }

namespace {

const char* AskForText(size_t function, int status) {
  ThreadState& thread = ThreadState::Current();
  SessionCore& session = thread.session();
  const std::shared_ptr<Connection> connection = session.connection();
  if (connection == nullptr || thread.runs_callbacks || !session.Connect().ok()) return nullptr;
  Extras extras;
  Caller{*connection, thread.id, thread.In(session)}.Call(extras, function, status);
  return extras.returned.text.empty() ? nullptr : KeepForGood(extras.returned.text);
}

}  // namespace

const char* AskForErrorString(int status) { return AskForText(helper::kGetErrorString, status); }

const char* AskForDriverErrorString(int status) {
  return AskForText(helper::kDriverErrorString, status);
}

}  // namespace gpuwire::client
