#include "client-cpp/request.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "absl/strings/str_cat.h"
#include "proto/wire/c_function.h"
#include "proto/wire/codec.h"

namespace gpuwire::client {

using wire::FieldSpec;
using wire::FromSlot;
using wire::Role;

Request::Request(const wire::FunctionSpec& function, const uint64_t* arguments)
    : function_(function), operation_(wire::Operations()[function.operation]) {
  for (const uint8_t field : function.arguments) slots_[field] = *arguments++;
  for (const wire::FixedField fixed : function.fixed) slots_[fixed.field] = fixed.value;
}

Outcome Request::Describe(Connection::Mirror& mirror, int device, uint64_t context) {
  mirror_ = &mirror;

  AddToShape(operation_.id);
  AddToShape(device);
  AddToShape(context);
  for (size_t i = 0; i < operation_.fields.size(); ++i) {
    const FieldSpec& field = operation_.fields[i];
    if (field.role == Role::kNumber) {
      if (!field.unshaped) AddToShape(slots_[i]);
      if (field.size != nullptr) AddToShape(field.size(*this));
    } else if (Outcome outcome = DescribeField(static_cast<int>(i)); !outcome.ok()) {
      return outcome;
    }
  }
  return {};
}

Outcome Request::DescribeField(int i) {
  const FieldSpec& field = operation_.fields[i];
  switch (field.role) {
    case Role::kUses:
    case Role::kChanges:
    case Role::kDestroys:
      DescribeHandle(i);
      return {};
    case Role::kCreates:
      targets_.push_back({&field, NewId()});
      return DescribeHostMemory(i, 1);
    case Role::kSpans:
      DescribeAddress(i);
      return {};
    case Role::kScalar:
      if (field.on_device != nullptr && field.on_device(*this) != 0) {
        DescribeAddress(i);
        return {};
      }
      AddToShape(slots_[i] != 0 ? 1 : 0);
      sizes_[i] = wire::EvaluateSize(field.size, *this);
      if (slots_[i] == 0) return {};
      if (Outcome outcome = DescribeHostMemory(i, sizes_[i]); !outcome.ok()) return outcome;
      for (uint64_t j = 0; !field.unshaped && j < sizes_[i]; ++j) {
        AddToShape(FromSlot<const uint8_t*>(slots_[i])[j]);
      }
      return {};
    case Role::kHostIn:
    case Role::kUsesMany:
      return DescribeArray(i);
    case Role::kInput:
      return DescribeInput(i);
    case Role::kUpload:
    case Role::kDownload:
      rows_ = wire::Rows::OnHost(*operation_.bulk, *this);
      return DescribeHostMemory(i, rows_ ? rows_->extent() : 0);
    case Role::kAllocates:
    case Role::kHostOut:
      sizes_[i] = wire::EvaluateSize(field.size, *this);
      if (field.role == Role::kAllocates) return DescribeHostMemory(i, 1);
      return DescribeHostMemory(i, field.nullable && slots_[i] == 0 ? 0 : sizes_[i]);
    case Role::kOutput:
    case Role::kHandleOutput:
      if (field.null_flag >= 0) AddToShape(slots_[field.null_flag] = slots_[i] == 0 ? 1 : 0);
      return DescribeHostMemory(i, field.nullable && slots_[i] == 0 ? 0 : 1);
    case Role::kOverwrites: {  // Only a reply can bring a result to the host.
      const int scalar = operation_.Overwritten(field);
      judged_by_shape_ &= sizes_[scalar] == 0 || slots_[scalar] == 0;
      return {};
    }
    case Role::kNumber:
    case Role::kFrees:
    case Role::kReturned:
      break;
  }
  return {};
}

Outcome Request::DescribeArray(int i) {
  const FieldSpec& field = operation_.fields[i];
  sizes_[i] = field.nullable && slots_[i] == 0 ? 0 : wire::EvaluateSize(field.size, *this);
  AddToShape(sizes_[i]);
  Outcome outcome = DescribeHostMemory(i, sizes_[i]);
  if (field.type == wire::Type::kBytes) {
    judged_by_shape_ &= operation_.Find(Role::kCreates) < 0;
    return outcome;
  }
  const char* element = FromSlot<const char*>(slots_[i]);
  for (uint64_t j = 0; outcome.ok() && j < sizes_[i]; ++j, element += wire::SizeOf(field.type)) {
    const uint64_t number = wire::LoadNumber(field.type, element);
    if (field.kind != 0) {
      DescribeUse(field.kind, number);
    } else if (field.address) {
      AddToShape(number == 0 ? 0 : 1 + std::min(std::countr_zero(number), 8));
    } else if (!field.unshaped) {
      AddToShape(number);
    }
  }
  return outcome;
}

Outcome Request::DescribeInput(int i) {
  AddToShape(slots_[i] != 0 ? 1 : 0);
  if (slots_[i] == 0 && operation_.fields[i].nullable) return {};
  if (Outcome outcome = DescribeHostMemory(i, 1); !outcome.ok()) return outcome;
  const std::string bytes = EncodeInput(i);
  AddToShape(bytes.size());
  const size_t start = shape_.size();
  shape_.resize(start + ((bytes.size() + 7) / 8));
  bytes.copy(reinterpret_cast<char*>(shape_.data() + start), bytes.size());
  return {};
}

std::string Request::EncodeInput(int i) const {
  const wire::StructSpec* spec = operation_.fields[i].c_struct;
  const char* host = FromSlot<const char*>(slots_[i]);
  return spec == nullptr ? host : wire::EncodeStruct(*spec, host);
}

void Request::DescribeHandle(int i) {
  const FieldSpec& field = operation_.fields[i];
  const Handle* target = field.role == Role::kUses ? nullptr : FindHandle(field.kind, slots_[i]);
  if (target == nullptr) return DescribeUse(field.kind, slots_[i]);
  AddToShape(field.depends_on < 0 ? UINT64_MAX : ~target->setting(field.depends_on));
  if (field.role == Role::kChanges) AddToShape(target->setting(Handle::kCreation));
  targets_.push_back({&field, slots_[i]});
}

void Request::DescribeUse(int kind, uint64_t id) {
  const Handle* handle = FindHandle(kind, id);
  judged_by_shape_ &= handle != nullptr || wire::IsPredefinedHandle(kind, id);
  AddToShape(handle == nullptr ? id : handle->digest());
  if (handle == nullptr) return;
  for (const uint64_t kept : handle->kept) {
    const auto found = mirror_->handles.find(kept);
    AddToShape(found == mirror_->handles.end() ? kept : found->second.digest());
  }
}

void Request::DescribeAddress(int i) {
  const uint64_t address = slots_[i] = mirror_->regions.DeviceAddress(slots_[i]);
  // A workspace, which a handle keeps, needs 256 bytes, and the driver's memsets up to four.
  const int of_copy = operation_.library == &wire::kDriverLibrary ? 2 : 0;
  const int most = operation_.copies() ? of_copy : operation_.Find(Role::kChanges) >= 0 ? 8 : 4;
  const int alignment = std::min(std::countr_zero(address), most);
  const auto twin = std::ranges::find(addresses_, address) - addresses_.begin();
  AddToShape(address == 0 ? 0 : 1 + alignment + (16 * twin));
  addresses_.push_back(address);
}

// The call will touch host memory there unless `bytes` is zero. Natively this would be a crash.
Outcome Request::DescribeHostMemory(int i, uint64_t bytes) const {
  if (bytes == 0 || (slots_[i] != 0 && !IsDeviceAddress(slots_[i]))) return {};
  return {operation_.BadRangeStatus(),
          absl::StrCat(operation_.fields[i].name,
                       slots_[i] == 0 ? " is null" : " must be host memory, not a device pointer")};
}

const Handle* Request::FindHandle(int kind, uint64_t id) const {
  const auto found = mirror_->handles.find(id);
  return found != mirror_->handles.end() && found->second.kind() == kind ? &found->second : nullptr;
}

bool Request::Fits(const Connection::Mirror& mirror, const std::vector<uint64_t>& extents) const {
  return std::ranges::equal(addresses_, extents, [&](uint64_t address, uint64_t extent) {
    return extent == 0 || mirror.allocations.Find(address, extent) != nullptr;
  });
}

bool Request::OverrunsDevice(const Connection::Mirror& mirror) const {
  if (operation_.Find(Role::kUpload) < 0) return false;
  const int device = operation_.bulk->device;
  const std::optional<wire::Rows> rows = wire::Rows::OnDevice(*operation_.bulk, *this);
  if (!rows) return true;
  const wire::Rule rule = operation_.fields[device].size;
  return mirror.allocations.Find(slots_[device], rule != nullptr ? wire::EvaluateSize(rule, *this)
                                                                 : rows->extent()) == nullptr;
}

std::string Request::Encode(bool chunked) const {
  std::string message;
  message.reserve(128);
  for (size_t i = 0; i < operation_.request_fields; ++i) {
    const FieldSpec& field = operation_.fields[i];
    const char* host = FromSlot<const char*>(slots_[i]);
    if (field.role == Role::kScalar) {
      wire::AppendScalar(message, field.number,
                         sizes_[i] == 0 || host == nullptr
                             ? wire::Value{.number = slots_[i]}
                             : wire::Value{.bytes = {host, sizes_[i]}});
    } else if (field.role == Role::kHostIn && field.type == wire::Type::kBytes) {
      if (sizes_[i] != 0) wire::AppendBytes(message, field.number, {host, sizes_[i]});
    } else if (field.role == Role::kHostIn || field.role == Role::kUsesMany) {
      wire::AppendArray(message, field.number, field.type, host, sizes_[i]);
    } else if (field.role == Role::kInput) {
      if (host != nullptr)
        wire::AppendBytes(message, field.number, EncodeInput(static_cast<int>(i)));
    } else if (field.role != Role::kUpload) {
      wire::AppendNumber(message, field.number, field.type,
                         field.role == Role::kCreates
                             ? std::ranges::find(targets_, &field, &Target::field)->id
                             : slots_[i]);
    } else if (rows_ && rows_->packed_size() != 0 && !chunked) {
      message.reserve(rows_->packed_size() + 256);
      rows_->Pack(host, 0, rows_->packed_size(),
                  wire::AppendSpace(message, field.number, rows_->packed_size()));
    }
  }
  return message;
}

void Request::ApplySuccess(Connection::Mirror& mirror, int& device) const {
  if (operation_.Find(Role::kChanges) >= 0) {
    for (const auto& [i, trait, value] : wire::NewTraits(operation_, *this)) {
      if (FindHandle(operation_.fields[i].kind, slots_[i]) == nullptr) continue;
      mirror.handles.at(slots_[i]).traits[trait] = value;
    }
  }
  for (const auto& [field, id] : targets_) {
    if (field->role == Role::kDestroys) {
      mirror.handles.erase(id);
      continue;
    }
    // Two handles that one call writes differ, and so do any that come from unknown ones.
    const uint64_t digest = judged_by_shape_ ? absl::HashOf(shape_, field->number) : NewId();
    if (field->role == Role::kCreates) {
      mirror.handles.try_emplace(id, field->kind, digest);
      *FromSlot<uint64_t*>(slots_[field - operation_.fields.data()]) = id;
    } else if (const auto found = mirror.handles.find(id); found != mirror.handles.end()) {
      found->second.Change(SettingName(*field), digest);
      RecordKept(found->second);
    }
  }
  if (operation_.device_selector >= 0)
    device = static_cast<int>(slots_[operation_.device_selector]);
}

void Request::RecordKept(Handle& handle) const {
  bool first = true;
  for (size_t i = 0; i < operation_.request_fields; ++i) {
    if (!operation_.fields[i].kept || operation_.fields[i].kind == wire::kStreamKind) continue;
    if (std::exchange(first, false)) handle.kept.clear();
    handle.kept.push_back(slots_[i]);
  }
}

int Request::SettingName(const FieldSpec& field) const {
  uint64_t form = field.key >= 0 ? 1 + slots_[field.key] : field.partial ? 1 : 0;
  for (size_t i = 0; field.partial && i < operation_.request_fields; ++i) {
    const Role role = operation_.fields[i].role;
    if (role == Role::kSpans) form = (2 * form) + (slots_[i] == 0 ? 0 : 1);
    if (role == Role::kHostIn) form = (11 * form) + sizes_[i];
  }
  return static_cast<int>((256 * form) + field.setting);
}

void Request::ApplyFailure(Connection::Mirror& mirror) const { Undo(targets_, mirror.handles); }

int64_t Request::Number(int field) const {
  return wire::RuleNumber(operation_.fields[field].type, slots_[field]);
}

int64_t Request::Trait(int field, int trait) const {
  const Handle* handle = FindHandle(operation_.fields[field].kind, slots_[field]);
  return handle == nullptr ? 0 : handle->traits[trait];
}

}  // namespace gpuwire::client
