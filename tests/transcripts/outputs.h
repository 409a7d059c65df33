// What a call has left in host memory, found from its C declaration alone.

#ifndef GPUWIRE_TESTS_TRANSCRIPTS_OUTPUTS_H_
#define GPUWIRE_TESTS_TRANSCRIPTS_OUTPUTS_H_

#include <cstddef>
#include <string>

#include "tests/transcripts/recorder.h"

namespace gpuwire::transcripts {

// " POSITION=VALUE" for the result, for the first element behind each writable pointer, and for all
// of a download. Of an address or a handle it says only whether it is null. Pinned and managed
// memory is left out, since the device may still be writing it: to know which that is, this must
// see every call that succeeds. Thread-safe.
std::string DescribeOutputs(const FinishedCall& call);

// "#" and a hash.
std::string Digest(const void* bytes, size_t size);

}  // namespace gpuwire::transcripts

#endif  // GPUWIRE_TESTS_TRANSCRIPTS_OUTPUTS_H_
