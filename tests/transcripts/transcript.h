// What one run of the conformance binary has called, and what came back. Its file has these lines:
//
//   THREAD = TEST                                  a test starts, or without a name ends
//   THREAD FUNCTION STATUS [POSITION=VALUE]...     position 0 is the result
//
// A status of "?" is left for cublasGetError. The function "Near" stands for values that the test
// has compared with a reference, and "Skip" for the end of a test that the CPU backend cannot run.

#ifndef GPUWIRE_TESTS_TRANSCRIPTS_TRANSCRIPT_H_
#define GPUWIRE_TESTS_TRANSCRIPTS_TRANSCRIPT_H_

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace gpuwire::transcripts {

inline constexpr std::string_view kSuccess = "0";
inline constexpr std::string_view kUnasked = "?";
inline constexpr std::string_view kValues = "Near";
inline constexpr std::string_view kSkip = "Skip";

struct Call {
  auto operator<=>(const Call&) const = default;

  std::string function;
  std::string status;
  std::vector<std::string> outputs;
};

// By test. Timing leaves no trace: the test's own thread comes first and the others follow, sorted,
// and of a loop that polls only the last call is kept.
using Transcript = std::map<std::string, std::vector<Call>>;

Transcript ParseTranscript(std::string_view text);

}  // namespace gpuwire::transcripts

#endif  // GPUWIRE_TESTS_TRANSCRIPTS_TRANSCRIPT_H_
