#include "proto/plugin/read_api.h"

#include <algorithm>
#include <string>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "google/protobuf/descriptor.h"
#include "gpuwire/v1/options.pb.h"
#include "proto/plugin/check_api.h"

namespace gpuwire::plugin {
namespace {

namespace pb = google::protobuf;

std::vector<std::string> SplitList(std::string_view list, char separator = ',') {
  std::vector<std::string> items = absl::StrSplit(list, separator, absl::SkipWhitespace());
  for (std::string& item : items) absl::StripAsciiWhitespace(&item);
  return items;
}

int Intern(std::vector<std::string>& names, const std::string& name) {
  if (std::ranges::find(names, name) == names.end()) names.push_back(name);
  return static_cast<int>(std::ranges::find(names, name) - names.begin());
}

// Reads on after an error, and keeps the first.
class ApiReader {
 public:
  absl::StatusOr<Api> Read(const std::vector<const pb::FileDescriptor*>& files) {
    for (const pb::FileDescriptor* file : files) ReadVocabulary(*file);
    for (const pb::FileDescriptor* file : files) {
      for (int i = 0; i < file->service_count(); ++i) ReadService(*file->service(i));
    }
    std::ranges::sort(api_.operations, {}, &Operation::id);
    if (status_.ok()) status_ = CheckApi(api_);
    if (!status_.ok()) return status_;
    return std::move(api_);
  }

 private:
  void Fail(std::string_view problem) {
    status_.Update(absl::InvalidArgumentError(absl::StrCat(where_, ": ", problem)));
  }

  Rule ReadRule(std::string_view text) {
    absl::StatusOr<Rule> rule = rules_.Parse(text);
    if (rule.ok()) return *std::move(rule);
    Fail(rule.status().message());
    return {};
  }

  int NeedField(const Operation& operation, std::string_view name) {
    const int index = operation.FindField(name);
    if (index < 0) Fail(absl::StrCat("no field is named ", name));
    return std::max(index, 0);
  }

  void ReadVocabulary(const pb::FileDescriptor& file) {
    where_ = file.name();
    for (const std::string& text : file.options().GetRepeatedExtension(v1::definition)) {
      if (absl::Status status = rules_.Define(text); !status.ok()) Fail(status.message());
    }
    for (int i = 0; i < file.enum_type_count(); ++i) {
      for (int j = 0; j < file.enum_type(i)->value_count(); ++j) {
        ReadEnumValue(*file.enum_type(i)->value(j));
      }
    }
  }

  void ReadEnumValue(const pb::EnumValueDescriptor& value) {
    if (value.options().HasExtension(v1::java_class)) {
      api_.handle_kinds[value.number()] = {
          .name = absl::AsciiStrToLower(absl::StripPrefix(value.name(), "HANDLE_KIND_")),
          .java_class = value.options().GetExtension(v1::java_class),
          .real_id = value.options().GetExtension(v1::real_id),
          .driver_class = value.options().GetExtension(v1::driver_class)};
    }
    if (value.options().HasExtension(v1::library_info)) {
      const v1::LibraryInfo& info = value.options().GetExtension(v1::library_info);
      api_.libraries[value.number()] = {
          .name = info.name(),
          .java_class = info.java_class(),
          .statuses = {info.invalid_value(), info.invalid_handle(), info.out_of_memory(),
                       info.not_supported(), info.execution_failed(), info.no_server(),
                       info.session_lost()}};
    }
  }

  void ReadService(const pb::ServiceDescriptor& service) {
    if (!service.options().HasExtension(v1::library)) return;
    for (int i = 0; i < service.method_count(); ++i) {
      api_.operations.push_back(ReadOperation(*service.method(i)));
      api_.operations.back().library = service.options().GetExtension(v1::library);
    }
  }

  Operation ReadOperation(const pb::MethodDescriptor& method) {
    where_ = method.name();
    const v1::Operation& options = method.options().GetExtension(v1::operation);
    Operation operation;
    operation.name = method.name();
    operation.method = absl::StrCat("/", method.service()->full_name(), "/", method.name());
    if (pb::SourceLocation location; method.GetSourceLocation(&location)) {
      operation.comment = absl::StrReplaceAll(location.leading_comments, {{"\n", ""}});
      absl::StripAsciiWhitespace(&operation.comment);
    }
    operation.id = options.id();
    operation.mode = static_cast<Mode>(options.mode());
    if (options.mode() == v1::MODE_UNSPECIFIED) Fail("it has no mode");
    operation.checks_bounds = options.checks_bounds();
    operation.irregular = options.irregular();
    ReadFields(method, operation);
    for (const v1::Refusal& refusal : options.refuse()) {
      operation.refusals.push_back({ReadRule(refusal.when()), refusal.status(), refusal.reason()});
    }
    for (const v1::Function& family : options.functions()) ReadFamily(options, family, operation);
    for (const Function& other : operation.functions) {
      for (Function& function : operation.functions) {
        for (const auto& [field, value] : other.fixed) function.fixed.try_emplace(field, 0);
      }
    }
    return operation;
  }

