// Keeps a worker, which a tenant steers, away from all that its work does not need.

#ifndef GPUWIRE_SERVER_WORKER_CONFINEMENT_H_
#define GPUWIRE_SERVER_WORKER_CONFINEMENT_H_

#include <string>
#include <vector>

#include "absl/status/status.h"

namespace gpuwire::worker {

// Beside these, a worker has the GPUs' devices, /dev/shm, and what /proc and /sys say of the
// machine and of itself. A path that is empty or missing is skipped.
struct Paths {
  std::vector<std::string> readable;
  std::vector<std::string> writable;
  std::string scratch;
  // The other workers' scratch files are open to it, if it learns their names.
  bool shares_scratch = false;
  // It may make files here, and open those whose names it knows.
  std::string shm_dir;
};

// For good, and as far as the kernel can. The process must have one thread.
absl::Status Confine(const Paths& paths);

// Leaves a compiler its socket, memory and threads. It can map no new code, and a system call that
// looks for a file raises SIGSYS instead. Fails if the kernel lacks seccomp.
absl::Status ConfineCompiler();

// The folders that the libraries of this process came from, or may come from. Then a sentence for
// each part of the confinement that the kernel lacks.
std::vector<std::string> Survey();

// The parts. Each Lacks function gives an empty string if the kernel has all of it.
std::string LacksLandlock();
absl::Status RestrictFiles(const Paths& paths);
std::string LacksSeccomp();
absl::Status RestrictSystemCalls();
absl::Status RestrictCompilerCalls();

}  // namespace gpuwire::worker

#endif  // GPUWIRE_SERVER_WORKER_CONFINEMENT_H_
