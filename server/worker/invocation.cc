#include "server/worker/invocation.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "absl/strings/str_cat.h"
#include "proto/wire/c_function.h"
#include "proto/wire/protocol.h"
#include "proto/wire/rows.h"
#include "proto/wire/saturating.h"
#include "server/worker/calls.h"
#include "server/worker/contexts.h"
#include "server/worker/library_log.h"

namespace gpuwire::worker {

using absl::StrCat;
using wire::Failure;
using wire::FieldSpec;
using wire::Role;

Invocation::~Invocation() { Unlock(); }

bool ReadsBack(const wire::OperationSpec& operation, std::string_view request) {
  if (operation.mode == wire::Mode::kSynchronizes) return true;
  if (operation.Find(Role::kOverwrites) < 0) return false;
  wire::Value values[wire::kMaxFields];
  return wire::DecodeFields(request, operation.request(), values) &&
         std::ranges::any_of(operation.response(), [&](const FieldSpec& field) {
           return field.role == Role::kOverwrites &&
                  !values[operation.Overwritten(field)].bytes.empty();
         });
}

Outcome Invocation::Check(std::string_view request) {
  if (request.size() > wire::kMaxRequestBytes) {
    return Refuse(Failure::kInvalidValue,
                  StrCat("the request has ", request.size(), " bytes, and the limit is ",
                         wire::kMaxRequestBytes));
  }
  if (!wire::DecodeFields(request, operation_.request(), values_.data())) {
    return Refuse(Failure::kInvalidValue,
                  StrCat("the request is not a well-formed ", operation_.name, "Request"));
  }
  if (Outcome outcome = SelectFunction(); !outcome.ok()) return outcome;
  if (Outcome outcome = FindHandles(); !outcome.ok()) return outcome;
  Lock();
  for (const wire::RefusalSpec& refusal : operation_.refusals) {
    if (refusal.when(*this) != 0) return {refusal.status, refusal.reason};
  }
  if (Outcome outcome = CheckScalars(); !outcome.ok()) return outcome;
  return CheckOperands();
}

Outcome Invocation::Run() {
  if (kCalls[function_].irregular != nullptr) return kCalls[function_].irregular(*this);
  return operation_.bulk != nullptr ? RunCopy(*this) : RunFunction(*this);
}

Outcome Invocation::SelectFunction() {
  for (size_t i = 0; i < operation_.function_count; ++i) {
    const auto matches = [&](wire::FixedField f) { return values_[f.field].number == f.value; };
    if (!std::ranges::all_of(wire::Functions()[operation_.first_function + i].fixed, matches)) {
      continue;
    }
    function_ = operation_.first_function + i;
    if (kCalls[function_].call == nullptr || session_.functions[function_] != nullptr) return {};
    return Refuse(Failure::kNotSupported,
                  StrCat("the ", session_.backend.name(), " backend does not have this function"));
  }
  std::string detail = "no function has";
  for (const wire::FixedField fixed : wire::Functions()[operation_.first_function].fixed) {
    absl::StrAppend(&detail, " ", operation_.fields[fixed.field].name, "=", Number(fixed.field));
  }
  return Refuse(Failure::kInvalidValue, detail);
}

Outcome Invocation::FindHandles() {
  if ((operation_.roles & (RoleBit(Role::kCreates) | RoleBit(Role::kHandleOutput))) != 0) {
    for (const FieldSpec& field : operation_.fields) {
      if (field.role != Role::kCreates && !field.creates) continue;
      const std::string refusal = quota::RefusalOfHandle(field.kind);
      if (!refusal.empty()) return Refuse(Failure::kOutOfMemory, refusal);
    }
  }
  for (size_t i = 0; i < operation_.request_fields; ++i) {
    const FieldSpec& field = operation_.fields[i];
    if (field.kind == 0) continue;
    const uint64_t id = values_[i].number;
    uses_per_thread_stream_ |= field.kind == wire::kStreamKind && id == wire::kPerThreadStream;
    if (field.role == Role::kCreates &&
        (id <= wire::kPerThreadStream || wire::IsPrimaryContext(id) ||
         session_.objects.Find(id) != nullptr)) {
      return Refuse(Failure::kInvalidValue,
                    StrCat(field.name, ": the id ", id, " is reserved or in use"));
    }
    if (field.role == Role::kCreates) continue;
    Outcome outcome = field.role == Role::kUsesMany ? FindElements(static_cast<int>(i))
                                                    : FindHandle(field, id, objects_[i]);
    if (!outcome.ok()) return outcome;
  }
  return {};
}

Outcome Invocation::FindHandle(const FieldSpec& field, uint64_t id,
                               std::shared_ptr<Object>& object) {
  const bool is_context = field.kind == wire::kContextKind;
  if (is_context && wire::IsPrimaryContext(id)) {
    object = PrimaryContext(session_, static_cast<int>(id - wire::kFirstPrimaryContext));
  } else if (wire::IsPredefinedHandle(field.kind, id)) {
    return {};
  } else {
    object = session_.objects.Find(field.real_id ? TableId(field.kind, id) : id);
  }
  if (object != nullptr && object->kind == field.kind) {
    AddHold(object.get(), field.role == Role::kChanges);
    return {};
  }
  // To CUDA, a texture or a surface is a number.
  Outcome refusal = Refuse(
      field.real_id ? Failure::kInvalidValue : Failure::kInvalidHandle,
      StrCat(field.name, " (0x", absl::Hex(id), ") is not a live ",
             wire::HandleKindName(field.kind), " handle: ",
             object == nullptr ? "it was destroyed, or never created in this session"
                               : StrCat("its kind is ", wire::HandleKindName(object->kind))));
  if (is_context) refusal.status = CUDA_ERROR_INVALID_CONTEXT;
  return refusal;
}

Outcome Invocation::FindElements(int i) {
  const FieldSpec& field = operation_.fields[i];
  const uint64_t count = wire::EvaluateSize(field.size, *this);
  std::vector<uint64_t> ids(std::min<uint64_t>(count, values_[i].bytes.size()));
  if (wire::UnpackArray(values_[i].bytes, field.type, ids.data(), ids.size()) != count) {
    return Refuse(Failure::kInvalidValue, StrCat(field.name, " must have ", count, " elements"));
  }
  for (const uint64_t id : ids) {
    Outcome outcome = FindHandle(field, id, elements_.emplace_back(i, nullptr).second);
    if (!outcome.ok()) return outcome;
  }
  return {};
}

// In the order of their addresses and each once, so that two calls cannot deadlock.
void Invocation::AddHold(Object* object, bool exclusive) {
  auto hold = std::ranges::lower_bound(holds_, object, {}, &Hold::object);
  if (hold == holds_.end()) {
    holds_.push_back({object, exclusive});
  } else if (hold->object != object) {
    holds_.insert(hold, {object, exclusive});
  } else {
    hold->exclusive |= exclusive;
  }
}

void Invocation::Lock() {
  for (const Hold& hold : holds_) {
    hold.exclusive ? hold.object->mutex.lock() : hold.object->mutex.lock_shared();
    for (const auto& [setting, reference] : hold.object->references) {
      uses_per_thread_stream_ |= reference.per_thread_stream;
    }
  }
  locked_ = true;
}

void Invocation::Unlock() {
  if (!std::exchange(locked_, false)) return;
  for (const Hold& hold : holds_) {
    hold.exclusive ? hold.object->mutex.unlock() : hold.object->mutex.unlock_shared();
  }
}

// Above all, a device address must not reach a library that would read it as a host address.
Outcome Invocation::CheckScalars() {
  for (size_t i = 0; i < operation_.request_fields; ++i) {
    const FieldSpec& field = operation_.fields[i];
    const wire::Value& value = values_[i];
    if (field.role == Role::kHostIn && field.type == wire::Type::kBytes &&
        value.bytes.size() != wire::EvaluateSize(field.size, *this) &&
        (!field.nullable || !value.bytes.empty())) {
      return Refuse(Failure::kInvalidValue,
                    StrCat(field.name, " must have ", field.size(*this), " bytes"));
    }
    if (field.role != Role::kScalar) continue;
    const bool device = on_device(field);
    if (device ? !value.bytes.empty() : value.number != 0) {
      return Refuse(Failure::kInvalidValue, StrCat(field.name, " must be on the ",
                                                   device ? "device" : "host", " in this call"));
    }
    if (!value.bytes.empty() && value.bytes.size() != wire::EvaluateSize(field.size, *this)) {
      return Refuse(Failure::kInvalidValue, StrCat(field.name, " has ", value.bytes.size(),
                                                   " bytes instead of ", field.size(*this)));
    }
    if (value.bytes.size() > wire::kMaxScalarBytes) {
      return Refuse(Failure::kNotSupported, StrCat(field.name, " is too large for a scalar"));
    }
    if (!value.bytes.empty() || value.number != 0 || field.nullable) continue;
    // Some functions crash on a null scalar, but all accept one when they have nothing to do. One
    // that gives a result always has something to do.
    for (size_t j = 0; j < operation_.fields.size(); ++j) {
      const Role role = operation_.fields[j].role;
      if (role == Role::kOverwrites || (role == Role::kSpans && Extent(static_cast<int>(j)) != 0)) {
        return Refuse(Failure::kInvalidValue, StrCat(field.name, " is null"));
      }
    }
  }
  return {};
}

// On a GPU, a kernel's operands go unchecked, as they do natively. The library judges null ones.
Outcome Invocation::CheckOperands() {
  const bool copies = operation_.copies();
  const bool strict = copies || session_.backend.runs_on_host();
  if (!strict && !envelope_.wants_extents && !session_.memory.IsRetired(0, UINT64_MAX)) return {};
  for (size_t i = 0; i < operation_.request_fields; ++i) {
    const FieldSpec& field = operation_.fields[i];
    if (field.role != Role::kSpans && (field.role != Role::kScalar || !on_device(field))) continue;
    const uint64_t address = values_[i].number;
    const uint64_t extent =
        extents_.emplace_back(address == 0 && !copies ? 0 : Extent(static_cast<int>(i)));
    if (extent == 0) continue;
    if (!strict && !session_.memory.IsRetired(address, 1)) continue;
    if (leases_.emplace_back(session_.memory.Find(address, extent))) continue;
    return {operation_.BadRangeStatus(),
            StrCat(field.name, " ", session_.memory.Explain(address, extent))};
  }
  return {};
}

uint64_t Invocation::Extent(int field) const {
  if (const wire::Rule rule = operation_.fields[field].size) return wire::EvaluateSize(rule, *this);
  const std::optional<wire::Rows> rows = wire::Rows::OnDevice(*operation_.bulk, *this);
  return rows ? rows->extent() : 0;  // RunCopy refuses the rest.
}

const char* Invocation::name() const {
  return function_ == SIZE_MAX ? operation_.name : wire::Functions()[function_].name;
}

void* Invocation::native(int field) const {
  return objects_[field] != nullptr ? objects_[field]->native
                                    : wire::FromSlot<void*>(values_[field].number);
}

std::vector<std::shared_ptr<Object>> Invocation::objects(int field) const {
  std::vector<std::shared_ptr<Object>> objects;
  for (const auto& [array, object] : elements_) {
    if (array == field) objects.push_back(object);
  }
  return objects;
}

std::vector<void*> Invocation::natives(int field) const {
  std::vector<void*> natives;
  for (const std::shared_ptr<Object>& object : objects(field)) {
    natives.push_back(object == nullptr ? nullptr : object->native);
  }
  return natives;
}

bool Invocation::Unpack(std::string_view field, void* array, size_t count) const {
  const int i = operation_.Find(field);
  return wire::UnpackArray(values_[i].bytes, operation_.fields[i].type, array, count) == count;
}

void Invocation::Answer(std::string_view field, uint64_t slot) {
  const FieldSpec& spec = operation_.fields[operation_.Find(field)];
  wire::AppendNumber(response_, spec.number, spec.type, slot);
}

bool Invocation::on_device(const FieldSpec& scalar) const {
  return scalar.on_device != nullptr && scalar.on_device(*this) != 0;
}

Outcome Invocation::Refuse(Failure failure, std::string detail) const {
  return {operation_.library->Status(failure), std::move(detail)};
}

Outcome Invocation::FromBackend(int status) const {
  if (status == 0) return {};
  return {status, FailureReason(session_.backend, *operation_.library)};
}

int64_t Invocation::Number(int field) const {
  return wire::RuleNumber(operation_.fields[field].type, values_[field].number);
}

int64_t Invocation::Trait(int field, int trait) const {
  return objects_[field] == nullptr ? 0 : objects_[field]->traits[trait];
}

int64_t Invocation::Query(const char* function, int field) const {
  // Rules name few functions, each by a literal, and dlsym takes a lock.
  thread_local absl::flat_hash_map<const void*, void*> known;
  void*& query = known[function];
  if (query == nullptr) query = session_.backend.Find(function);
  const auto ask = [&](void* handle) -> int64_t {
    size_t size = 0;
    if (query == nullptr || handle == nullptr) return 0;
    if (reinterpret_cast<int (*)(void*, size_t*)>(query)(handle, &size) == 0) {
      return wire::RuleNumber(wire::Type::kUint64, size);
    }
    session_.backend.TakeFailureReason();
    return 0;
  };
  if (objects_[field] != nullptr) return ask(native(field));
  int64_t sum = 0;
  for (void* handle : natives(field)) sum = wire::add(sum, ask(handle));
  return sum;
}

}  // namespace gpuwire::worker
