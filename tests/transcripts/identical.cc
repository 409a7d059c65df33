#include <algorithm>
#include <map>

#include "absl/strings/str_cat.h"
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

// A struct can be long, so this starts a little before the difference.
std::string ShowOutput(const std::string& output, const std::string& other) {
  const size_t digits = output.find('=') + 1;
  const size_t same = std::ranges::mismatch(output, other).in1 - output.begin();
  const size_t skipped = output.size() <= 40 ? 0 : (std::max(same, digits) - digits) / 16 * 8;
  return StrCat(output.substr(digits + (2 * skipped), 38),
                skipped == 0 ? "" : StrCat(" from byte ", skipped));
}

// Whether `actual` differs from `native` only in those words of eight bytes in which `again` does.
// A struct may hold an address beside what must not vary.
bool DiffersOnlyWith(std::string_view actual, std::string_view native, std::string_view again) {
  if (actual.size() != native.size() || again.size() != native.size()) return again != native;
  const size_t word = native.find('#') == std::string_view::npos ? 16 : native.size();
  for (size_t at = native.find('=') + 1; at < native.size(); at += word) {
    const std::string_view expected = native.substr(at, word);
    if (actual.substr(at, word) != expected && again.substr(at, word) == expected) return false;
  }
  return true;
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

struct Comparison {
  // Goes on to the first difference.
  void CompareTest(const std::string& test, const Calls& native, const Calls& again,
                   const Calls& ours) {
    for (size_t i = 0; i < std::max(native.size(), ours.size()); ++i) {
      if (!AgreeInStatus(native, ours, i)) {
        // What follows may be out of step, so it cannot be compared in either case.
        const bool varies =
            i < std::max(native.size(), again.size()) && !AgreeInStatus(native, again, i);
        (varies ? report.notes : report.problems)
            .push_back(StrCat(test, ", call ", i + 1, ": natively ", Show(native, i),
                              varies ? " or " + Show(again, i) : "", ", through gpuwire ",
                              Show(ours, i)));
        return;
      }
      ++calls;
      for (size_t j = 0; j < native[i].outputs.size(); ++j) {
        const std::string& expected = native[i].outputs[j];
        const std::string& actual = ours[i].outputs[j];
        if (actual == expected) {
          ++outputs;
          continue;
        }
        const std::string output =
            StrCat(native[i].function, ":", expected.substr(0, expected.find('=')));
        const std::string source = Source(native, i);
        const std::string where =
            source == native[i].function ? output : StrCat(output, " after ", source);
        if (AgreeInStatus(native, again, i) &&
            DiffersOnlyWith(actual, expected, again[i].outputs[j])) {
          ++tolerated[where + ", where the native runs differ"];
        } else if (exceptions.Excuses("varies", test, output) ||
                   exceptions.Excuses("varies", test, source + ":results")) {
          ++tolerated[where + ", as listed"];
        } else {
          report.problems.push_back(StrCat(test, ", call ", i + 1, ", ", where, ": natively ",
                                           ShowOutput(expected, actual), ", through gpuwire ",
                                           ShowOutput(actual, expected)));
          return;
        }
      }
    }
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
      comparison.CompareTest(test, calls, native_again.at(test), ours.at(test));
    } else {
      report.problems.push_back(test + " is missing from a run");
    }
  }
  for (const auto& [test, calls] : ours) {
    if (!native.contains(test)) report.problems.push_back(test + " has not run natively");
  }
  if (comparison.calls == 0) report.problems.emplace_back("there are no calls to compare");
  for (const auto& [where, count] : comparison.tolerated) {
    report.notes.push_back(StrCat(count, " outputs differ in ", where));
  }
  report.notes.push_back(StrCat(comparison.calls, " statuses and ", comparison.outputs,
                                " outputs in ", native.size(), " tests are identical"));
  return report;
}

}  // namespace gpuwire::transcripts
