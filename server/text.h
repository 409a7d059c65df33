// Text from elsewhere, made safe for a terminal or for JSON.

#ifndef GPUWIRE_SERVER_TEXT_H_
#define GPUWIRE_SERVER_TEXT_H_

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace gpuwire {

// Valid UTF-8 on one line. Control characters, those that turn the direction of writing and bytes
// that are not UTF-8 become \xNN.
std::string Printable(std::string_view text);

// A JSON object on one line, with its members in the order of their adding.
class Json {
 public:
  // It goes through Printable.
  Json& Text(const char* name, std::string_view text) { return Add(name, Quote(text)); }
  Json& Count(const char* name, uint64_t count) { return Add(name, std::to_string(count)); }
  Json& Number(const char* name, double number);
  Json& Flag(const char* name, bool flag) { return Add(name, flag ? "true" : "false"); }
  // Each element is JSON already.
  Json& List(const char* name, const std::vector<std::string>& elements);

  std::string ToString() const { return "{" + members_ + "}"; }

  static std::string Quote(std::string_view text);

 private:
  Json& Add(const char* name, std::string_view value);

  std::string members_;
};

}  // namespace gpuwire

#endif  // GPUWIRE_SERVER_TEXT_H_
