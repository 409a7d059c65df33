#include "tests/transcripts/exceptions.h"

#include <fnmatch.h>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"

namespace gpuwire::transcripts {
namespace {

bool Matches(const std::string& pattern, const std::string& text) {
  return fnmatch(pattern.c_str(), text.c_str(), FNM_EXTMATCH) == 0;
}

}  // namespace

Exceptions::Exceptions(std::string_view text) {
  bool has_reason = false;
  for (const std::string_view line : absl::StrSplit(text, '\n')) {
    if (line.empty() || line.starts_with('#')) {
      has_reason = !line.empty();
      continue;
    }
    const std::vector<std::string> words = absl::StrSplit(line, ' ', absl::SkipEmpty());
    if (has_reason && words.size() == 3 &&
        (words[0] == "varies" || words[0] == "cpu" || words[0] == "uncalled")) {
      entries_.push_back({words[0], words[1], words[2]});
    } else {
      malformed_.push_back(absl::StrCat("this is no exception under a reason: ", line));
    }
  }
}

bool Exceptions::Excuses(std::string_view kind, const std::string& test,
                         const std::string& subject) {
  for (Entry& entry : entries_) {
    if (entry.kind == kind && Matches(entry.tests, test) && Matches(entry.subjects, subject)) {
      entry.used = true;
      return true;
    }
  }
  return false;
}

void Exceptions::Complain(std::string_view kind, std::vector<std::string>& problems) const {
  problems.insert(problems.end(), malformed_.begin(), malformed_.end());
  for (const Entry& entry : entries_) {
    if (entry.kind != kind || entry.used) continue;
    problems.push_back(absl::StrCat("this exception is not needed: ", kind, " ", entry.tests, " ",
                                    entry.subjects));
  }
}

}  // namespace gpuwire::transcripts
