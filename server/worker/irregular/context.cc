// Creating contexts, and counting the references to them.

#include <atomic>
#include <memory>

#include "absl/flags/flag.h"
#include "absl/strings/str_cat.h"
#include "server/worker/contexts.h"
#include "server/worker/quota.h"

ABSL_FLAG(uint64_t, context_memory, 0, "The bytes that a created context counts as.");

namespace gpuwire::worker {
namespace {

using wire::Failure;

constexpr Resource kMemory = Resource::kDeviceMemory;

// The attachment of a created context. Most programs that create one use no primary context, so
// one of them is left out of the session's own limit, as the primary one is.
class Created {
 public:
  Created()
      : is_extra_(has_one_.exchange(true)),
        paid_((is_extra_ ? quota::Charge : quota::SetAside)(kMemory,
                                                            absl::GetFlag(FLAGS_context_memory))) {}
  Created(const Created&) = delete;
  Created& operator=(const Created&) = delete;
  ~Created() {
    if (paid_)
      (is_extra_ ? quota::Refund : quota::GiveBack)(kMemory, absl::GetFlag(FLAGS_context_memory));
    if (!is_extra_) has_one_ = false;
  }

  bool paid() const { return paid_; }

  std::atomic<int64_t> references = 1;

 private:
  static inline std::atomic<bool> has_one_ = false;
  const bool is_extra_;
  const bool paid_;
};

std::atomic<int64_t>& ReferencesOf(const Object& context) {
  return static_cast<Created*>(context.attachment.get())->references;
}

Outcome InvalidContext(const char* detail) { return {CUDA_ERROR_INVALID_CONTEXT, detail}; }

Outcome NoContext() { return InvalidContext("the thread has no current context"); }

int DeviceOf(const Invocation& invocation) { return static_cast<int>(invocation.number("dev")); }

Outcome CheckDevice(const Invocation& invocation) {
  CUdevice unused = 0;
  return invocation.FromBackend(
      GPUWIRE_FIND(invocation.session().backend, cuDeviceGet)(&unused, DeviceOf(invocation)));
}

Outcome ResetPrimary(Invocation& invocation) {
  return IsPrimaryActive(DeviceOf(invocation)) ? EndContext(invocation, {DeviceOf(invocation)})
                                               : Outcome();
}

}  // namespace

Outcome HandleCtxCreate(Invocation& invocation) {
  SessionState& session = invocation.session();
  const auto created = std::make_shared<Created>();
  if (!created->paid()) {
    return invocation.Refuse(
        Failure::kOutOfMemory,
        absl::StrCat("a context counts as ", absl::GetFlag(FLAGS_context_memory),
                     " bytes, more than ", quota::WhatIsLeft(kMemory)));
  }
  CUcontext native = nullptr;
  const CUresult status = GPUWIRE_FIND(session.backend, cuCtxCreate)(
      &native, nullptr, invocation.number("flags"), DeviceOf(invocation));
  if (status != CUDA_SUCCESS) return invocation.FromBackend(status);
  GPUWIRE_FIND(session.backend, cuCtxPopCurrent)(&native);
  const auto context = std::make_shared<Object>(wire::kContextKind, invocation.number("pctx"),
                                                native, DeviceOf(invocation));
  context->context = context->id;
  context->attachment = created;
  if (session.objects.Insert(context)) return {};
  GPUWIRE_FIND(session.backend, cuCtxDestroy)(native);
  return invocation.Refuse(Failure::kInvalidValue, "another thread has just taken the id");
}

Outcome HandleCtxDestroy(Invocation& invocation) {
  const std::shared_ptr<Object>& context = invocation.object(0);
  const bool detaches = invocation.number("detaches") != 0;
  if (detaches && (context == nullptr || context->id != invocation.envelope().context)) {
    return InvalidContext("ctx is not current");
  }
  if (context == nullptr) return invocation.Refuse(Failure::kInvalidValue, "ctx is null");
  if (context->context == wire::kPrimaryContext) {
    return detaches ? Outcome()
                    : InvalidContext("a primary context ends with cuDevicePrimaryCtxRelease");
  }
  if (detaches && --ReferencesOf(*context) > 0) return {};
  invocation.Answer("ended", 1);
  return EndContext(invocation, {context->device, context->id});
}

Outcome HandleCtxAttach(Invocation& invocation) {
  if (invocation.number("flags") != 0)
    return invocation.Refuse(Failure::kInvalidValue, "flags is not zero");
  if (current_place.context == wire::kNoContext) return NoContext();
  // A primary context counts only cuDevicePrimaryCtxRetain.
  const std::shared_ptr<Object> context = invocation.session().objects.Find(current_place.context);
  if (context != nullptr) ++ReferencesOf(*context);
  return {};
}

Outcome HandleCtxCheck(Invocation& invocation) {
  if (invocation.object(0) == nullptr)
    return invocation.Refuse(Failure::kInvalidValue, "ctx is null");
  invocation.Answer("device", invocation.object(0)->device);
  return {};
}

Outcome HandlePrimaryCtxRetain(Invocation& invocation) {
  if (Outcome outcome = CheckDevice(invocation); !outcome.ok()) return outcome;
  const int device = DeviceOf(invocation);
  if (const int status = SelectContext(invocation.session(), {device}))
    return invocation.FromBackend(status);
  RetainPrimary(device);
  invocation.Answer("pctx", wire::kFirstPrimaryContext + device);
  return {};
}

Outcome HandlePrimaryCtxRelease(Invocation& invocation) {
  if (Outcome outcome = CheckDevice(invocation); !outcome.ok()) return outcome;
  const int left = ReleasePrimary(DeviceOf(invocation));
  if (left < 0) return InvalidContext("the primary context has not been retained");
  return left == 0 ? ResetPrimary(invocation) : Outcome();
}

Outcome HandlePrimaryCtxReset(Invocation& invocation) {
  const Outcome outcome = CheckDevice(invocation);
  return outcome.ok() ? ResetPrimary(invocation) : outcome;
}

Outcome HandlePrimaryCtxGetState(Invocation& invocation) {
  unsigned flags = 0;
  int active = 0;
  const CUresult status = GPUWIRE_FIND(invocation.session().backend, cuDevicePrimaryCtxGetState)(
      DeviceOf(invocation), &flags, &active);
  invocation.Answer("flags", flags);
  invocation.Answer("active", IsPrimaryActive(DeviceOf(invocation)) ? 1 : 0);
  return invocation.FromBackend(status);
}

Outcome HandleDriverStreamGetCtx(Invocation& invocation) {
  const Object* stream = invocation.object(0).get();
  const Place place = stream == nullptr ? current_place : Place{stream->device, stream->context};
  if (place.context == wire::kNoContext) return NoContext();
  invocation.Answer("pctx", place.context == wire::kPrimaryContext
                                ? wire::kFirstPrimaryContext + place.device
                                : place.context);
  return {};
}

}  // namespace gpuwire::worker
