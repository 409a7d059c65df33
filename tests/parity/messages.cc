#include "tests/parity/messages.h"

#include <algorithm>
#include <bit>
#include <vector>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "google/protobuf/unknown_field_set.h"
#include "proto/wire/codec.h"
#include "proto/wire/rows.h"

namespace gpuwire::parity {
namespace {

using absl::StrAppend;
using absl::StrCat;
using google::protobuf::UnknownField;
using wire::FieldSpec;
using wire::Role;
using wire::Type;

constexpr uint64_t kFirstAddress = uint64_t{1} << 45;
constexpr uint64_t kLargestCopy = uint64_t{1} << 16;

std::string DescribeValue(const FieldSpec& field, const UnknownField& value) {
  switch (value.type()) {
    case UnknownField::TYPE_VARINT:
      if (field.kind == 0) return StrCat(value.varint());
      return StrCat(field.role == Role::kCreates ? "<new " : "<", value.varint(), ">");
    case UnknownField::TYPE_FIXED32:
      return StrCat("0x", absl::Hex(value.fixed32(), absl::kZeroPad8));
    case UnknownField::TYPE_FIXED64:
      return StrCat("0x", absl::Hex(value.fixed64(), absl::kZeroPad16));
    default:
      return StrCat("[", absl::BytesToHexString(value.length_delimited()), "]");
  }
}

// A request, and the values that are made up for its response.
class Responder final : public wire::RuleInputs {
 public:
  Responder(const wire::OperationSpec& operation, uint64_t serial)
      : operation_(operation), serial_(serial), next_(1 + (serial % 20)) {}

  int64_t Number(int field) const override {
    return wire::RuleNumber(operation_.fields[field].type, values_[field].number);
  }
  int64_t Trait(int /*field*/, int /*trait*/) const override { return 0; }

  std::optional<std::string> Respond(std::string_view request) {
    if (!wire::DecodeFields(request, operation_.request(), values_)) return std::nullopt;
    if (operation_.bulk != nullptr) {
      const std::optional<wire::Rows> rows = wire::Rows::OnHost(*operation_.bulk, *this);
      const std::optional<wire::Rows> far = wire::Rows::OnDevice(*operation_.bulk, *this);
      const wire::Rule spans = operation_.fields[operation_.bulk->device].size;
      if (!rows || !far) return std::nullopt;
      if ((spans != nullptr ? wire::EvaluateSize(spans, *this) : far->extent()) > kLargestCopy)
        return std::nullopt;
      copied_bytes_ = rows->packed_size();
    }
    std::string response;
    for (const FieldSpec& field : operation_.response()) Append(response, field);
    return response;
  }

 private:
  uint64_t NextNumber(Type type) {
    const uint64_t number = next_++;
    if (type == Type::kBool) return 1;
    if (type == Type::kFloat) return std::bit_cast<uint32_t>(static_cast<float>(number) / 8);
    if (type == Type::kDouble) return std::bit_cast<uint64_t>(static_cast<double>(number) / 7);
    // A pitch must leave the allocation small.
    const bool wide =
        (type == Type::kInt64 || type == Type::kUint64) && operation_.Find(Role::kAllocates) < 0;
    return wide ? (number << 32) + number : number;
  }

  std::string NextText(size_t size) {
    std::string text(size, '\0');
    for (char& letter : text) letter = static_cast<char>('!' + (next_++ % 89));
    return text;
  }

  void AppendNumbers(std::string& message, int number, Type type, size_t count) {
    std::vector<char> array(count * wire::SizeOf(type));
    for (size_t i = 0; i < array.size(); i += wire::SizeOf(type)) {
      wire::StoreNumber(type, NextNumber(type), &array[i]);
    }
    wire::AppendArray(message, number, type, array.data(), count);
  }

  std::string NextStruct(const wire::StructSpec& spec) {
    std::string message;
    for (const wire::MemberSpec& member : spec.members) {
      if (member.nested != nullptr) {
        wire::AppendBytes(message, member.number, NextStruct(*member.nested));
      } else if (member.type == Type::kBytes) {
        wire::AppendBytes(message, member.number, NextText(member.size));
      } else if (member.repeated) {
        AppendNumbers(message, member.number, member.type, member.size / wire::SizeOf(member.type));
      } else {
        wire::AppendNumber(message, member.number, member.type, NextNumber(member.type));
      }
    }
    return message;
  }

  void Append(std::string& response, const FieldSpec& field) {
    const uint64_t count = field.role == Role::kHostOut
                               ? std::min<uint64_t>(wire::EvaluateSize(field.size, *this), 64)
                               : 1;
    if (field.role == Role::kAllocates) {
      wire::AppendNumber(response, field.number, field.type,
                         kFirstAddress + (serial_ * kAllocationBytes));
    } else if (field.role == Role::kDownload) {
      wire::AppendBytes(response, field.number, NextText(copied_bytes_));
    } else if (field.role == Role::kOverwrites) {
      wire::AppendBytes(response, field.number,
                        NextText(values_[operation_.Overwritten(field)].bytes.size()));
    } else if (field.c_struct != nullptr) {
      for (uint64_t i = 0; i < count; ++i)
        wire::AppendBytes(response, field.number, NextStruct(*field.c_struct));
    } else if (field.type == Type::kBytes) {
      wire::AppendBytes(response, field.number,
                        NextText(field.role == Role::kHostOut ? count / 2 : 2));
    } else if (field.name == std::string_view("type") ||
               field.name == std::string_view("res_type")) {
      // It decides what the other fields mean. A surface is always of an array.
      const bool surface = std::string_view(operation_.name).find("Surf") != std::string_view::npos;
      wire::AppendNumber(response, field.number, field.type, surface ? 0 : serial_ % 4);
    } else if (field.role == Role::kHostOut) {
      AppendNumbers(response, field.number, field.type, count);
    } else {
      wire::AppendNumber(response, field.number, field.type, NextNumber(field.type));
    }
  }

  const wire::OperationSpec& operation_;
  const uint64_t serial_;
  uint64_t next_;
  uint64_t copied_bytes_ = 0;
  wire::Value values_[wire::kMaxFields];
};

}  // namespace

std::string DescribeRequest(const wire::OperationSpec& operation, std::string_view request) {
  google::protobuf::UnknownFieldSet values;
  if (!values.ParseFromString(request))
    return StrCat(operation.name, " ", absl::BytesToHexString(request));
  std::string text = operation.name;
  std::string upload;
  for (int i = 0; i < values.field_count(); ++i) {
    const UnknownField& value = values.field(i);
    const auto known = std::ranges::find(operation.request(), value.number(), &FieldSpec::number);
    if (known == operation.request().end()) {
      StrAppend(&text, " unknown field ", value.number());
    } else {
      StrAppend(known->role == Role::kUpload ? &upload : &text, " ", known->name, "=",
                DescribeValue(*known, value));
    }
  }
  return text + upload;
}

std::optional<std::string> MakeResponse(const wire::OperationSpec& operation,
                                        std::string_view request, uint64_t serial) {
  return Responder(operation, serial).Respond(request);
}

}  // namespace gpuwire::parity
