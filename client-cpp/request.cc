#include "client-cpp/request.h"

#include <algorithm>
#include <bit>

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

Outcome Request::Describe(Connection::Mirror& mirror, int device) {
  mirror_ = &mirror;

  AddToShape(operation_.id);
  AddToShape(device);
  for (size_t i = 0; i < operation_.fields.size(); ++i) {
    const FieldSpec& field = operation_.fields[i];
    if (field.role == Role::kNumber) {
      if (!field.unshaped) AddToShape(slots_[i]);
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
      target_ = NewId();
      target_field_ = &field;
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
      return DescribeHostMemory(i, slots_[i] == 0 ? 0 : sizes_[i]);
    case Role::kHostIn: {
      sizes_[i] = wire::EvaluateSize(field.size, *this);
      Outcome outcome = DescribeHostMemory(i, sizes_[i]);
      for (uint64_t j = 0; outcome.ok() && j < sizes_[i]; ++j) {
        AddToShape(wire::LoadNumber(
            field.type, FromSlot<const char*>(slots_[i]) + (j * wire::SizeOf(field.type))));
      }
      return outcome;
    }
    case Role::kInput:
      return DescribeInput(i);
    case Role::kUpload:
    case Role::kDownload:
      rows_ = wire::Rows::OnHost(*operation_.bulk, *this);
      return DescribeHostMemory(i, rows_ ? rows_->extent() : 0);
    case Role::kAllocates:
    case Role::kHostOut:
      sizes_[i] = wire::EvaluateSize(field.size, *this);
      return DescribeHostMemory(i, field.role == Role::kHostOut ? sizes_[i] : 1);
    case Role::kOutput:
    case Role::kHandleOutput:
      return DescribeHostMemory(i, field.nullable && slots_[i] == 0 ? 0 : 1);
    case Role::kOverwrites:  // Only a reply can bring a result to the host.
      judged_by_shape_ &= sizes_[operation_.Overwritten(field)] == 0;
      return {};
    case Role::kNumber:
    case Role::kFrees:
    case Role::kReturned:
      break;
  }
  return {};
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
  const Handle* handle = FindHandle(i);
  if (handle == nullptr) {
    judged_by_shape_ &= wire::IsPredefinedHandle(field.kind, slots_[i]);
    AddToShape(slots_[i]);
  } else if (field.role == Role::kUses) {
    AddToShape(handle->digest());
  } else {
    AddToShape(UINT64_MAX);
    target_ = slots_[i];
    target_field_ = &field;
  }
}

void Request::DescribeAddress(int i) {
  const uint64_t address = slots_[i] = mirror_->regions.DeviceAddress(slots_[i]);
  // A workspace, which a handle keeps, needs 256 bytes.
  const int most = operation_.copies() ? 0 : operation_.Find(Role::kChanges) >= 0 ? 8 : 4;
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

const Handle* Request::FindHandle(int field) const {
  const auto found = mirror_->handles.find(slots_[field]);
  const bool live =
      found != mirror_->handles.end() && found->second.kind() == operation_.fields[field].kind;
  return live ? &found->second : nullptr;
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
    } else if (field.role == Role::kHostIn) {
      wire::AppendArray(message, field.number, field.type, host, sizes_[i]);
    } else if (field.role == Role::kInput) {
      if (host != nullptr)
        wire::AppendBytes(message, field.number, EncodeInput(static_cast<int>(i)));
    } else if (field.role != Role::kUpload) {
      wire::AppendNumber(message, field.number, field.type,
                         field.role == Role::kCreates ? target_ : slots_[i]);
    } else if (rows_ && rows_->packed_size() != 0 && !chunked) {
      message.reserve(rows_->packed_size() + 256);
      rows_->Pack(host, 0, rows_->packed_size(),
                  wire::AppendSpace(message, field.number, rows_->packed_size()));
    }
  }
  return message;
}

void Request::ApplySuccess(Connection::Mirror& mirror, int& device) const {
  Handle* changed = nullptr;
  if (target_field_ != nullptr) {
    const uint64_t digest = absl::HashOf(shape_);
    const auto found = mirror.handles.find(target_);
    if (target_field_->role == Role::kCreates) {
      mirror.handles.try_emplace(target_, target_field_->kind, digest);
      *FromSlot<uint64_t*>(slots_[target_field_ - operation_.fields.data()]) = target_;
    } else if (target_field_->role == Role::kDestroys) {
      mirror.handles.erase(target_);
    } else if (found != mirror.handles.end()) {
      changed = &found->second;
      changed->Change(target_field_->setting, digest);
    }
  }
  for (int i = 0; changed != nullptr && i < static_cast<int>(operation_.request_fields); ++i) {
    const int trait = operation_.fields[i].trait;
    if (trait >= 0) changed->traits[trait] = Number(i);
  }
  if (operation_.device_selector >= 0)
    device = static_cast<int>(slots_[operation_.device_selector]);
}

void Request::ApplyFailure(Connection::Mirror& mirror) const {
  if (target_field_ == nullptr || target_field_->role != Role::kChanges) return;
  const auto found = mirror.handles.find(target_);
  if (found != mirror.handles.end()) found->second.Spoil(target_field_->setting);
}

int64_t Request::Number(int field) const {
  return wire::RuleNumber(operation_.fields[field].type, slots_[field]);
}

int64_t Request::Trait(int field, int trait) const {
  const Handle* handle = FindHandle(field);
  return handle == nullptr ? 0 : handle->traits[trait];
}

}  // namespace gpuwire::client
