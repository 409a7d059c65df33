// The rules of options.proto: parsed, bound to an operation's fields, and written as source code.

#ifndef GPUWIRE_PROTO_PLUGIN_RULE_H_
#define GPUWIRE_PROTO_PLUGIN_RULE_H_

#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"

namespace gpuwire::plugin {

struct Rule {
  enum class Kind : unsigned char {
    kNone,      // No rule was given.
    kConstant,  // `text`
    kName,      // `text`: a field, or in a query the C function.
    kTrait,     // operands[0].text
    kOperator,  // `text` with one to three operands; "?" is the conditional.
    kCall,      // text(operands). Once definitions are expanded, only "query" is left.
  };

  explicit operator bool() const { return kind != Kind::kNone; }

  Kind kind = Kind::kNone;
  std::string text = {};
  std::vector<Rule> operands = {};
};

// Parses rules, and expands the definitions that they call.
class RuleParser {
 public:
  // Takes "name(a, b) = rule".
  absl::Status Define(std::string_view definition);

  // An empty text gives Kind::kNone.
  absl::StatusOr<Rule> Parse(std::string_view text) const;

 private:
  struct Definition {
    std::vector<std::string> parameters;
    Rule body;
  };

  absl::StatusOr<Rule> Expand(const Rule& rule, const std::map<std::string, Rule>& arguments,
                              int depth) const;

  std::map<std::string, Definition> definitions_;
};

// How a language reads a rule's inputs, each as a 64-bit integer.
struct RuleSyntax {
  std::function<std::string(const std::string& field)> number;
  std::function<std::string(const std::string& field, const std::string& trait)> trait;
  std::function<std::string(const std::string& function, const std::string& field)> query;
};

// A 64-bit integer expression that is valid in both C++ and Java, given saturating functions `add`,
// `subtract`, `multiply` and `divide` (by zero gives zero).
std::string Render(const Rule& rule, const RuleSyntax& syntax);

}  // namespace gpuwire::plugin

#endif  // GPUWIRE_PROTO_PLUGIN_RULE_H_