  void ReadFields(const pb::MethodDescriptor& method, Operation& operation) {
    const pb::Descriptor& request = *method.input_type();
    const pb::Descriptor& response = *method.output_type();
    if (response.field_count() == 0 || response.field(0)->number() != 1 ||
        response.field(0)->name() != "status") {
      Fail("its response must start with `CallStatus status = 1`");
    }
    std::vector<const pb::FieldDescriptor*> fields;
    fields.reserve(request.field_count() + response.field_count());
    for (int i = 0; i < request.field_count(); ++i) fields.push_back(request.field(i));
    operation.request_fields = fields.size();
    for (int i = 1; i < response.field_count(); ++i) fields.push_back(response.field(i));

    for (const pb::FieldDescriptor* field : fields) {
      operation.fields.push_back(ReadField(*field, field->containing_type() == &response));
      if (const std::string& flag = field->options().GetExtension(v1::null_flag); !flag.empty()) {
        operation.fields.back().null_flag = NeedField(operation, flag);
        operation.fields.back().nullable = true;
      }
    }
    for (size_t i = 0; const pb::FieldDescriptor* field : fields) {
      const std::string& key = field->options().GetExtension(v1::changes).key();
      operation.fields[i++].key = key.empty() ? -1 : NeedField(operation, key);
      if (field->options().HasExtension(v1::bulk)) ReadBulk(*field, operation);
      if (field->options().GetExtension(v1::trait)) ReadTraitField(*field, operation);
    }
  }

  void ReadTraitField(const pb::FieldDescriptor& source, Operation& operation) {
    const std::string name(source.name());
    if (std::ranges::count(operation.fields, Role::kChanges, &Field::role) == 0) {
      Fail(name + " is a trait, but the operation changes no handle");
    }
    for (Field& field : operation.fields) {
      if (field.role == Role::kChanges) field.traits[Intern(api_.traits, name)] = ReadRule(name);
    }
  }

  void ReadChange(const v1::Change& change, Field& field) {
    field.setting = Intern(api_.settings, change.setting());
    field.partial = change.partial();
    if (!change.depends_on().empty()) field.depends_on = Intern(api_.settings, change.depends_on());
    for (const std::string& text : change.traits()) {
      const size_t sign = text.find(" = ");
      if (sign == std::string::npos) return Fail(absl::StrCat(text, " is not `trait = rule`"));
      field.traits[Intern(api_.traits, text.substr(0, sign))] = ReadRule(text.substr(sign + 3));
    }
  }

  Type ReadType(const pb::FieldDescriptor& field) {
    using F = pb::FieldDescriptor;
    static const std::map<F::Type, Type> kTypes = {
        {F::TYPE_INT32, Type::kInt32},   {F::TYPE_ENUM, Type::kInt32},
        {F::TYPE_UINT32, Type::kUint32}, {F::TYPE_INT64, Type::kInt64},
        {F::TYPE_UINT64, Type::kUint64}, {F::TYPE_SINT64, Type::kSint64},
        {F::TYPE_BOOL, Type::kBool},     {F::TYPE_FLOAT, Type::kFloat},
        {F::TYPE_DOUBLE, Type::kDouble}, {F::TYPE_BYTES, Type::kBytes},
        {F::TYPE_STRING, Type::kBytes},  {F::TYPE_MESSAGE, Type::kMessage}};
    if (kTypes.contains(field.type())) return kTypes.at(field.type());
    Fail(absl::StrCat(field.name(), " has a type that operations cannot use"));
    return Type::kInt32;
  }

