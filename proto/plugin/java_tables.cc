// The descriptions that client-java's Invocation interprets, and the codecs of structs.

#include <array>
#include <map>
#include <string>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/substitute.h"
#include "proto/plugin/java_parts.h"

namespace gpuwire::plugin {
namespace {

using absl::StrAppend;
using absl::StrCat;
using absl::Substitute;

// Java's names for the enums of proto/wire/field_kinds.h, in its order.
constexpr std::array kModes = {"", "WAITS", "SYNCHRONIZES", "PIPELINED", "REMEMBERED"};
constexpr std::array kTypes = {"INT32", "UINT32", "INT64",  "UINT64", "SINT64",
                               "BOOL",  "FLOAT",  "DOUBLE", "BYTES",  "MESSAGE"};
constexpr std::array kRoles = {"NUMBER",   "USES",          "CREATES",   "DESTROYS", "CHANGES",
                               "SPANS",    "FREES",         "SCALAR",    "HOST_IN",  "UPLOAD",
                               "OUTPUT",   "HANDLE_OUTPUT", "ALLOCATES", "HOST_OUT", "DOWNLOAD",
                               "RETURNED", "OVERWRITES",    "INPUT",     "USES_MANY"};

class TableWriter {
 public:
  TableWriter(const Api& api, int library) : api_(api), library_(library) {}

  std::string Write() {
    const Library& library = api_.libraries.at(library_);
    const std::string name = JavaTableClass(library);
    const std::string package = JavaPackage(name);
    std::string classes;
    for (const Operation& operation : api_.operations) {
      if (operation.library == library_) classes += OperationClass(operation);
    }
    for (const auto& [c_struct, text] : structs_) classes += text;
    return Substitute(R"($0package $1;

import static io.gpuwire.internal.Saturating.*;

import io.gpuwire.internal.*;

public final class $2 {
  public static final Failures FAILURES = new Failures($3);
$4}
)",
                      kJavaBanner, package, name.substr(package.size() + 1),
                      absl::StrJoin(library.statuses, ", "), classes);
  }

 private:
  std::string Expression(const Operation& operation, const Rule& rule) const {
    return Render(rule, {.number =
                             [&](const std::string& field) {
                               return StrCat("in.number(", operation.FindField(field), ")");
                             },
                         .trait =
                             [&](const std::string& field, const std::string& trait) {
                               return StrCat("in.trait(", operation.FindField(field), ", ",
                                             api_.FindTrait(trait), ")");
                             },
                         .query = nullptr});  // Only in the worker's rules.
  }

  // A method that evaluates `rule` for each field of which the client needs it.
  std::string RuleMethod(const Operation& operation, std::string_view name,
                         Rule Field::* rule) const {
    std::string cases;
    for (size_t i = 0; i < operation.fields.size(); ++i) {
      const Field& field = operation.fields[i];
      if (!(field.*rule) || field.role == Role::kSpans) continue;
      StrAppend(&cases, "        case ", i, " -> ", Expression(operation, field.*rule), ";\n");
    }
    return SwitchMethod(StrCat("long ", name, "(int field, RuleInputs in)"), cases);
  }

  std::string TraitsMethod(const Operation& operation) const {
    std::vector<std::string> traits;
    for (size_t i = 0; i < operation.fields.size(); ++i) {
      for (const auto& [trait, rule] : operation.fields[i].traits) {
        traits.push_back(
            Substitute("new NewTrait($0, $1, $2)", i, trait, Expression(operation, rule)));
      }
    }
    if (traits.empty()) return {};
    return Substitute(R"(
    @Override
    protected java.util.List<NewTrait> newTraits(RuleInputs in) {
      return java.util.List.of($0);
    }
)",
                      absl::StrJoin(traits, ", "));
  }

  static std::string OverwrittenMethod(const Operation& operation) {
    std::string cases;
    for (size_t i = 0; i < operation.fields.size(); ++i) {
      const Field& field = operation.fields[i];
      if (field.role != Role::kOverwrites) continue;
      StrAppend(&cases, "        case ", i, " -> ", operation.FindField(field.name), ";\n");
    }
    return SwitchMethod("int overwritten(int field)", cases);
  }

