// The entries of tests/conformance/exceptions.txt, which explains them.

#ifndef GPUWIRE_TESTS_TRANSCRIPTS_EXCEPTIONS_H_
#define GPUWIRE_TESTS_TRANSCRIPTS_EXCEPTIONS_H_

#include <string>
#include <string_view>
#include <vector>

namespace gpuwire::transcripts {

class Exceptions {
 public:
  // A line that is no entry with a reason excuses nothing, and is among the complaints.
  explicit Exceptions(std::string_view text);

  bool Excuses(std::string_view kind, const std::string& test, const std::string& subject);

  // Adds the malformed lines, and the entries of this kind that have excused nothing.
  void Complain(std::string_view kind, std::vector<std::string>& problems) const;

 private:
  struct Entry {
    std::string kind;
    std::string tests;
    std::string subjects;
    bool used = false;
  };

  std::vector<Entry> entries_;
  std::vector<std::string> malformed_;
};

}  // namespace gpuwire::transcripts

#endif  // GPUWIRE_TESTS_TRANSCRIPTS_EXCEPTIONS_H_
