#include "client-cpp/response.h"

#include <string>

#include "proto/wire/c_function.h"
#include "proto/wire/codec.h"

namespace gpuwire::client {
namespace {

using wire::Role;

bool StoreStructs(const wire::FieldSpec& field, std::string_view response, char* to,
                  uint64_t capacity) {
  bool ok = true;
  uint64_t count = 0;
  wire::ForEachEntry(response, field.number, [&](std::string_view entry) {
    ok = ok && count < capacity &&
         wire::DecodeStruct(*field.c_struct, entry, to + (count * field.c_struct->size));
    ++count;
  });
  return ok;
}

}  // namespace

bool StoreResponse(const Request& request, std::string_view response, bool chunked,
                   Returned& returned) {
  const wire::OperationSpec& operation = request.operation();
  const std::span<const wire::FieldSpec> fields = operation.response();
  wire::Value values[wire::kMaxFields];
  bool ok = wire::DecodeFields(response, fields, values);
  for (size_t i = 0; ok && i < fields.size(); ++i) {
    const wire::FieldSpec& field = fields[i];
    const wire::Value& value = values[i];
    const int index = static_cast<int>(operation.request_fields + i);
    char* to = wire::FromSlot<char*>(request.slot(index));
    const uint64_t capacity = field.role == Role::kHostOut ? request.size(index) : 1;
    if (field.role == Role::kReturned) {
      returned = {value.number, std::string(value.bytes)};
    } else if (field.role == Role::kDownload) {
      const std::optional<wire::Rows>& rows = request.rows();
      if (chunked) continue;
      if (!rows || value.bytes.size() != rows->packed_size()) return false;
      rows->Unpack(value.bytes.data(), 0, value.bytes.size(), to);
    } else if (field.role == Role::kOverwrites) {
      const int scalar = operation.Overwritten(field);
      to = wire::FromSlot<char*>(request.slot(scalar));
      ok = value.bytes.size() == (to == nullptr ? 0 : request.size(scalar));
      if (ok) value.bytes.copy(to, value.bytes.size());
    } else if (field.c_struct != nullptr) {
      ok = to == nullptr || StoreStructs(field, response, to, capacity);
    } else if (field.role == Role::kHostOut && field.type == wire::Type::kBytes) {
      ok = value.bytes.size() < capacity;
      if (ok) to[value.bytes.copy(to, value.bytes.size())] = 0;
    } else if (field.role == Role::kHostOut) {
      ok = to == nullptr || wire::UnpackArray(value.bytes, field.type, to, capacity).has_value();
    } else if (to != nullptr) {
      wire::StoreNumber(field.type, value.number, to);
    }
  }
  return ok;
}

}  // namespace gpuwire::client