  static std::string SwitchMethod(std::string_view signature, std::string_view cases) {
    if (cases.empty()) return {};
    return Substitute(R"(
    @Override
    protected $0 {
      return switch (field) {
$1        default -> 0;
      };
    }
)",
                      signature, cases);
  }

  std::string CopyMethods(const Operation& operation) const {
    if (!operation.bulk) return {};
    return Substitute(
        R"(
    @Override
    protected Rows rows(RuleInputs in) {
      return new Rows($0, $1, $2, $4, $5);
    }

    @Override
    protected int failedCopyStatus() {
      return $3;
    }
)",
        Expression(operation, operation.bulk->width), Expression(operation, operation.bulk->height),
        Expression(operation, operation.bulk->host_pitch), operation.bulk->failed_status,
        Expression(operation, operation.bulk->depth),
        Expression(operation, operation.bulk->host_rows));
  }

  std::string ReadStatement(const Member& member) {
    if (!member.c_struct.empty()) {
      return Substitute("s.$0 = $1.read(m.message($2), s.$0);", member.name,
                        StructCodec(member.c_struct), member.number);
    }
    if (member.type == Type::kBytes) {
      return Substitute("m.value($0).copyTo(s.$1);", member.number, member.name);
    }
    const char* type = kTypes.at(static_cast<size_t>(member.type));
    if (member.repeated) {
      return Substitute("m.copyNumbers($0, Type.$1, s.$2);", member.number, type, member.name);
    }
    return Substitute("s.$0 = m.number($1, Type.$2).$3Value();", member.name, member.number, type,
                      JavaPrimitive(member.type));
  }

  std::string WriteStatement(const Member& member) {
    if (!member.c_struct.empty()) {
      return Substitute("m.struct($0, $1, s.$2);", member.number, StructCodec(member.c_struct),
                        member.name);
    }
    if (member.type == Type::kBytes)
      return Substitute("m.bytes($0, s.$1);", member.number, member.name);
    return Substitute("m.$0($1, Type.$2, s.$3);", member.repeated ? "numbers" : "number",
                      member.number, kTypes.at(static_cast<size_t>(member.type)), member.name);
  }

  // Defines the codec of a struct, and gives an expression for it.
  std::string StructCodec(const std::string& c_struct) {
    const std::string name = StrCat("Codec_", c_struct);
    std::string reads;
    std::string writes;
    for (const Member& member : api_.structs.at(c_struct)) {
      if (member.c_only) continue;
      StrAppend(&reads, "      ", ReadStatement(member), "\n");
      if (member.device_attribute == 0) StrAppend(&writes, "      ", WriteStatement(member), "\n");
    }
    structs_[c_struct] =
        Substitute(R"(
  private static final class $0 implements StructCodec {
    @Override
    public $1 read(Message m, Object target) {
      $1 s = target == null ? new $1() : ($1) target;
$2      return s;
    }

    @Override
    public void write(MessageWriter m, Object source) {
      $1 s = ($1) source;
$3    }
  }
)",
                   name, JavaStructClass(api_.libraries.at(library_), c_struct), reads, writes);
    return StrCat("new ", name, "()");
  }

  std::string FieldEntry(const Operation& operation, size_t index) {
    const Field& field = operation.fields[index];
    // A copy's device address has no role of its own in the protos.
    const bool copied = operation.bulk && static_cast<size_t>(operation.bulk->device) == index;
    return Substitute(
        "\n          new Field($0, Type.$1, Role.$2, $3, $4, $5, $6, $7, $8, $9)", field.number,
        kTypes.at(static_cast<size_t>(field.type)),
        kRoles.at(static_cast<size_t>(copied ? Role::kSpans : field.role)), field.kind,
        field.setting, field.depends_on, field.unshaped, field.selects_device,
        field.nullable || !field.part.parameter.empty() ||
            (field.role == Role::kUses && field.kind == wire::kStreamKind),
        Substitute("$0, $1, $2, $3, $4, $5", field.kept && field.kind != wire::kStreamKind,
                   field.partial, field.null_flag, field.key, field.address,
                   field.c_struct.empty() ? "null" : StructCodec(field.c_struct)));
  }

  std::string OperationClass(const Operation& operation) {
    std::string fields;
    for (size_t i = 0; i < operation.fields.size(); ++i) {
      StrAppend(&fields, ",", FieldEntry(operation, i));
    }
    return Substitute(R"(
  public static final class $0 extends Operation {
    public static final Operation INSTANCE = new $0();

    private $0() {
      super($1, Mode.$2, /* needsAlignment= */ $3, /* requestFields= */ $4$5);
    }
$6$7$8$9  }
)",
                      operation.name, operation.id, kModes.at(static_cast<size_t>(operation.mode)),
                      !operation.bulk && !operation.checks_bounds, operation.request_fields, fields,
                      RuleMethod(operation, "size", &Field::size),
                      RuleMethod(operation, "onDevice", &Field::on_device) +
                          RuleMethod(operation, "least", &Field::least),
                      CopyMethods(operation),
                      OverwrittenMethod(operation) + TraitsMethod(operation));
  }

  const Api& api_;
  int library_;
  std::map<std::string, std::string> structs_;
};

}  // namespace

std::string JavaTable(const Api& api, int library) { return TableWriter(api, library).Write(); }

}  // namespace gpuwire::plugin
