// One call of one operation: its request decoded and checked, and its response.

#ifndef GPUWIRE_SERVER_WORKER_INVOCATION_H_
#define GPUWIRE_SERVER_WORKER_INVOCATION_H_

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/fixed_array.h"
#include "absl/container/inlined_vector.h"
#include "absl/functional/function_ref.h"
#include "proto/wire/codec.h"
#include "proto/wire/rows.h"
#include "proto/wire/spec.h"
#include "server/worker/outcome.h"
#include "server/worker/ready_calls.h"
#include "server/worker/session_state.h"

namespace gpuwire::worker {

// What the call stream says about a call beside its request.
struct Envelope {
  uint64_t sequence = 0;
  int device = 0;
  uint64_t context = wire::kPrimaryContext;
  bool chunked = false;
  uint64_t eager_bytes = 0;
  uint32_t window = 0;
  uint64_t mirror = 0;
  uint64_t stop = 0;
  bool wants_extents = false;
  // If not null, a call that succeeds leaves its C arguments here. It must only queue work.
  BoundCall* bound = nullptr;
};

// What the call stream's reply says beside the response.
struct Effects {
  uint64_t allocated_bytes = 0;
  uint64_t file_offset = 0;
  std::vector<uint64_t> dropped_handles = {};
  std::vector<uint64_t> dropped_allocations = {};
};

// Check comes first, and Run only if that succeeded. Run may be on another thread, while the first
// waits. The handles and allocations that Check approved stay as they were until the destructor.
class Invocation final : public wire::RuleInputs {
 public:
  Invocation(SessionState& session, const wire::OperationSpec& operation, Envelope envelope)
      : session_(session),
        operation_(operation),
        envelope_(envelope),
        values_(operation.fields.size()),
        objects_(operation.fields.size()) {}
  Invocation(const Invocation&) = delete;
  Invocation& operator=(const Invocation&) = delete;
  ~Invocation();

  // `request` may be any bytes, and must outlive the invocation.
  Outcome Check(std::string_view request);
  Outcome Run();

  // The C function, or until Check has found it the operation.
  const char* name() const;
  bool uses_per_thread_stream() const { return uses_per_thread_stream_; }
  const absl::InlinedVector<uint64_t, 8>& extents() const { return extents_; }
  std::string& response() { return response_; }
  Effects& effects() { return effects_; }
  // What the object that the call creates will keep until it has been destroyed.
  std::shared_ptr<void>& attachment() { return attachment_; }

  // For the code that runs operations.
  SessionState& session() const { return session_; }
  const wire::OperationSpec& operation() const { return operation_; }
  const Envelope& envelope() const { return envelope_; }
  size_t function() const { return function_; }
  const wire::Value* values() const { return values_.data(); }
  wire::Value& value(int field) { return values_[field]; }
  const wire::Value& value(int field) const { return values_[field]; }
  uint64_t number(std::string_view field) const { return values_[operation_.Find(field)].number; }
  // The object behind a handle field. Null for a predefined handle.
  const std::shared_ptr<Object>& object(int field) const { return objects_[field]; }
  void* native(int field) const;
  // The same two for an array of handles.
  std::vector<std::shared_ptr<Object>> objects(int field) const;
  std::vector<void*> natives(int field) const;
  cudaStream_t stream() const {
    return static_cast<cudaStream_t>(native(operation_.Find("stream")));
  }
  // For the code of an irregular operation: reads a host array, which must have `count` elements,
  // and adds a number to the response.
  bool Unpack(std::string_view field, void* array, size_t count) const;
  void Answer(std::string_view field, uint64_t slot);
  bool on_device(const wire::FieldSpec& scalar) const;
  Outcome Refuse(wire::Failure failure, std::string detail) const;
  // A status that the backend has just returned on this thread, with its reason.
  Outcome FromBackend(int status) const;
  // Ends the hold that Check took on the call's objects.
  void Unlock();
  // Drops the call's reference to an object and gives it to the caller.
  std::shared_ptr<Object> TakeObject(int field) { return std::move(objects_[field]); }

  int64_t Number(int field) const override;
  int64_t Trait(int field, int trait) const override;
  int64_t Query(const char* function, int field) const override;

 private:
  struct Hold {
    Object* object;
    bool exclusive;
  };

  Outcome SelectFunction();
  Outcome FindHandles();
  Outcome FindHandle(const wire::FieldSpec& field, uint64_t id, std::shared_ptr<Object>& object);
  Outcome FindElements(int field);
  void AddHold(Object* object, bool exclusive);
  void Lock();
  Outcome CheckScalars();
  Outcome CheckOperands();
  uint64_t Extent(int field) const;

  SessionState& session_;
  const wire::OperationSpec& operation_;
  const Envelope envelope_;
  size_t function_ = SIZE_MAX;
  absl::FixedArray<wire::Value, wire::kMaxFields> values_;
  absl::FixedArray<std::shared_ptr<Object>, wire::kMaxFields> objects_;
  std::vector<std::pair<int, std::shared_ptr<Object>>> elements_;  // Of arrays, with their field.
  bool uses_per_thread_stream_ = false;
  absl::InlinedVector<Hold, 8> holds_;
  bool locked_ = false;
  absl::InlinedVector<DeviceMemory::Lease, 8> leases_;
  absl::InlinedVector<uint64_t, 8> extents_;
  std::string response_;
  Effects effects_;
  std::shared_ptr<void> attachment_;
};

// Whether a call is a synchronise, or brings results of queued work to the host.
bool ReadsBack(const wire::OperationSpec& operation, std::string_view request);

// Whether an operation is one C call that has no result and changes nothing that the worker keeps.
bool OnlyQueuesWork(const wire::OperationSpec& operation);

// The three ways to run an operation are this, RunCopy and CallSpec::irregular.
Outcome RunFunction(Invocation& invocation);
Outcome RunCopy(Invocation& invocation);

// For an irregular operation. `adjust` gets the C arguments, by field, just before the call. It may
// replace them, or refuse the call.
Outcome RunFunction(Invocation& invocation, absl::FunctionRef<Outcome(uint64_t* slots)> adjust);

// Runs a copy that has an Envelope::mirror. `enqueue` puts all of it into `stream`, with pinned
// memory laid out as `host_rows` for its host side.
Outcome CopyThroughMirror(Invocation& invocation, const wire::Rows& host_rows, cudaStream_t stream,
                          absl::FunctionRef<cudaError_t(char* host)> enqueue);

}  // namespace gpuwire::worker

#endif  // GPUWIRE_SERVER_WORKER_INVOCATION_H_
