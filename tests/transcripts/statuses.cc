#include <algorithm>
#include <map>
#include <set>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "tests/transcripts/checks.h"

namespace gpuwire::transcripts {
namespace {

using absl::StrAppend;
using absl::StrCat;

constexpr std::string_view kHeading =
    R"(# The statuses of the conformance tests on NVIDIA's libraries. docs/development.md says how to record
# them again. A test's line names each function that it calls. If any of those calls fail, a colon and
# the statuses follow: 0 if any succeed, then the failures in order, with 7*3 for 7,7,7. The functions
# that nearly every test calls are named only where they fail.
)";

constexpr std::string_view kCommonFunctions[] = {
    "cublasCreate_v2", "cublasDestroy_v2",   "cudaDeviceSynchronize", "cudaFree",
    "cudaMalloc",      "cudaGetDeviceCount", "cudaGetLastError",      "cudaMemcpy"};

// From a function to its statuses, as the heading describes them.
using Statuses = std::map<std::string, std::string>;

bool HasSuccess(std::string_view statuses) { return statuses.starts_with(kSuccess); }

std::string Abridge(std::vector<std::string_view> statuses) {
  std::string text(std::erase(statuses, kSuccess) == 0 ? "" : kSuccess);
  for (auto run = statuses.begin(); run != statuses.end();) {
    const auto end = std::find_if(run, statuses.end(), [&](auto status) { return status != *run; });
    StrAppend(&text, text.empty() ? "" : ",", *run, end - run == 1 ? "" : StrCat("*", end - run));
    run = end;
  }
  return text;
}

Statuses Summarize(const std::vector<Call>& calls) {
  std::map<std::string, std::vector<std::string_view>> all;
  for (const Call& call : calls) {
    if (call.function != kValues) all[call.function].emplace_back(call.status);
  }
  Statuses summary;
  for (const auto& [function, statuses] : all) {
    const std::string text = Abridge(statuses);
    if (text != kSuccess || std::ranges::count(kCommonFunctions, function) == 0)
      summary[function] = text;
  }
  return summary;
}

std::map<std::string, Statuses> ParseRecording(std::string_view text) {
  std::map<std::string, Statuses> tests;
  for (const std::string_view line : absl::StrSplit(text, '\n', absl::SkipEmpty())) {
    if (line.starts_with('#')) continue;
    const std::vector<std::string> words = absl::StrSplit(line, ' ');
    Statuses& statuses = tests[words[0]];
    for (size_t i = 1; i < words.size(); ++i) {
      const size_t colon = words[i].find(':');
      statuses[words[i].substr(0, colon)] =
          colon == std::string::npos ? std::string(kSuccess) : words[i].substr(colon + 1);
    }
  }
  return tests;
}

}  // namespace

std::string MakeRecording(const Transcript& transcript) {
  std::string text(kHeading);
  for (const auto& [test, calls] : transcript) {
    text += test;
    for (const auto& [function, statuses] : Summarize(calls)) {
      StrAppend(&text, " ", function, statuses == kSuccess ? "" : ":" + statuses);
    }
    text += "\n";
  }
  return text;
}

Report CheckStatuses(std::string_view recording, const Transcript& transcript,
                     Exceptions* exceptions) {
  Report report;
  std::map<std::string, Statuses> recorded = ParseRecording(recording);
  int excused = 0;
  size_t skipped = 0;
  for (const auto& [test, calls] : transcript) {
    auto entry = recorded.extract(test);
    if (entry.empty()) {
      report.problems.push_back(test + " has no recording");
      continue;
    }
    if (exceptions != nullptr && std::ranges::count(calls, kSkip, &Call::function) != 0) {
      ++skipped;
      continue;
    }
    Statuses& expected = entry.mapped();
    Statuses actual = Summarize(calls);
    for (const auto& [function, statuses] : expected) actual.try_emplace(function, "nothing");
    for (const auto& [function, statuses] : actual) {
      const std::string& wanted = expected.try_emplace(function, "nothing").first->second;
      if (statuses == wanted) continue;
      if (exceptions != nullptr && exceptions->Excuses("cpu", test, function)) {
        ++excused;
      } else {
        report.problems.push_back(
            StrCat(test, ": ", function, " gives ", statuses, ", and the recording has ", wanted));
      }
    }
  }
  for (const auto& [test, statuses] : recorded) {
    report.problems.push_back(test + " has a recording, but has not run");
  }
  if (exceptions != nullptr) exceptions->Complain("cpu", report.problems);
  report.notes.push_back(StrCat(transcript.size() - skipped, " tests, with ", excused,
                                " listed differences; ", skipped, " more are skipped"));
  return report;
}

Report CheckCoverage(const std::vector<std::string>& functions, std::string_view recording,
                     const Transcript& transcript, Exceptions& exceptions) {
  std::set<std::string> succeeded;
  for (const auto& [test, calls] : transcript) {
    for (const Call& call : calls) {
      if (call.status == kSuccess) succeeded.insert(call.function);
    }
  }
  for (const auto& [test, recorded] : ParseRecording(recording)) {
    for (const auto& [function, statuses] : recorded) {
      if (transcript.contains(test) && HasSuccess(statuses)) succeeded.insert(function);
    }
  }
  Report report;
  size_t covered = 0;
  for (const std::string& function : functions) {
    if (succeeded.contains(function)) {
      ++covered;
    } else if (!exceptions.Excuses("uncalled", "", function)) {
      report.problems.push_back(function + " has no case in which it succeeds");
    }
  }
  if (functions.empty()) report.problems.emplace_back("there are no functions to look for");
  exceptions.Complain("uncalled", report.problems);
  report.notes.push_back(
      StrCat(covered, " of ", functions.size(), " functions have a case that succeeds"));
  return report;
}

}  // namespace gpuwire::transcripts