  Field ReadField(const pb::FieldDescriptor& descriptor, bool in_response) {
    const pb::FieldOptions& options = descriptor.options();
    Field field;
    field.name = descriptor.name();
    field.number = descriptor.number();
    field.type = ReadType(descriptor);
    field.repeated = descriptor.is_repeated();
    field.unshaped = options.GetExtension(v1::unshaped);
    field.selects_device = options.GetExtension(v1::selects_device);
    field.nullable = options.GetExtension(v1::nullable);
    field.address = options.GetExtension(v1::address) || options.GetExtension(v1::part).address();
    field.kept = options.GetExtension(v1::kept) ||
                 (!in_response && !field.repeated &&
                  options.GetExtension(v1::uses) == v1::HANDLE_KIND_STREAM);
    field.java_type = options.GetExtension(v1::java_type);
    field.c_struct = ReadStruct(descriptor);
    field.role = in_response ? ReadResponseRole(options, field) : ReadRequestRole(options, field);
    if (!in_response && descriptor.type() == pb::FieldDescriptor::TYPE_STRING)
      field.role = Role::kInput;
    if (options.HasExtension(v1::part)) field.part = ReadPart(options.GetExtension(v1::part));
    // A union's other members are left out.
    field.nullable |= field.role == Role::kInput && field.part.when;
    return field;
  }

  Part ReadPart(const v1::Part& part) {
    const size_t dot = part.path().find('.');
    if (dot == std::string::npos) Fail(absl::StrCat(part.path(), " is not `parameter.member`"));
    const std::string member = part.path().substr(dot + 1);
    return {.parameter = part.path().substr(0, dot),
            .member = member,
            .java_member = part.java_member().empty() ? member : part.java_member(),
            .when = ReadRule(part.when())};
  }

  // Takes the handle kind, or the size rule, that an option gives. False if it is absent.
  static bool TakeKind(v1::HandleKind kind, Field& field) {
    field.kind = kind;
    return kind != v1::HANDLE_KIND_UNSPECIFIED;
  }

  bool TakeSize(const std::string& rule, Field& field) {
    field.size = ReadRule(rule);
    return !rule.empty();
  }

  Role ReadRequestRole(const pb::FieldOptions& options, Field& field) {
    if (TakeKind(options.GetExtension(v1::uses), field)) {
      return TakeSize(options.GetExtension(v1::host_in), field) ? Role::kUsesMany : Role::kUses;
    }
    if (TakeKind(options.GetExtension(v1::creates), field)) return Role::kCreates;
    if (TakeKind(options.GetExtension(v1::destroys), field)) return Role::kDestroys;
    if (TakeKind(options.GetExtension(v1::changes).kind(), field)) {
      ReadChange(options.GetExtension(v1::changes), field);
      return Role::kChanges;
    }
    if (TakeSize(options.GetExtension(v1::spans), field)) return Role::kSpans;
    if (TakeSize(options.GetExtension(v1::host_in), field)) return Role::kHostIn;
    if (TakeSize(options.GetExtension(v1::scalar).size(), field)) {
      field.on_device = ReadRule(options.GetExtension(v1::scalar).on_device());
      field.unshaped = !options.GetExtension(v1::scalar).shaped();
      field.least = ReadRule(options.GetExtension(v1::scalar).least());
      return Role::kScalar;
    }
    if (options.GetExtension(v1::frees)) return Role::kFrees;
    if (!field.c_struct.empty()) return Role::kInput;
    field.unshaped |= TakeSize(options.GetExtension(v1::shaped_as), field);
    return options.HasExtension(v1::bulk) ? Role::kUpload : Role::kNumber;
  }

  Role ReadResponseRole(const pb::FieldOptions& options, Field& field) {
    if (TakeKind(options.GetExtension(v1::uses), field)) return Role::kHandleOutput;
    field.creates = TakeKind(options.GetExtension(v1::creates), field);
    if (field.creates) return Role::kHandleOutput;
    if (TakeSize(options.GetExtension(v1::allocates), field)) return Role::kAllocates;
    if (TakeSize(options.GetExtension(v1::host_out).capacity(), field)) {
      field.filled = ReadRule(options.GetExtension(v1::host_out).filled());
      return Role::kHostOut;
    }
    if (options.GetExtension(v1::overwrites)) return Role::kOverwrites;
    if (options.GetExtension(v1::returned)) return Role::kReturned;
    return options.HasExtension(v1::bulk) ? Role::kDownload : Role::kOutput;
  }

