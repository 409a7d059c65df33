// What transcripts prove.

#ifndef GPUWIRE_TESTS_TRANSCRIPTS_CHECKS_H_
#define GPUWIRE_TESTS_TRANSCRIPTS_CHECKS_H_

#include <string>
#include <string_view>
#include <vector>

#include "tests/transcripts/exceptions.h"
#include "tests/transcripts/transcript.h"

namespace gpuwire::transcripts {

struct Report {
  std::vector<std::string> problems;  // The check has passed if there are none.
  std::vector<std::string> notes;
};

// `ours` has the calls, statuses and output bits of `native`, wherever `native_again` has them too.
Report CheckIdentical(const Transcript& native, const Transcript& native_again,
                      const Transcript& ours, Exceptions& exceptions);

// The text of tests/conformance/gpu_statuses.txt, which explains its format.
std::string MakeRecording(const Transcript& transcript);

// The transcript has the recording's tests and statuses. Only the CPU backend has `exceptions`,
// and only it may skip a test, which must have a recording all the same.
Report CheckStatuses(std::string_view recording, const Transcript& transcript,
                     Exceptions* exceptions);

// Each function has succeeded, in the transcript or on the GPU of the recording.
Report CheckCoverage(const std::vector<std::string>& functions, std::string_view recording,
                     const Transcript& transcript, Exceptions& exceptions);

}  // namespace gpuwire::transcripts

#endif  // GPUWIRE_TESTS_TRANSCRIPTS_CHECKS_H_
