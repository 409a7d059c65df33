// Loading and linking, by way of the jobs of driver_jit.proto.

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "client-cpp/kernel_calls.h"
#include "client-cpp/kernel_parameters.h"
#include "client_helpers.h"
#include "proto/wire/image.h"
#include "proto/wire/protocol.h"

namespace gpuwire::client {
namespace {

using wire::FromSlot;
using wire::ToSlot;

Outcome Invalid(const char* detail) { return {CUDA_ERROR_INVALID_VALUE, detail}; }

// The first failure counts.
Outcome Either(Outcome first, Outcome second) {
  return first.ok() ? std::move(second) : std::move(first);
}

class Job {
 public:
  Outcome Open(const Caller& caller, std::string_view image, JitOptions given) {
    if (given.count != 0 && (given.options == nullptr || given.values == nullptr)) {
      return Invalid("options or optionValues is null");
    }
    places_ = given.values;
    options_.assign(given.options, given.options + given.count);
    for (unsigned i = 0; i < given.count; ++i)
      values_.push_back(Note(options_[i], given.values[i]));
    std::string_view part = image.substr(0, wire::kMiB);
    Outcome outcome = caller.Call(helper::kCreateJitJob, &id_, image.size(), part.size(),
                                  part.data(), given.count, options_.data(), values_.data());
    for (size_t at = part.size(); outcome.ok() && at < image.size(); at += part.size()) {
      part = image.substr(at, wire::kMiB);
      outcome = caller.Call(helper::kExtendJitJob, id_, part.size(), part.data());
    }
    return outcome;
  }

  // Stores what the driver has written. The program's array may be gone if there is no such thing.
  Outcome Report(const Caller& caller) {
    if (!has_results_) return {};
    const size_t size = std::max(logs_[0].size, logs_[1].size);
    std::vector<uint64_t> values(values_.size());
    std::vector<char> texts[] = {std::vector<char>(size + 1), std::vector<char>(size + 1)};
    Outcome outcome = caller.Call(helper::kGetJitReport, id_, values.size(), size, values.data(),
                                  texts[0].data(), texts[1].data());
    for (size_t i = 0; outcome.ok() && i < values.size(); ++i) {
      if (IsResult(options_[i]) && values[i] != values_[i]) places_[i] = FromSlot<void*>(values[i]);
      values_[i] = values[i];
    }
    for (size_t i = 0; outcome.ok() && i < 2; ++i) {
      if (logs_[i].buffer != nullptr) {
        std::snprintf(logs_[i].buffer, logs_[i].size, "%s", texts[i].data());
      }
    }
    return outcome;
  }

  Outcome Close(const Caller& caller) const {
    return id_ == 0 ? Outcome() : caller.Call(helper::kDestroyJitJob, id_);
  }

  uint64_t id() const { return id_; }

 private:
  struct Log {
    char* buffer = nullptr;
    size_t size = 0;
  };

  static bool IsResult(int option) {
    return option == CU_JIT_THREADS_PER_BLOCK || option == CU_JIT_WALL_TIME ||
           option == CU_JIT_INFO_LOG_BUFFER_SIZE_BYTES ||
           option == CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES;
  }

  // Gives the value that travels.
  uint64_t Note(int option, void* value) {
    has_results_ |= IsResult(option);
    Log& log = logs_[option >= CU_JIT_ERROR_LOG_BUFFER ? 1 : 0];
    switch (option) {
      case CU_JIT_INFO_LOG_BUFFER:
      case CU_JIT_ERROR_LOG_BUFFER:
        log.buffer = static_cast<char*>(value);
        return value == nullptr ? 0 : 1;
      case CU_JIT_INFO_LOG_BUFFER_SIZE_BYTES:
      case CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES:
        return log.size = std::min<uint64_t>(static_cast<uint32_t>(ToSlot(value)), wire::kMiB);
      default:
        return static_cast<uint32_t>(ToSlot(value));
    }
  }

  uint64_t id_ = 0;
  std::vector<int> options_;
  std::vector<uint64_t> values_;  // As the worker last had them.
  void** places_ = nullptr;
  bool has_results_ = false;
  Log logs_[2];  // Information, and errors.
};

// Runs `use` with a job's id.
Outcome WithJob(const Caller& caller, std::string_view image, JitOptions options,
                absl::FunctionRef<Outcome(uint64_t)> use) {
  Job job;
  Outcome outcome = job.Open(caller, image, options);
  if (outcome.ok()) {
    outcome = use(job.id());
    outcome = Either(outcome, job.Report(caller));
  }
  return Either(outcome, job.Close(caller));
}

// Like CUDA's, it is for one thread at a time.
struct Linker {
  Job job;
  std::string cubin;
};

// Ids are unique in the process.
class Linkers {
 public:
  void Add(CUlinkState state, std::shared_ptr<Linker> linker) {
    const std::scoped_lock lock(mutex_);
    linkers_[state] = std::move(linker);
  }

  // For an unknown one, the worker has the status.
  std::shared_ptr<Linker> Find(CUlinkState state, bool remove = false) {
    const std::scoped_lock lock(mutex_);
    const auto found = linkers_.find(state);
    if (found == linkers_.end()) return std::make_shared<Linker>();
    return remove ? linkers_.extract(found).mapped() : found->second;
  }

