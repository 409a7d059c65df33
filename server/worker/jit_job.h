// An image with its JIT options and logs (driver_jit.proto).

#ifndef GPUWIRE_SERVER_WORKER_JIT_JOB_H_
#define GPUWIRE_SERVER_WORKER_JIT_JOB_H_

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "proto/wire/image.h"
#include "server/worker/invocation.h"

namespace gpuwire::worker {

// The attachment of a job's object. It counts as pinned memory.
struct JitJob {
  // Of the call's field `job`. Null if that is.
  static std::shared_ptr<JitJob> Of(const Invocation& invocation);

  explicit JitJob(uint64_t charged) : charged(charged) {}
  JitJob(const JitJob&) = delete;
  JitJob& operator=(const JitJob&) = delete;
  ~JitJob() { quota::Refund(Resource::kPinnedMemory, charged); }

  wire::Image view() const { return {image.data(), image.size()}; }
  unsigned count() const { return options.size(); }

  const uint64_t charged;
  uint64_t image_size = 0;
  std::string image;  // What has come so far. The string's final zero ends PTX.
  std::vector<CUjit_option> options;
  // The driver writes to these, a linker at each of its calls.
  std::vector<void*> values;
  std::vector<char> info_log;
  std::vector<char> error_log;
};

// Refuses a call that makes a module or a linker, if the job is null or lacks a part of its image.
Outcome RequireWhole(const Invocation& invocation, const JitJob* job);

// Puts the object that the call creates into the table. `destroy` may be null.
Outcome KeepCreated(const Invocation& invocation, void* native, std::shared_ptr<void> attachment,
                    int (*destroy)(void*));

}  // namespace gpuwire::worker

#endif  // GPUWIRE_SERVER_WORKER_JIT_JOB_H_
