#include <algorithm>
#include <map>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "tests/transcripts/checks.h"

namespace gpuwire::transcripts {
namespace {

using absl::StrCat;
using Calls = std::vector<Call>;

bool AgreeInStatus(const Calls& a, const Calls& b, size_t i) {
  return i < a.size() && i < b.size() && a[i].function == b[i].function &&
         a[i].status == b[i].status && a[i].outputs.size() == b[i].outputs.size();
}

std::string Show(const Calls& calls, size_t i) {
  if (i >= calls.size()) return "no call";
  return StrCat(calls[i].function, " with status ", calls[i].status, " and ",
                calls[i].outputs.size(), " outputs");
}

// An output in words of eight bytes, since a struct may hold an address beside what must not vary.
std::vector<std::string_view> Words(std::string_view output) {
  output.remove_prefix(output.find('=') + 1);
  if (output.starts_with('#')) return {output};
  return absl::StrSplit(output, absl::ByLength(16));
}

// The function whose results a download or a comparison most likely shows.
std::string Source(const Calls& calls, size_t i) {
  for (size_t j = i + 1; j-- > 0;) {
    const std::string& name = calls[j].function;
    const bool fetches = name == kValues || name.starts_with("cudaMemcpy") ||
                         name.ends_with("Synchronize") || name == "cublasGetError";
    if (!fetches) return name;
  }
  return calls[i].function;
}

struct Runs {
  const std::string& test;
  const Calls& native;
  const Calls& again;
  const Calls& ours;
};

struct Comparison {
  // Goes on to the first difference.
  void CompareTest(const Runs& runs) {
    for (size_t i = 0; i < std::max(runs.native.size(), runs.ours.size()); ++i) {
      if (!AgreeInStatus(runs.native, runs.ours, i)) {
        if (ToleratesStatus(runs, i)) continue;
        report.problems.push_back(StrCat(runs.test, ", call ", i + 1, ": natively ",
                                         Show(runs.native, i), ", through gpuwire ",
                                         Show(runs.ours, i)));
        return;
      }
      ++calls;
      for (size_t j = 0; j < runs.native[i].outputs.size(); ++j) {
        if (runs.native[i].outputs[j] == runs.ours[i].outputs[j]) {
          ++outputs;
        } else if (!ToleratesOutput(runs, i, j)) {
          return;
        }
      }
    }
  }

  bool ToleratesStatus(const Runs& runs, size_t i) {
    if (i >= std::min(runs.native.size(), runs.ours.size())) return false;
    if (runs.native[i].function != runs.ours[i].function) return false;
    const std::string subject = runs.native[i].function + ":status";
    return Tolerates(runs.test, {subject}, subject, !AgreeInStatus(runs.native, runs.again, i));
  }

  // Reports the problem if not.
  bool ToleratesOutput(const Runs& runs, size_t i, size_t j) {
    const Call& call = runs.native[i];
    const std::string output =
        StrCat(call.function, ":", call.outputs[j].substr(0, call.outputs[j].find('=')));
    const std::string source = Source(runs.native, i);
    const std::string after = source == call.function ? "" : " after " + source;
    const std::vector<std::string_view> native = Words(call.outputs[j]);
    std::vector<std::string_view> ours = Words(runs.ours[i].outputs[j]);
    std::vector<std::string_view> again =
        AgreeInStatus(runs.native, runs.again, i) ? Words(runs.again[i].outputs[j]) : native;
    ours.resize(native.size());
    again.resize(native.size());
    for (size_t k = 0; k < native.size(); ++k) {
      if (ours[k] == native[k]) continue;
      const std::string word = native.size() == 1 ? output : StrCat(output, "+", 8 * k);
      if (Tolerates(runs.test, {output, word, source + ":results"}, output + after,
                    again[k] != native[k]))
        continue;
      report.problems.push_back(StrCat(runs.test, ", call ", i + 1, ", ", word, after,
                                       ": natively ", native[k], ", through gpuwire ", ours[k]));
      return false;
    }
    return true;
  }

  bool Tolerates(const std::string& test, const std::vector<std::string>& subjects,
                 const std::string& where, bool varies_natively) {
    const bool listed = std::ranges::any_of(subjects, [&](const std::string& subject) {
      return exceptions.Excuses("varies", test, subject);
    });
    if (listed || varies_natively)
      ++tolerated[where + (listed ? ", as listed" : ", where the native runs differ")];
    return listed || varies_natively;
  }

  Exceptions& exceptions;
  Report report = {};
  size_t calls = 0;
  size_t outputs = 0;
  std::map<std::string, int> tolerated = {};
};

}  // namespace

Report CheckIdentical(const Transcript& native, const Transcript& native_again,
                      const Transcript& ours, Exceptions& exceptions) {
  Comparison comparison{exceptions};
  Report& report = comparison.report;
  for (const auto& [test, calls] : native) {
    if (native_again.contains(test) && ours.contains(test)) {
      comparison.CompareTest({test, calls, native_again.at(test), ours.at(test)});
    } else {
      report.problems.push_back(test + " is missing from a run");
    }
  }
  for (const auto& [test, calls] : ours) {
    if (!native.contains(test)) report.problems.push_back(test + " has not run natively");
  }
  if (comparison.calls == 0) report.problems.emplace_back("there are no calls to compare");
  for (const auto& [where, count] : comparison.tolerated) {
    report.notes.push_back(StrCat(count, " differences in ", where));
  }
  report.notes.push_back(StrCat(comparison.calls, " statuses and ", comparison.outputs,
                                " outputs in ", native.size(), " tests are identical"));
  return report;
}

}  // namespace gpuwire::transcripts
