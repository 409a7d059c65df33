// Appends a line to the file that GPUWIRE_TRANSCRIPT names, if it is set, for each call of a C
// function by this process or a child. transcript.h has the format. Thread-safe.

#ifndef GPUWIRE_TESTS_TRANSCRIPTS_RECORDER_H_
#define GPUWIRE_TESTS_TRANSCRIPTS_RECORDER_H_

#include <cstddef>
#include <span>
#include <string_view>

#include "tests/support/c_type.h"

namespace gpuwire::transcripts {

struct FinishedCall {
  // Position 0 is the result, and the parameters follow.
  template <typename T>
  T At(size_t position) const {
    return *static_cast<const T*>(values[position]);
  }

  std::string_view function;
  std::span<const test::CType> types;
  const void* const* values;
  bool returns_status;
};

void RecordCall(const FinishedCall& call);

// Results that a test has, however they reached it.
void RecordValues(std::span<const double> values);

// Calls from here on belong to this test, or with an empty name to none.
void RecordTest(std::string_view name);

// The running test goes no further, as the backend lacks what it needs.
void RecordSkip();

// Pauses nest, and hold for every thread.
void PauseRecording();
void ResumeRecording();

}  // namespace gpuwire::transcripts

#endif  // GPUWIRE_TESTS_TRANSCRIPTS_RECORDER_H_
