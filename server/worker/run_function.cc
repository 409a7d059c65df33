// Runs a regular operation: builds the C arguments, calls the backend, and records what changed.

#include <algorithm>
#include <cstring>
#include <vector>

#include "absl/strings/str_cat.h"
#include "proto/wire/c_function.h"
#include "proto/wire/protocol.h"
#include "server/worker/allocation.h"
#include "server/worker/calls.h"
#include "server/worker/invocation.h"

namespace gpuwire::worker {
namespace {

using absl::StrCat;
using wire::Failure;
using wire::FieldSpec;
using wire::FromSlot;
using wire::Role;
using wire::ToSlot;

// cuDNN reads and writes up to a fixed maximum in some arrays, whatever length it was told.
constexpr size_t kArraySlack = 1024;

size_t ElementSize(const FieldSpec& field) {
  return field.c_struct != nullptr ? field.c_struct->size : wire::SizeOf(field.type);
}

class FunctionCall {
 public:
  explicit FunctionCall(Invocation& invocation)
      : invocation_(invocation),
        session_(invocation.session()),
        operation_(invocation.operation()),
        function_(session_.functions[invocation.function()]) {}

  Outcome Run(const absl::FunctionRef<Outcome(uint64_t*)>* adjust) {
    const std::span<const FieldSpec> fields = operation_.fields;
    const wire::Value* values = invocation_.values();
    for (int i = 0; i < static_cast<int>(fields.size()); ++i) {
      constexpr uint32_t kAsSent =
          RoleBit(Role::kNumber) | RoleBit(Role::kSpans) | RoleBit(Role::kFrees);
      slots_[i] = values[i].number;
      if ((RoleBit(fields[i].role) & kAsSent) != 0) continue;
      if (Outcome outcome = Bind(i); !outcome.ok()) return outcome;
    }
    if (adjust != nullptr) {
      if (Outcome outcome = (*adjust)(slots_); !outcome.ok()) return outcome;
    }
    Outcome outcome = CallWithBookkeeping();
    if (!outcome.ok()) {
      // The LAPACK-like functions name the bad argument in their `info`. Clients store all of a
      // response, so there is none if the call has other results.
      const auto overwrites = [](const FieldSpec& field) {
        return field.role == Role::kOverwrites;
      };
      if (std::ranges::all_of(operation_.response(), overwrites)) RespondAll();
      return outcome;
    }
    if (BoundCall* bound = invocation_.envelope().bound) Save(*bound);
    if (OnlyQueuesWork(operation_)) return outcome;
    if (operation_.Find(Role::kChanges) >= 0) RecordTraits();
    for (int i = 0; i < field_count(); ++i) Collect(i);
    RespondAll();
    return outcome;
  }

 private:
  int field_count() const { return static_cast<int>(operation_.fields.size()); }

  Outcome Bind(int i) {
    const FieldSpec& field = operation_.fields[i];
    const wire::Value& value = invocation_.value(i);
    cells_[i] = {};
    slots_[i] = ToSlot(&cells_[i]);
    if (wire::NamesLiveHandle(field.role)) {
      slots_[i] = ToSlot(invocation_.native(i));
    } else if (field.role == Role::kScalar && value.bytes.empty() && invocation_.on_device(field)) {
      slots_[i] = value.number;
    } else if (field.role == Role::kScalar) {
      value.bytes.copy(cells_[i].bytes, sizeof(Cell));
      if (field.nullable && value.bytes.empty()) slots_[i] = 0;
    } else if ((field.role == Role::kHostIn && field.nullable && value.bytes.empty()) ||
               (field.null_flag >= 0 && invocation_.value(field.null_flag).number != 0)) {
      slots_[i] = 0;
    } else if (field.role == Role::kUsesMany) {
      slots_[i] = ToSlot(handles_.emplace_back(invocation_.natives(i)).data());
    } else if (field.role == Role::kInput ||
               (field.role == Role::kHostIn && field.type == wire::Type::kBytes)) {
      return BindInput(i);
    } else if (field.role == Role::kHostIn || field.role == Role::kHostOut ||
               field.c_struct != nullptr) {
      return BindArray(i);
    }
    return {};
  }

  Outcome BindInput(int i) {
    const FieldSpec& field = operation_.fields[i];
    const wire::Value& value = invocation_.value(i);
    const bool text = field.c_struct == nullptr;
    char* place = arrays_.emplace_back(text ? value.bytes.size() + 1 : field.c_struct->size).data();
    slots_[i] = field.nullable && !value.present() ? 0 : ToSlot(place);
    if (text) value.bytes.copy(place, value.bytes.size());
    if (text || wire::DecodeStruct(*field.c_struct, value.bytes, place)) return {};
    return invocation_.Refuse(Failure::kInvalidValue,
                              StrCat(field.name, " is malformed, or has too long an array"));
  }

