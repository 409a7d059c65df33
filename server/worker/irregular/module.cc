// Modules, their kernels and their variables, and the device memory that they take.

#include <algorithm>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "server/worker/allocation.h"
#include "server/worker/contexts.h"
#include "server/worker/jit_job.h"
#include "server/worker/kernel.h"

namespace gpuwire::worker {
namespace {

using absl::StrCat;
using wire::Failure;

constexpr Resource kMemory = Resource::kDeviceMemory;

// The attachment of a module's object.
struct Module {
  Module() = default;
  Module(const Module&) = delete;
  Module& operator=(const Module&) = delete;
  ~Module() { quota::Refund(kMemory, charged); }

  std::mutex mutex;
  uint64_t charged = 0;           // Without the globals, which count as allocations.
  std::vector<uint64_t> globals;  // The addresses of those that the program has asked for.
};

// What each context has set aside for its threads' stacks, which never shrinks.
std::mutex stacks_mutex;
std::map<Place, uint64_t> stacks;

const OnContextEnd kForgetStacks([](SessionState& /*session*/, Place place) {
  const std::scoped_lock lock(stacks_mutex);
  if (const auto node = stacks.extract(place)) quota::Refund(kMemory, node.mapped());
});

Outcome Charge(const Invocation& invocation, uint64_t bytes, const char* what) {
  if (quota::Charge(kMemory, bytes)) return {};
  return invocation.Refuse(Failure::kOutOfMemory,
                           StrCat(what, bytes, " bytes, more than ", quota::WhatIsLeft(kMemory)));
}

// The driver does not tell what a module takes. A cubin does, so PTX and fatbins are linked first.
// Nothing for a fatbin of finished cubins, which cannot be.
std::optional<uint64_t> BytesOnDevice(const Invocation& invocation, JitJob& job) {
  using enum wire::Image::Format;
  if (job.view().format() == kElf) return job.view().LoadedBytes();
  std::optional<uint64_t> bytes;
  CUlinkState state = nullptr;
  if (GPUWIRE_FIND_ONCE(invocation, cuLinkCreate)(0, nullptr, nullptr, &state) != 0) return bytes;
  const bool text = job.view().format() == kText;
  void* cubin = nullptr;
  size_t size = 0;
  if (GPUWIRE_FIND_ONCE(invocation, cuLinkAddData)(
          state, text ? CU_JIT_INPUT_PTX : CU_JIT_INPUT_FATBINARY, job.image.data(),
          job.image.size() + (text ? 1 : 0), nullptr, 0, nullptr, nullptr) == CUDA_SUCCESS &&
      GPUWIRE_FIND_ONCE(invocation, cuLinkComplete)(state, &cubin, &size) == CUDA_SUCCESS) {
    bytes = wire::Image(static_cast<const char*>(cubin), size).LoadedBytes();
  }
  GPUWIRE_FIND_ONCE(invocation, cuLinkDestroy)(state);
  return bytes;
}

uint64_t FreeBytes(const Backend& backend) {
  size_t free = 0;
  size_t total = 0;
  backend.cudaMemGetInfo(&free, &total);
  return free;
}

int AttributeOf(const Invocation& invocation, CUfunction function, CUfunction_attribute attribute) {
  int value = 0;
  GPUWIRE_FIND_ONCE(invocation, cuFuncGetAttribute)(&value, attribute, function);
  return value;
}

// At a kernel's first launch, every thread that can be resident gets a stack of its size.
Outcome ChargeStacks(const Invocation& invocation, CUfunction function) {
  constexpr int kUsualStack = 1024;  // It is a part of the context.
  const int size = AttributeOf(invocation, function, CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES);
  if (size <= kUsualStack) return {};
  const Backend& backend = invocation.session().backend;
  int processors = 0;
  int threads = 0;
  backend.cudaDeviceGetAttribute(&processors, cudaDevAttrMultiProcessorCount, current_place.device);
  backend.cudaDeviceGetAttribute(&threads, cudaDevAttrMaxThreadsPerMultiProcessor,
                                 current_place.device);
  const uint64_t bytes = static_cast<uint64_t>(size - kUsualStack) * processors * threads;
  const std::scoped_lock lock(stacks_mutex);
  uint64_t& charged = stacks[current_place];
  if (bytes <= charged) return {};
  Outcome outcome = Charge(invocation, bytes - charged, "the kernel's local memory takes ");
  if (outcome.ok()) charged = bytes;
  return outcome;
}

std::shared_ptr<Kernel> Describe(const Invocation& invocation, CUfunction function) {
  auto kernel = std::make_shared<Kernel>();
  const auto get_info = GPUWIRE_FIND_ONCE(invocation, cuFuncGetParamInfo);
  for (size_t offset = 0, size = 0;
       get_info(function, kernel->parameters.size(), &offset, &size) == CUDA_SUCCESS;) {
    kernel->parameters.push_back({static_cast<uint32_t>(offset), static_cast<uint32_t>(size)});
    kernel->size = std::max<uint32_t>(kernel->size, offset + size);
  }
  kernel->clustered =
      AttributeOf(invocation, function, CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH) != 0;
  return kernel;
}

}  // namespace

Outcome RequireKernels(const Invocation& invocation) {
  // Of the functions that the worker needs, this one came last.
  if (GPUWIRE_FIND_ONCE(invocation, cuFuncGetParamInfo) != nullptr) return {};
  return invocation.Refuse(Failure::kNotSupported,
                           StrCat("the ", invocation.session().backend.name(),
                                  " backend cannot run kernels; that takes a server with a GPU"));
}

Outcome HandleModuleLoad(Invocation& invocation) {
  const std::shared_ptr<JitJob> job = JitJob::Of(invocation);
  if (Outcome outcome = RequireWhole(invocation, job.get()); !outcome.ok()) return outcome;
  if (!job->view().Measure()) {
    return {CUDA_ERROR_INVALID_IMAGE, "the image is cut short, or neither PTX, cubin nor fatbin"};
  }
  const bool limited = quota::BalanceOf(kMemory).limit != kNoLimit;
  const std::optional<uint64_t> bytes = limited ? BytesOnDevice(invocation, *job) : 0;
  const auto module = std::make_shared<Module>();
  const auto charge = [&](uint64_t amount) {
    Outcome outcome = Charge(invocation, amount, "the module takes ");
    if (outcome.ok()) module->charged += amount;
    return outcome;
  };
  if (Outcome outcome = charge(bytes.value_or(0)); !outcome.ok()) return outcome;
  const Backend& backend = invocation.session().backend;
  const uint64_t free = bytes ? 0 : FreeBytes(backend);
  CUmodule native = nullptr;
  const CUresult status = GPUWIRE_FIND_ONCE(invocation, cuModuleLoadDataEx)(
      &native, job->image.data(), job->count(), job->options.data(), job->values.data());
  if (status != CUDA_SUCCESS) return invocation.FromBackend(status);
  Outcome outcome = bytes ? Outcome() : charge(free - std::min(free, FreeBytes(backend)));
  if (outcome.ok()) outcome = KeepCreated(invocation, native, module, nullptr);
  if (!outcome.ok()) GPUWIRE_FIND_ONCE(invocation, cuModuleUnload)(native);
  return outcome;
}

Outcome HandleModuleUnload(Invocation& invocation) {
  if (invocation.object(0) == nullptr) return RunFunction(invocation);
  SessionState& session = invocation.session();
  const auto module = std::static_pointer_cast<Module>(invocation.object(0)->attachment);
  std::vector<uint64_t> pieces;
  for (const auto& object : session.objects.CreatedOn(invocation.object(0)->device)) {
    if (object->is_piece) pieces.push_back(object->id);
  }
  // Off the books first, since another thread may be given their addresses at once.
  std::vector<std::shared_ptr<DeviceMemory::Block>> globals;
  const std::scoped_lock lock(module->mutex);
  for (const uint64_t address : module->globals) {
    if (auto block = session.memory.Remove(address)) globals.push_back(std::move(block));
  }
  Outcome outcome = RunFunction(invocation);
  for (const std::shared_ptr<DeviceMemory::Block>& block : globals) {
    outcome.ok() ? Forget(session, block) : session.memory.Add(block);
    // A graph may keep the module loaded.
    if (outcome.ok() && quota::Charge(kMemory, block->size)) module->charged += block->size;
    invocation.effects().dropped_allocations.push_back(block->address);
  }
  if (outcome.ok()) module->globals.clear();
  std::erase_if(pieces, [&](uint64_t id) { return session.objects.Find(id) != nullptr; });
  invocation.effects().dropped_handles = std::move(pieces);
  return outcome;
}

Outcome HandleModuleGetFunction(Invocation& invocation) {
  if (Outcome outcome = RunFunction(invocation); !outcome.ok()) return outcome;
  const std::shared_ptr<Object> object =
      invocation.session().objects.Find(invocation.number("hfunc"));
  if (object == nullptr) {
    return invocation.Refuse(Failure::kInvalidHandle, "another thread has just unloaded hmod");
  }
  invocation.Unlock();
  const std::scoped_lock lock(object->mutex);
  if (object->attachment != nullptr) return {};
  auto* const function = static_cast<CUfunction>(object->native);
  Outcome outcome = ChargeStacks(invocation, function);
  if (outcome.ok()) object->attachment = Describe(invocation, function);
  return outcome;
}

Outcome HandleModuleGetGlobal(Invocation& invocation) {
  if (Outcome outcome = RequireKernels(invocation); !outcome.ok()) return outcome;
  CUdeviceptr address = 0;
  size_t size = 0;
  const CUresult status = GPUWIRE_FIND_ONCE(invocation, cuModuleGetGlobal)(
      &address, &size, static_cast<CUmodule>(invocation.native(0)),
      std::string(invocation.value(1).bytes).c_str());
  if (status != CUDA_SUCCESS) return invocation.FromBackend(status);
  const Object& object = *invocation.object(0);
  Module& module = *static_cast<Module*>(object.attachment.get());
  const std::scoped_lock lock(module.mutex);
  if (size != 0 && !invocation.session().memory.Find(address, 0)) {
    const uint64_t counted = std::min<uint64_t>(size, module.charged);
    if (Outcome outcome = Charge(invocation, size - counted, "the variable takes another ");
        !outcome.ok()) {
      return outcome;
    }
    module.charged -= counted;
    quota::SetAsideAnyway(kMemory, quota::RoundingOf(size));
    const auto block =
        std::make_shared<DeviceMemory::Block>(address, size, MemoryKind::kDevice, object.device);
    block->context = object.context;
    invocation.session().memory.Add(block);
    module.globals.push_back(address);
  }
  invocation.Answer("dptr", address);
  invocation.Answer("bytes", size);
  invocation.effects().allocated_bytes = size;
  return {};
}

}  // namespace gpuwire::worker
