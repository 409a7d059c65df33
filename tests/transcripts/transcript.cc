#include "tests/transcripts/transcript.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_split.h"

namespace gpuwire::transcripts {
namespace {

constexpr std::string_view kNotReady = "600";

void Add(std::vector<Call>& calls, Call call) {
  if (!calls.empty() && calls.back().function == call.function &&
      calls.back().status == kNotReady) {
    calls.pop_back();
  }
  if (call.function == "cublasGetError") {
    // Each routine overwrites the status of the one before.
    const auto last = std::find_if(calls.rbegin(), calls.rend(), [&](const Call& earlier) {
      return earlier.status == kUnasked || earlier.function == call.function;
    });
    if (last != calls.rend() && last->status == kUnasked) last->status = call.status;
  }
  calls.push_back(std::move(call));
}

std::vector<Call> Join(std::map<std::string_view, std::vector<Call>> threads,
                       std::string_view first) {
  std::vector<Call> calls = std::move(threads.extract(first).mapped());
  std::vector<std::vector<Call>> others;
  others.reserve(threads.size());
  for (auto& [thread, own] : threads) others.push_back(std::move(own));
  std::sort(others.begin(), others.end());
  for (const std::vector<Call>& own : others) calls.insert(calls.end(), own.begin(), own.end());
  return calls;
}

}  // namespace

Transcript ParseTranscript(std::string_view text) {
  Transcript transcript;
  std::string_view runner;  // A child process may run tests too, as a part of its parent's.
  std::string test;
  std::map<std::string_view, std::vector<Call>> threads;
  const auto end_test = [&] {
    if (!test.empty()) transcript[test] = Join(std::move(threads), runner);
    threads = {{runner, {}}};
  };
  for (const std::string_view line : absl::StrSplit(text, '\n')) {
    const std::vector<std::string_view> words = absl::StrSplit(line, ' ');
    if (words.size() < 3) continue;
    if (words[1] != "=") {
      Add(threads[words[0]],
          {std::string(words[1]), std::string(words[2]), {words.begin() + 3, words.end()}});
    } else if (runner.empty() || runner == words[0]) {
      runner = words[0];
      end_test();
      test = words[2];
    }
  }
  end_test();
  return transcript;
}

}  // namespace gpuwire::transcripts
