// NVRTC's programs. The worker keeps their texts and outputs, and a compiler does the rest.

#include <mutex>
#include <string>

#include "proto/wire/protocol.h"
#include "server/worker/invocation.h"
#include "server/worker/program.h"

namespace gpuwire::worker {
namespace {

using wire::Failure;

struct SharedProgram {
  SharedProgram(std::string_view name, std::string headers) : program(name, std::move(headers)) {}

  std::mutex mutex;
  Program program;
};

constexpr int kProgram = 0;  // The field.

std::string_view Bytes(const Invocation& invocation, std::string_view field) {
  return invocation.value(invocation.operation().Find(field)).bytes;
}

void Return(Invocation& invocation, std::string_view bytes) {
  wire::AppendBytes(invocation.response(), invocation.operation().response()[0].number, bytes);
}

Outcome With(Invocation& invocation, absl::FunctionRef<Outcome(Program&)> body) {
  auto* shared = static_cast<SharedProgram*>(invocation.native(kProgram));
  if (shared == nullptr) return invocation.Refuse(Failure::kInvalidHandle, "prog is null");
  const std::scoped_lock lock(shared->mutex);
  return body(shared->program);
}

Outcome WithOutput(Invocation& invocation, absl::FunctionRef<Outcome(std::string_view)> body) {
  const uint64_t index = invocation.number("output") - 1;
  if (index >= kCompilerOutputs) return invocation.Refuse(Failure::kInvalidValue, "no such output");
  return With(invocation, [&](Program& program) { return body(program.output(index)); });
}

Outcome Resume(Invocation& invocation, Program& program) {
  std::string wanted;
  Outcome outcome = program.Resume(wanted);
  if (outcome.ok()) Return(invocation, wanted);
  return outcome;
}

}  // namespace

Outcome HandleNvrtcCreateProgram(Invocation& invocation) {
  static const void* const library = invocation.session().backend.Find("nvrtcVersion");
  static const std::string& headers = *new std::string(FindCudaHeaders(library));
  if (library == nullptr) {
    return invocation.Refuse(Failure::kNotSupported,
                             "the server has no libnvrtc.so.13 on its library path");
  }
  const auto shared = std::make_shared<SharedProgram>(Bytes(invocation, "name"), headers);
  if (Outcome outcome = shared->program.Add(Program::Text::kSource, "", 0, ""); !outcome.ok()) {
    return outcome;
  }
  const auto object =
      std::make_shared<Object>(invocation.operation().fields[kProgram].kind,
                               invocation.number("prog"), shared.get(), /*device=*/-1);
  object->context = wire::kNoContext;
  object->attachment = shared;
  if (invocation.session().objects.Insert(object)) return {};
  return invocation.Refuse(Failure::kInvalidValue, "another thread has just taken the id");
}

Outcome HandleNvrtcAddText(Invocation& invocation) {
  const uint64_t kind = invocation.number("kind");
  if (kind < 1 || kind > static_cast<uint64_t>(Program::Text::kFile)) {
    return invocation.Refuse(Failure::kInvalidValue, "no such kind of text");
  }
  return With(invocation, [&](Program& program) {
    return program.Add(static_cast<Program::Text>(kind), Bytes(invocation, "name"),
                       invocation.number("offset"), Bytes(invocation, "text"));
  });
}

Outcome HandleNvrtcCompileProgram(Invocation& invocation) {
  return With(invocation, [&](Program& program) {
    Outcome outcome = program.Start(Bytes(invocation, "options"), Bytes(invocation, "folder"));
    return outcome.ok() ? Resume(invocation, program) : outcome;
  });
}

Outcome HandleNvrtcResumeCompilation(Invocation& invocation) {
  return With(invocation, [&](Program& program) {
    if (invocation.number("cancel") == 0) return Resume(invocation, program);
    program.Cancel();
    return Outcome();
  });
}

Outcome HandleNvrtcGetOutputSize(Invocation& invocation) {
  return WithOutput(invocation, [&](std::string_view output) {
    invocation.Answer("size", output.size());
    return Outcome();
  });
}

Outcome HandleNvrtcReadOutput(Invocation& invocation) {
  return WithOutput(invocation, [&](std::string_view output) {
    const uint64_t offset = invocation.number("offset");
    const uint64_t count = invocation.number("count");
    if (offset > output.size() || count > std::min(output.size() - offset, wire::kMiB)) {
      return invocation.Refuse(Failure::kInvalidValue,
                               "the part leaves the output, or is larger than 1 MiB");
    }
    Return(invocation, output.substr(offset, count));
    return Outcome();
  });
}

Outcome HandleNvrtcAddNameExpression(Invocation& invocation) {
  return With(invocation, [&](Program& program) {
    return program.AddExpression(Bytes(invocation, "name_expression"));
  });
}

Outcome HandleNvrtcGetLoweredName(Invocation& invocation) {
  return With(invocation, [&](Program& program) {
    std::string name;
    Outcome outcome = program.LoweredName(Bytes(invocation, "name_expression"), name);
    if (name.size() > wire::kMiB) {
      return invocation.Refuse(Failure::kNotSupported, "the lowered name is longer than 1 MiB");
    }
    if (outcome.ok()) Return(invocation, name);
    return outcome;
  });
}

Outcome HandleNvrtcDestroyProgram(Invocation& invocation) {
  invocation.Unlock();
  const std::shared_ptr<Object> object = invocation.TakeObject(kProgram);
  if (object != nullptr && invocation.session().objects.Remove(*object)) return {};
  return invocation.Refuse(Failure::kInvalidHandle, "prog is null, or has just been destroyed");
}

}  // namespace gpuwire::worker
