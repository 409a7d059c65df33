// JIT jobs and the linker.

#include <algorithm>
#include <cstring>
#include <list>
#include <memory>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "proto/wire/c_function.h"
#include "proto/wire/protocol.h"
#include "server/worker/jit_job.h"
#include "server/worker/kernel.h"
#include "server/worker/own_threads.h"

namespace gpuwire::worker {
namespace {

using absl::StrCat;
using wire::Failure;
using wire::FromSlot;
using wire::ToSlot;

constexpr uint64_t kLongestLog = wire::kMiB;
constexpr uint64_t kLargestImage = 2047 * wire::kMiB;

// The attachment of a linker's object.
struct Linker {
  // The driver may look at them for as long as the linker lives.
  std::vector<std::shared_ptr<JitJob>> jobs;
  std::list<std::string> names;
  std::string_view cubin;  // The driver's. Empty unless the last call has completed it.
};

// A linker keeps state in the thread that uses it, and the pool's threads take turns. So all of a
// session's linking is on one thread, in the caller's context.
int OnLinkerThread(const Backend& backend, absl::FunctionRef<CUresult()> call) {
  static const auto get_current = GPUWIRE_FIND(backend, cuCtxGetCurrent);
  static const auto set_current = GPUWIRE_FIND(backend, cuCtxSetCurrent);
  static auto& threads = *new OwnThreads;
  CUcontext context = nullptr;
  get_current(&context);
  CUresult status = CUDA_ERROR_OUT_OF_MEMORY;
  threads.Run(1, [&] {
    set_current(context);
    status = call();
    set_current(nullptr);
  });
  return status;
}

bool IsLog(int option) {
  return option == CU_JIT_INFO_LOG_BUFFER || option == CU_JIT_ERROR_LOG_BUFFER;
}

bool IsLogSize(int option) { return IsLog(option - 1); }

// These are arrays of the program's addresses, and their lengths.
bool NamesSymbols(int option) {
  return (option >= CU_JIT_GLOBAL_SYMBOL_NAMES && option <= CU_JIT_GLOBAL_SYMBOL_COUNT) ||
         (option >= CU_JIT_REFERENCED_KERNEL_NAMES && option <= CU_JIT_REFERENCED_VARIABLE_COUNT);
}

// No value may be an address when the driver sees it, but those of the job's own logs.
Outcome CheckOption(const Invocation& invocation, int option, uint64_t value) {
  if (option < 0 || option >= CU_JIT_NUM_OPTIONS) {
    return invocation.Refuse(Failure::kInvalidValue, StrCat("there is no JIT option ", option));
  }
  // The compiler would divide by zero.
  const auto threads = static_cast<uint32_t>(value);
  if ((option == CU_JIT_THREADS_PER_BLOCK && threads == 0) ||
      ((option == CU_JIT_THREADS_PER_BLOCK || option == CU_JIT_MAX_THREADS_PER_BLOCK) &&
       threads > UINT16_MAX)) {
    return invocation.Refuse(Failure::kInvalidValue, StrCat("no block has ", threads, " threads"));
  }
  if (!NamesSymbols(option) || value == 0) return {};
  return invocation.Refuse(Failure::kNotSupported,
                           StrCat("JIT option ", option, " names arrays in the program's memory"));
}

std::string_view Text(const std::vector<char>& log, uint64_t most) {
  return {log.data(), strnlen(log.data(), std::min<uint64_t>(log.size(), most))};
}

void AnswerBytes(Invocation& invocation, std::string_view field, std::string_view bytes) {
  const wire::OperationSpec& operation = invocation.operation();
  wire::AppendBytes(invocation.response(), operation.fields[operation.Find(field)].number, bytes);
}

Outcome Append(const Invocation& invocation, JitJob& job) {
  const std::string_view part = invocation.value(invocation.operation().Find("data")).bytes;
  if (part.size() > job.image_size - job.image.size()) {
    return invocation.Refuse(Failure::kInvalidValue, "data is more than the rest of the image");
  }
  job.image += part;
  return {};
}

// The object ends with the last call that uses it.
Outcome Drop(const Invocation& invocation) {
  const std::shared_ptr<Object>& object = invocation.object(0);
  if (object != nullptr && invocation.session().objects.Remove(*object)) return {};
  return invocation.Refuse(Failure::kInvalidHandle, "the handle is null, or just destroyed");
}

Linker* LinkerOf(const Invocation& invocation) {
  const std::shared_ptr<Object>& object = invocation.object(0);
  return object == nullptr ? nullptr : static_cast<Linker*>(object->attachment.get());
}

}  // namespace

std::shared_ptr<JitJob> JitJob::Of(const Invocation& invocation) {
  const std::shared_ptr<Object>& object = invocation.object(invocation.operation().Find("job"));
  return object == nullptr ? nullptr : std::static_pointer_cast<JitJob>(object->attachment);
}

Outcome RequireWhole(const Invocation& invocation, const JitJob* job) {
  if (Outcome outcome = RequireKernels(invocation); !outcome.ok()) return outcome;
  if (job != nullptr && job->image.size() == job->image_size) return {};
  return invocation.Refuse(Failure::kInvalidValue, "job is null, or lacks a part of its image");
}

Outcome KeepCreated(const Invocation& invocation, void* native, std::shared_ptr<void> attachment,
                    int (*destroy)(void*)) {
  const int field = invocation.operation().Find(wire::Role::kCreates);
  const auto object = std::make_shared<Object>(invocation.operation().fields[field].kind,
                                               invocation.value(field).number, native,
                                               invocation.envelope().device);
  object->attachment = std::move(attachment);
  object->destroy = destroy;
  if (invocation.session().objects.Insert(object)) return {};
  return invocation.Refuse(Failure::kInvalidValue, "another thread has just taken the id");
}

Outcome HandleCreateJitJob(Invocation& invocation) {
  const uint64_t count = invocation.number("count");
  const uint64_t image_size = invocation.number("image_size");
  std::vector<int> options(count);
  std::vector<uint64_t> values(count);
  if (!invocation.Unpack("options", options.data(), count) ||
      !invocation.Unpack("values", values.data(), count) || image_size > kLargestImage) {
    return invocation.Refuse(Failure::kInvalidValue,
                             "an array does not have `count` elements, or the image is too large");
  }
  uint64_t log_size = 0;
  for (size_t i = 0; i < count; ++i) {
    if (Outcome outcome = CheckOption(invocation, options[i], values[i]); !outcome.ok()) {
      return outcome;
    }
    if (!IsLogSize(options[i])) continue;
    values[i] = std::min<uint64_t>(static_cast<uint32_t>(values[i]), kLongestLog);
    log_size = std::max(log_size, values[i]);
  }
  if (Outcome outcome = RequireKernels(invocation); !outcome.ok()) return outcome;
  const uint64_t bytes = image_size + (2 * log_size);
  if (!quota::Charge(Resource::kPinnedMemory, bytes)) {
    return invocation.Refuse(Failure::kOutOfMemory,
                             StrCat("the image and the logs take ", bytes, " bytes, more than ",
                                    quota::WhatIsLeft(Resource::kPinnedMemory)));
  }
  const auto job = std::make_shared<JitJob>(bytes);
  job->image_size = image_size;
  job->info_log.resize(log_size + 1);
  job->error_log.resize(log_size + 1);
  for (size_t i = 0; i < count; ++i) {
    std::vector<char>& log = options[i] == CU_JIT_INFO_LOG_BUFFER ? job->info_log : job->error_log;
    job->options.push_back(static_cast<CUjit_option>(options[i]));
    job->values.push_back(IsLog(options[i]) && values[i] != 0 ? log.data()
                                                              : FromSlot<void*>(values[i]));
  }
  Outcome outcome = Append(invocation, *job);
  return outcome.ok() ? KeepCreated(invocation, nullptr, job, nullptr) : outcome;
}

Outcome HandleExtendJitJob(Invocation& invocation) {
  const std::shared_ptr<JitJob> job = JitJob::Of(invocation);
  return job == nullptr ? RequireWhole(invocation, nullptr) : Append(invocation, *job);
}

Outcome HandleGetJitReport(Invocation& invocation) {
  const std::shared_ptr<JitJob> job = JitJob::Of(invocation);
  if (job == nullptr || job->count() != invocation.number("count")) {
    return invocation.Refuse(Failure::kInvalidValue, "job is null, or has another count");
  }
  std::vector<uint64_t> values(job->count());
  for (size_t i = 0; i < values.size(); ++i) {
    values[i] = IsLog(job->options[i]) ? 0 : static_cast<uint32_t>(ToSlot(job->values[i]));
  }
  const wire::FieldSpec& field = invocation.operation().response()[0];
  wire::AppendArray(invocation.response(), field.number, field.type, values.data(), values.size());
  AnswerBytes(invocation, "info_log", Text(job->info_log, invocation.number("log_size")));
  AnswerBytes(invocation, "error_log", Text(job->error_log, invocation.number("log_size")));
  return {};
}

Outcome HandleDestroyJitJob(Invocation& invocation) { return Drop(invocation); }

Outcome HandleLinkCreate(Invocation& invocation) {
  const std::shared_ptr<JitJob> job = JitJob::Of(invocation);
  if (Outcome outcome = RequireWhole(invocation, job.get()); !outcome.ok()) return outcome;
  CUlinkState state = nullptr;
  static const Backend& backend = invocation.session().backend;
  static const auto destroy = GPUWIRE_FIND(backend, cuLinkDestroy);
  const int status = OnLinkerThread(backend, [&] {
    return GPUWIRE_FIND_ONCE(invocation, cuLinkCreate)(job->count(), job->options.data(),
                                                       job->values.data(), &state);
  });
  if (status != CUDA_SUCCESS) return invocation.FromBackend(status);
  return KeepCreated(
      invocation, state, std::make_shared<Linker>(Linker{{job}, {}, {}}), [](void* native) {
        return OnLinkerThread(backend, [&] { return destroy(static_cast<CUlinkState>(native)); });
      });
}

Outcome HandleLinkAdd(Invocation& invocation) {
  Linker* linker = LinkerOf(invocation);
  const std::shared_ptr<JitJob> job = JitJob::Of(invocation);
  if (Outcome outcome = RequireWhole(invocation, job.get()); !outcome.ok()) return outcome;
  if (linker == nullptr) return invocation.Refuse(Failure::kInvalidHandle, "state is null");
  const auto type = static_cast<int>(invocation.number("type"));
  const wire::Image image = job->view();
  if (image.StartsWith("!<thin>")) {
    return invocation.Refuse(Failure::kNotSupported, "a thin archive names files on the server");
  }
  using enum wire::Image::Format;
  const bool binary = image.format() == kElf || image.format() == kFatbin;
  const bool must_be =
      type == CU_JIT_INPUT_CUBIN || type == CU_JIT_INPUT_FATBINARY || type == CU_JIT_INPUT_OBJECT;
  if (binary ? !image.Measure() : must_be && !job->image.empty()) {
    return {CUDA_ERROR_INVALID_IMAGE, "the image is cut short, or not of that type"};
  }
  const wire::Value& name = invocation.value(invocation.operation().Find("name"));
  linker->jobs.push_back(job);
  linker->cubin = {};
  const std::string& label = linker->names.emplace_back(name.bytes);
  return invocation.FromBackend(OnLinkerThread(invocation.session().backend, [&] {
    return GPUWIRE_FIND_ONCE(invocation, cuLinkAddData)(
        static_cast<CUlinkState>(invocation.native(0)), static_cast<CUjitInputType>(type),
        job->image.data(), job->image.size(), name.present() ? label.c_str() : nullptr,
        job->count(), job->options.data(), job->values.data());
  }));
}

Outcome HandleLinkComplete(Invocation& invocation) {
  Linker* linker = LinkerOf(invocation);
  if (linker == nullptr) return invocation.Refuse(Failure::kInvalidHandle, "state is null");
  const uint64_t offset = invocation.number("offset");
  if (offset == 0) {
    void* cubin = nullptr;
    size_t size = 0;
    linker->cubin = {};
    const int status = OnLinkerThread(invocation.session().backend, [&] {
      return GPUWIRE_FIND_ONCE(invocation, cuLinkComplete)(
          static_cast<CUlinkState>(invocation.native(0)), &cubin, &size);
    });
    if (status != CUDA_SUCCESS) return invocation.FromBackend(status);
    linker->cubin = {static_cast<const char*>(cubin), size};
  } else if (offset >= linker->cubin.size()) {
    return invocation.Refuse(Failure::kInvalidValue, "offset is beyond the cubin");
  }
  invocation.Answer("size", linker->cubin.size());
  AnswerBytes(invocation, "data", linker->cubin.substr(offset, wire::kMiB));
  return {};
}

Outcome HandleLinkDestroy(Invocation& invocation) { return Drop(invocation); }

}  // namespace gpuwire::worker
