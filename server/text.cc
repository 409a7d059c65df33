#include "server/text.h"

#include <cmath>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "utf8_validity.h"

namespace gpuwire {
namespace {

// The size of the first character, or zero if it is not to be shown.
size_t PrintableSize(std::string_view text) {
  if (absl::ascii_isprint(text[0])) return 1;
  const auto lead = static_cast<unsigned char>(text[0]);
  if (lead < 0xc2) return 0;
  const std::string_view first = text.substr(0, lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4);
  if (!utf8_range::IsStructurallyValid(first)) return 0;
  uint32_t code = lead & (0x7fU >> first.size());
  for (const char next : first.substr(1)) code = (code << 6) | (next & 0x3f);
  const bool steers =
      code < 0xa0 || (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
  return steers ? 0 : first.size();
}

}  // namespace

std::string Printable(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    const size_t size = PrintableSize(text);
    if (size == 0) absl::StrAppend(&result, "\\x", absl::Hex(text[0], absl::kZeroPad2));
    result += text.substr(0, size);
    text.remove_prefix(size == 0 ? 1 : size);
  }
  return result;
}

std::string Json::Quote(std::string_view text) {
  return "\"" + absl::StrReplaceAll(Printable(text), {{"\\", "\\\\"}, {"\"", "\\\""}}) + "\"";
}

Json& Json::Number(const char* name, double number) {
  return Add(name, std::isfinite(number) ? absl::StrCat(number) : "null");
}

Json& Json::List(const char* name, const std::vector<std::string>& elements) {
  return Add(name, "[" + absl::StrJoin(elements, ",") + "]");
}

Json& Json::Add(const char* name, std::string_view value) {
  absl::StrAppend(&members_, members_.empty() ? "" : ",", Quote(name), ":", value);
  return *this;
}

}  // namespace gpuwire
