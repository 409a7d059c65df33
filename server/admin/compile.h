// `gpuwire compile`: nvcc's command line for PTX and cubins, served by the server's NVRTC.

#ifndef GPUWIRE_SERVER_ADMIN_COMPILE_H_
#define GPUWIRE_SERVER_ADMIN_COMPILE_H_

#include <span>
#include <string>

#include "absl/status/status.h"

namespace gpuwire::admin {

// Works in the calling thread's session. The compiler's messages go to the standard error.
absl::Status Compile(std::span<const std::string> words);

}  // namespace gpuwire::admin

#endif  // GPUWIRE_SERVER_ADMIN_COMPILE_H_