  Outcome BindArray(int i) {
    const FieldSpec& field = operation_.fields[i];
    const uint64_t count = field.size == nullptr ? 1 : wire::EvaluateSize(field.size, invocation_);
    if (count > wire::kMaxInlineCopy / ElementSize(field)) {
      return invocation_.Refuse(Failure::kInvalidValue,
                                StrCat(field.name, " would have ", count, " elements: too many"));
    }
    char* array = arrays_.emplace_back((count * ElementSize(field)) + kArraySlack).data();
    slots_[i] = ToSlot(array);
    if (field.role != Role::kHostIn ||
        wire::UnpackArray(invocation_.value(i).bytes, field.type, array, count) == count) {
      return {};
    }
    return invocation_.Refuse(Failure::kInvalidValue,
                              StrCat(field.name, " must have ", count, " elements"));
  }

  Outcome CallWithBookkeeping() {
    if (const int i = operation_.Find(Role::kAllocates); i >= 0) return AllocateOnDevice(i);
    if (const int i = operation_.Find(Role::kFrees); i >= 0 && slots_[i] != 0) {
      return Free(invocation_, [&](const DeviceMemory::Block& /*block*/) { return Call(); });
    }
    const int i = operation_.Find(Role::kDestroys);
    return i >= 0 && invocation_.object(i) != nullptr ? Destroy(i) : Call();
  }

  Outcome Call() {
    uint64_t arguments[wire::kMaxFields];
    std::ranges::transform(wire::Functions()[invocation_.function()].arguments, arguments,
                           [&](uint8_t field) { return slots_[field]; });
    if (!kCalls[invocation_.function()].call(function_, arguments, &result_)) {
      return invocation_.Refuse(Failure::kInvalidValue,
                                "a number does not fit 32 bits; set `wide` for the _64 function");
    }
    if (operation_.Find(Role::kReturned) >= 0) return {};
    return invocation_.FromBackend(static_cast<int>(result_));
  }

  void Save(BoundCall& bound) const {
    bound.function = invocation_.function();
    const std::span<const uint8_t> fields = wire::Functions()[bound.function].arguments;
    bound.arguments.clear();
    bound.cells.clear();
    bound.payloads.clear();
    bound.cells.reserve(fields.size());
    for (const uint8_t i : fields) {
      const bool on_host =
          operation_.fields[i].role == Role::kScalar && slots_[i] == ToSlot(&cells_[i]);
      bound.arguments.push_back(on_host ? ToSlot(&bound.cells.emplace_back(cells_[i])) : slots_[i]);
      if (on_host) bound.payloads.push_back({invocation_.value(i).bytes, bound.cells.back().bytes});
    }
  }

  Outcome AllocateOnDevice(int i) {
    return Allocate(invocation_, MemoryKind::kDevice, [&](Range& range) {
      Outcome outcome = Call();
      // The size may depend on a result, such as a pitch.
      for (int j = 0; outcome.ok() && j < field_count(); ++j) Collect(j);
      range = {Stored(i), wire::EvaluateSize(operation_.fields[i].size, invocation_)};
      return outcome;
    });
  }

  Outcome Destroy(int i) {
    if (invocation_.object(i)->is_piece) return {};  // As in CUDA.
    invocation_.Unlock();
    const std::shared_ptr<Object> object = invocation_.TakeObject(i);
    if (!session_.objects.Remove(*object)) {
      return invocation_.Refuse(Failure::kInvalidHandle, "another thread has just destroyed it");
    }
    session_.exports.Withdraw(object.get());
    if (object.use_count() > 1) {
      object->destroy = reinterpret_cast<int (*)(void*)>(function_);
      return {};
    }
    Outcome outcome = Call();
    if (!outcome.ok()) session_.objects.Insert(object);
    return outcome;
  }

  uint64_t Stored(int i) const { return wire::LoadNumber(operation_.fields[i].type, &cells_[i]); }

  void Collect(int i) {
    const FieldSpec& field = operation_.fields[i];
    uint64_t& number = invocation_.value(i).number;
    if (field.role == Role::kCreates) {
      session_.objects.Insert(NewObject(i, number));
    } else if (field.role == Role::kChanges && invocation_.object(i) != nullptr) {
      RecordReferences(*invocation_.object(i), field.setting);
    } else if (field.role == Role::kOutput || field.role == Role::kAllocates) {
      number = Stored(i);
    } else if (field.role == Role::kHandleOutput) {
      number = field.creates ? Name(i) : IdOf(field.kind, Stored(i));
    } else if (field.role == Role::kReturned) {
      number = result_;
    }
  }

  std::shared_ptr<Object> NewObject(int i, uint64_t id) {
    auto object = std::make_shared<Object>(
        operation_.fields[i].kind, id, FromSlot<void*>(Stored(i)), invocation_.envelope().device);
    object->attachment = std::move(invocation_.attachment());
    return object;
  }

