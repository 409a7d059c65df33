#include "proto/plugin/rule.h"

#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"

namespace gpuwire::plugin {
namespace {

using Kind = Rule::Kind;

// Recursive descent. After an error it keeps returning empty rules, and Finish reports the first.
class Reader {
 public:
  explicit Reader(std::string_view text) : text_(text), rest_(text) {}

  Rule Conditional() {
    Rule condition = Binary(0);
    if (!Take("?")) return condition;
    Rule yes = Conditional();
    Expect(":");
    return {Kind::kOperator, "?", {std::move(condition), std::move(yes), Conditional()}};
  }

  void Expect(std::string_view token) {
    if (!Take(token)) Fail(absl::StrCat("\"", token, "\""));
  }

  absl::Status Finish() {
    if (!absl::StripAsciiWhitespace(rest_).empty()) Fail("the end");
    return status_;
  }

 private:
  Rule Binary(size_t level) {
    static const std::vector<std::vector<std::string>> kLevels = {
        {"||"}, {"&&"}, {"==", "!="}, {"<=", ">=", "<", ">"}, {"+", "-"}, {"*", "/"}};
    if (level == kLevels.size()) return Operand();
    Rule left = Binary(level + 1);
    for (bool more = true; more;) {
      more = false;
      for (const std::string& token : kLevels[level]) {
        if (!Take(token)) continue;
        left = {Kind::kOperator, token, {left, Binary(level + 1)}};
        more = true;
        break;
      }
    }
    return left;
  }

  Rule Operand() {
    if (Take("!")) return {Kind::kOperator, "!", {Operand()}};
    if (Take("(")) {
      Rule inner = Conditional();
      Expect(")");
      return inner;
    }
    const std::string word = Word();
    if (!word.empty() && absl::ascii_isdigit(word[0])) return {Kind::kConstant, word};
    if (Take(".")) return {Kind::kTrait, Word(), {{Kind::kName, word}}};
    if (!Take("(")) return {Kind::kName, word};
    Rule call = {Kind::kCall, word};
    do {
      call.operands.push_back(Conditional());
    } while (Take(","));
    Expect(")");
    return call;
  }

  std::string Word() {
    rest_ = absl::StripLeadingAsciiWhitespace(rest_);
    size_t size = 0;
    while (size < rest_.size() && (absl::ascii_isalnum(rest_[size]) || rest_[size] == '_')) ++size;
    if (size == 0) Fail("a name or a number");
    const std::string word(rest_.substr(0, size));
    rest_.remove_prefix(size);
    return word;
  }

  bool Take(std::string_view token) {
    rest_ = absl::StripLeadingAsciiWhitespace(rest_);
    return status_.ok() && absl::ConsumePrefix(&rest_, token);
  }

  void Fail(std::string_view expected) {
    status_.Update(
        absl::InvalidArgumentError(absl::StrCat("in \"", text_, "\": expected ", expected,
                                                " at column ", text_.size() - rest_.size() + 1)));
  }

  std::string_view text_;
  std::string_view rest_;
  absl::Status status_;
};

std::string RenderOperator(const Rule& rule, const RuleSyntax& syntax) {
  static const std::map<std::string, std::string> kArithmetic = {
      {"+", "add"}, {"-", "subtract"}, {"*", "multiply"}, {"/", "divide"}};
  std::vector<std::string> o;
  o.reserve(rule.operands.size());
  for (const Rule& operand : rule.operands) o.push_back(Render(operand, syntax));
  const std::string& op = rule.text;
  if (op == "?") return absl::StrCat("(", o[0], " != 0 ? ", o[1], " : ", o[2], ")");
  if (op == "!") return absl::StrCat("(", o[0], " == 0 ? 1L : 0L)");
  if (kArithmetic.contains(op)) return absl::StrCat(kArithmetic.at(op), "(", o[0], ", ", o[1], ")");
  const std::string truth = op == "&&" || op == "||" ? " != 0" : "";
  return absl::StrCat("(", o[0], truth, " ", op, " ", o[1], truth, " ? 1L : 0L)");
}

}  // namespace

absl::Status RuleParser::Define(std::string_view definition) {
  Reader reader(definition);
  const Rule head = reader.Conditional();
  reader.Expect("=");
  Definition parsed = {.parameters = {}, .body = reader.Conditional()};
  if (absl::Status status = reader.Finish(); !status.ok()) return status;
  for (const Rule& parameter : head.operands) parsed.parameters.push_back(parameter.text);
  if (head.kind != Kind::kCall || !definitions_.try_emplace(head.text, parsed).second) {
    return absl::InvalidArgumentError(
        absl::StrCat("\"", definition, "\" does not start with a new name and its parameters"));
  }
  return absl::OkStatus();
}

absl::StatusOr<Rule> RuleParser::Parse(std::string_view text) const {
  if (text.empty()) return Rule{};
  Reader reader(text);
  const Rule rule = reader.Conditional();
  if (absl::Status status = reader.Finish(); !status.ok()) return status;
  return Expand(rule, {}, 0);
}

absl::StatusOr<Rule> RuleParser::Expand(const Rule& rule,
                                        const std::map<std::string, Rule>& arguments,
                                        int depth) const {
  if (rule.kind == Kind::kName && arguments.contains(rule.text)) return arguments.at(rule.text);
  Rule expanded = {rule.kind, rule.text};
  for (const Rule& operand : rule.operands) {
    absl::StatusOr<Rule> done = Expand(operand, arguments, depth);
    if (!done.ok()) return done;
    expanded.operands.push_back(*std::move(done));
  }
  if (rule.kind != Kind::kCall || (rule.text == "query" && rule.operands.size() == 2)) {
    return expanded;
  }
  const auto found = definitions_.find(rule.text);
  if (found == definitions_.end() || found->second.parameters.size() != rule.operands.size()) {
    return absl::InvalidArgumentError(absl::StrCat("no definition of ", rule.text, " takes ",
                                                   rule.operands.size(), " arguments"));
  }
  if (depth > 16) return absl::InvalidArgumentError(absl::StrCat(rule.text, " calls itself"));
  std::map<std::string, Rule> bound;
  for (size_t i = 0; i < expanded.operands.size(); ++i) {
    bound[found->second.parameters[i]] = expanded.operands[i];
  }
  return Expand(found->second.body, bound, depth + 1);
}

std::string Render(const Rule& rule, const RuleSyntax& syntax) {
  switch (rule.kind) {
    case Kind::kNone:
      return "0L";
    case Kind::kConstant:
      return rule.text + "L";
    case Kind::kName:
      return syntax.number(rule.text);
    case Kind::kTrait:
      return syntax.trait(rule.operands[0].text, rule.text);
    case Kind::kCall:
      return syntax.query(rule.operands[0].text, rule.operands[1].text);
    case Kind::kOperator:
      break;
  }
  return RenderOperator(rule, syntax);
}

}  // namespace gpuwire::plugin