  std::string ReadStruct(const pb::FieldDescriptor& field) {
    std::string name = field.options().GetExtension(v1::c_struct);
    if (name.empty() || field.message_type() == nullptr) return {};
    std::vector<Member> members;
    for (int i = 0; i < field.message_type()->field_count(); ++i) {
      const pb::FieldDescriptor& member = *field.message_type()->field(i);
      const v1::Member& options = member.options().GetExtension(v1::member);
      members.push_back(
          {.name = options.name().empty() ? std::string(member.camelcase_name()) : options.name(),
           .number = member.number(),
           .type = ReadType(member),
           .repeated = member.is_repeated(),
           .c_struct = ReadStruct(member),
           .c_only = options.c_only(),
           .device_attribute = options.device_attribute()});
    }
    api_.structs[name] = std::move(members);
    return name;
  }

  void ReadBulk(const pb::FieldDescriptor& field, Operation& operation) {
    const v1::Bulk& bulk = field.options().GetExtension(v1::bulk);
    if (bulk.width().empty()) Fail(absl::StrCat(field.name(), " is host memory with no size rule"));
    const auto rule_or = [&](const std::string& text, const std::string& fallback) {
      return ReadRule(text.empty() ? fallback : text);
    };
    operation.bulk = {
        .field = NeedField(operation, field.name()),
        .device = NeedField(operation, bulk.device()),
        .asynchronous = NeedField(operation, "asynchronous"),
        .stream = NeedField(operation, "stream"),
        .width = ReadRule(bulk.width()),
        .height = rule_or(bulk.height(), "1"),
        .host_pitch = rule_or(bulk.host_pitch(), bulk.width()),
        .device_pitch = rule_or(bulk.device_pitch(), bulk.width()),
        .failed_status = bulk.failed_status(),
        .depth = rule_or(bulk.depth(), "1"),
        .host_rows = rule_or(bulk.host_rows(), bulk.height().empty() ? "1" : bulk.height()),
        .region = bulk.region()};
  }

  void ReadParameter(const std::vector<std::string>& words, const Operation& operation,
                     Function& function) {
    const std::string& name = words.back();
    if (words.size() == 1) return function.arguments.push_back({name, NeedField(operation, name)});
    const size_t before = function.arguments.size();
    for (int i = 0; i < static_cast<int>(operation.fields.size()); ++i) {
      if (operation.fields[i].part.parameter == name)
        function.arguments.push_back({name, i, words[0]});
    }
    if (function.arguments.size() == before) Fail(absl::StrCat("no field is a part of ", name));
  }

  void ReadFamily(const v1::Operation& options, const v1::Function& family, Operation& operation) {
    Function base;
    base.helper = family.helper();
    base.overloaded = family.overloaded();
    base.java_narrow = family.java_narrow();
    base.java_long_result = family.java_long_result();
    base.java_suffix = family.java_suffix();
    for (const std::string& name :
         SplitList(family.arguments().empty() ? options.arguments() : family.arguments())) {
      ReadParameter(SplitList(name, ' '), operation, base);
    }
    for (const std::string& name : SplitList(family.helper_arguments())) {
      if (base.helper.empty()) Fail("only a helper can have helper_arguments");
      base.arguments.push_back(
          {.name = name, .field = NeedField(operation, name), .helper_only = true});
    }
    for (const std::string& assignment : SplitList(family.fixed())) {
      const std::vector<std::string> sides = SplitList(assignment, '=');
      if (sides.size() != 2 ||
          !absl::SimpleAtoi(sides[1], &base.fixed[NeedField(operation, sides[0])])) {
        Fail(absl::StrCat("\"", assignment, "\" is not `field = number`"));
      }
    }
    for (const char letter : family.precisions().empty() ? " " : family.precisions()) {
      Function function = base;
      function.name = absl::StrReplaceAll(family.name(), {{"?", std::string(1, letter)}});
      if (letter != ' ') {
        const size_t precision = std::string_view("SDCZ").find(letter);
        if (precision == std::string_view::npos) Fail("precisions are letters of SDCZ");
        function.fixed[NeedField(operation, "precision")] = precision + 1;
      }
      operation.functions.push_back(function);
      if (!family.wide()) continue;
      function.name += "_64";
      function.wide = true;
      function.fixed[NeedField(operation, "wide")] = 1;
      operation.functions.push_back(function);
    }
  }

  Api api_;
  RuleParser rules_;
  std::string where_;
  absl::Status status_;
};

}  // namespace

absl::StatusOr<Api> ReadApi(const std::vector<const pb::FileDescriptor*>& files) {
  return ApiReader().Read(files);
}

}  // namespace gpuwire::plugin