  // Keeps a new object whose id the client has not picked, and gives that id.
  uint64_t Name(int i) {
    const FieldSpec& field = operation_.fields[i];
    if (!field.real_id) {
      const std::shared_ptr<Object>& whole = invocation_.object(operation_.Find(Role::kUses));
      return whole == nullptr
                 ? 0
                 : session_.objects.InsertPiece(whole, field.kind, FromSlot<void*>(Stored(i)));
    }
    const std::shared_ptr<Object> object = NewObject(i, TableId(field.kind, Stored(i)));
    for (int j = 0; j < field_count(); ++j) {
      if (invocation_.object(j) != nullptr) object->references[j].object = invocation_.object(j);
    }
    session_.objects.Insert(object);
    return Stored(i);
  }

  void RecordTraits() {
    for (const auto& [field, trait, value] : wire::NewTraits(operation_, invocation_)) {
      if (invocation_.object(field) != nullptr) invocation_.object(field)->traits[trait] = value;
    }
  }

  void RecordReferences(Object& object, int setting) {
    int key = setting * static_cast<int>(wire::kMaxFields);
    for (int i = 0; i < static_cast<int>(operation_.request_fields); ++i) {
      if (!operation_.fields[i].kept) continue;
      object.references[key++] = {invocation_.object(i), slots_[i] == wire::kPerThreadStream};
    }
  }

  // A handle that comes back is one that an argument refers to. No address of the worker's goes
  // out.
  uint64_t IdOf(int kind, uint64_t native) const {
    for (int i = 0; i < field_count(); ++i) {
      if (invocation_.object(i) == nullptr) continue;
      for (const auto& [setting, reference] : invocation_.object(i)->references) {
        const Object* object = reference.object.get();
        if (object != nullptr && ToSlot(object->native) == native) return object->id;
      }
    }
    return wire::IsPredefinedHandle(kind, native) ? native : 0;
  }

  void RespondAll() {
    for (int i = static_cast<int>(operation_.request_fields); i < field_count(); ++i) Respond(i);
  }

  void Respond(int i) {
    const FieldSpec& field = operation_.fields[i];
    std::string& response = invocation_.response();
    const char* array = FromSlot<const char*>(slots_[i]);
    uint64_t count = 1;
    if (field.role == Role::kHostOut) {
      count = wire::EvaluateSize(field.size, invocation_);
      if (field.filled != nullptr) {
        count = std::min(count, wire::EvaluateSize(field.filled, invocation_));
      }
    }
    if (field.c_struct != nullptr) {
      for (uint64_t j = 0; j < count; ++j, array += field.c_struct->size) {
        wire::AppendBytes(response, field.number, wire::EncodeStruct(*field.c_struct, array));
      }
    } else if (field.role == Role::kHostOut && field.type == wire::Type::kBytes) {
      wire::AppendBytes(response, field.number, {array, strnlen(array, count)});
    } else if (field.role == Role::kHostOut) {
      wire::AppendArray(response, field.number, field.type, array, count);
    } else if (field.role == Role::kOverwrites) {
      const int scalar = operation_.Overwritten(field);
      const size_t size = invocation_.value(scalar).bytes.size();
      if (size != 0) wire::AppendBytes(response, field.number, {cells_[scalar].bytes, size});
    } else if (field.type != wire::Type::kBytes) {
      wire::AppendNumber(response, field.number, field.type, invocation_.value(i).number);
    } else if (result_ != 0) {
      wire::AppendBytes(response, field.number, FromSlot<const char*>(result_));
    }
  }

  Invocation& invocation_;
  SessionState& session_;
  const wire::OperationSpec& operation_;
  void* const function_;
  uint64_t slots_[wire::kMaxFields];
  Cell cells_[wire::kMaxFields];
  std::vector<std::vector<char>> arrays_;
  std::vector<std::vector<void*>> handles_;
  uint64_t result_ = 0;
};

}  // namespace

bool OnlyQueuesWork(const wire::OperationSpec& operation) {
  constexpr uint32_t kLaunchKernel = 3460;  // Its handler binds the call itself.
  if (operation.id == kLaunchKernel) return true;
  constexpr uint32_t kOnlyRead = RoleBit(Role::kNumber) | RoleBit(Role::kUses) |
                                 RoleBit(Role::kSpans) | RoleBit(Role::kScalar);
  return (operation.roles & ~kOnlyRead) == 0 && operation.device_selector < 0 &&
         kCalls[operation.first_function].irregular == nullptr;
}

Outcome RunFunction(Invocation& invocation) { return FunctionCall(invocation).Run(nullptr); }

Outcome RunFunction(Invocation& invocation, absl::FunctionRef<Outcome(uint64_t*)> adjust) {
  return FunctionCall(invocation).Run(&adjust);
}

}  // namespace gpuwire::worker
