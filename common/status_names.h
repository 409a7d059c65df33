// The names of CUDA's statuses, for code that runs without NVIDIA's libraries.
// Every result is a string that lives as long as the process. All functions are thread-safe.

#ifndef GPUWIRE_COMMON_STATUS_NAMES_H_
#define GPUWIRE_COMMON_STATUS_NAMES_H_

namespace gpuwire {

// The enumerator's name, as in "cudaErrorInvalidValue". For a number that is no status, what
// NVIDIA's library answers.
const char* RuntimeStatusName(int status);
const char* BlasStatusName(int status);
const char* DnnStatusName(int status);
const char* DriverStatusName(int status);
const char* NvrtcStatusName(int status);

// The name as lower-case words, as in "invalid value".
const char* RuntimeStatusText(int status);
const char* BlasStatusText(int status);
// Null for a number that is no status.
const char* DriverStatusText(int status);

}  // namespace gpuwire

#endif  // GPUWIRE_COMMON_STATUS_NAMES_H_