 private:
  std::mutex mutex_;
  std::map<CUlinkState, std::shared_ptr<Linker>> linkers_;
};

Linkers& AllLinkers() {
  static auto& linkers = *new Linkers;
  return linkers;
}

Outcome ReadFile(const char* path, std::string& bytes) {
  if (path == nullptr) return Invalid("the path is null");
  const std::unique_ptr<FILE, int (*)(FILE*)> file(std::fopen(path, "rbe"), std::fclose);
  char part[1 << 16];
  while (file != nullptr && std::feof(file.get()) == 0 && std::ferror(file.get()) == 0) {
    bytes.append(part, std::fread(part, 1, sizeof part, file.get()));
  }
  if (file != nullptr && std::ferror(file.get()) == 0) return {};
  return {CUDA_ERROR_FILE_NOT_FOUND, absl::StrCat(path, ": ", std::strerror(errno))};
}

Outcome Load(const Caller& caller, CUmodule* module, std::string_view image, JitOptions options) {
  if (module == nullptr) return Invalid("module is null");
  return WithJob(caller, image, options,
                 [&](uint64_t job) { return caller.Call(helper::kModuleLoad, module, job); });
}

Outcome Add(const Caller& caller, CUlinkState state, CUjitInputType type, std::string_view image,
            const char* label, JitOptions options) {
  const Outcome outcome = WithJob(caller, image, options, [&](uint64_t job) {
    return caller.Call(helper::kLinkAdd, state, type, job, label);
  });
  return Either(outcome, AllLinkers().Find(state)->job.Report(caller));
}

}  // namespace

CUresult LoadModule(const char* name, CUmodule* module, const void* image, JitOptions options) {
  return InKernelCall(name, [&](const Caller& caller) {
    if (image == nullptr || IsDeviceAddress(ToSlot(image))) {
      return Invalid("image is null, or a device pointer");
    }
    const char* bytes = static_cast<const char*>(image);
    // The worker refuses an empty image as it does any other that has no format.
    const uint64_t size = wire::Image(bytes, wire::Image::kAnyRoom).Measure().value_or(0);
    return Load(caller, module, {bytes, size}, options);
  });
}

CUresult LoadModuleFile(const char* name, CUmodule* module, const char* path) {
  return InKernelCall(name, [&](const Caller& caller) {
    std::string image;
    const Outcome outcome = ReadFile(path, image);
    return outcome.ok() ? Load(caller, module, image, {}) : outcome;
  });
}

CUresult CreateLinker(const char* name, JitOptions options, CUlinkState* state) {
  return InKernelCall(name, [&](const Caller& caller) {
    const auto linker = std::make_shared<Linker>();
    Outcome outcome = linker->job.Open(caller, {}, options);
    if (outcome.ok()) outcome = caller.Call(helper::kLinkCreate, state, linker->job.id());
    if (!outcome.ok()) return Either(outcome, linker->job.Close(caller));
    AllLinkers().Add(*state, linker);
    return outcome;
  });
}

CUresult AddToLinker(const char* name, CUlinkState state, CUjitInputType type, const void* data,
                     size_t size, const char* label, JitOptions options) {
  return InKernelCall(name, [&](const Caller& caller) {
    if (data == nullptr || IsDeviceAddress(ToSlot(data))) {
      return Invalid("data is null, or a device pointer");
    }
    return Add(caller, state, type, {static_cast<const char*>(data), size}, label, options);
  });
}

CUresult AddFileToLinker(const char* name, CUlinkState state, CUjitInputType type, const char* path,
                         JitOptions options) {
  return InKernelCall(name, [&](const Caller& caller) {
    std::string image;
    const Outcome outcome = ReadFile(path, image);
    if (type == CU_JIT_INPUT_PTX) image += '\0';
    return outcome.ok() ? Add(caller, state, type, image, path, options) : outcome;
  });
}

CUresult CompleteLinker(const char* name, CUlinkState state, void** cubin, size_t* size) {
  return InKernelCall(name, [&](const Caller& caller) {
    const std::shared_ptr<Linker> linker = AllLinkers().Find(state);
    std::string bytes;
    uint64_t total = 0;
    Outcome outcome;
    Extras part;
    do {
      outcome = caller.Call(part, helper::kLinkComplete, state, bytes.size(), &total);
      bytes += part.returned.text;
    } while (outcome.ok() && bytes.size() < total && !part.returned.text.empty());
    if (outcome.ok()) {
      if (bytes != linker->cubin) linker->cubin = std::move(bytes);
      if (cubin != nullptr) *cubin = linker->cubin.data();
      if (size != nullptr) *size = linker->cubin.size();
    }
    return Either(outcome, linker->job.Report(caller));
  });
}

CUresult DestroyLinker(const char* name, CUlinkState state) {
  return InKernelCall(name, [&](const Caller& caller) {
    Outcome outcome = caller.Call(helper::kLinkDestroy, state);
    return Either(outcome, AllLinkers().Find(state, /*remove=*/true)->job.Close(caller));
  });
}

}  // namespace gpuwire::client
