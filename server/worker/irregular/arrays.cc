// Allocating arrays within the session's limit, and copies between regions.

#include <algorithm>
#include <memory>

#include "absl/strings/str_cat.h"
#include "server/worker/quota.h"
#include "server/worker/region.h"

namespace gpuwire::worker {
namespace {

// The new array's charge ends when its memory does.
Outcome AllocateArray(Invocation& invocation, uint64_t levels) {
  const wire::OperationSpec& operation = invocation.operation();
  ArrayLayout layout = {.extent = {invocation.number("width"), invocation.number("height"),
                                   invocation.number("depth")},
                        .flags = static_cast<unsigned>(invocation.number("flags"))};
  // RunFunction refuses a malformed one.
  const int desc = operation.Find("desc");
  wire::DecodeStruct(*operation.fields[desc].c_struct, invocation.value(desc).bytes,
                     &layout.format);
  const uint64_t size =
      (layout.flags & ArrayLayout::kUnmapped) != 0 ? 0 : layout.BytesOfLevels(levels);
  if (!quota::Charge(Resource::kDeviceMemory, size)) {
    return invocation.Refuse(wire::Failure::kOutOfMemory,
                             absl::StrCat("an array of ", size, " bytes exceeds ",
                                          quota::WhatIsLeft(Resource::kDeviceMemory)));
  }
  invocation.attachment() = std::shared_ptr<void>(
      nullptr, [size](void*) { quota::Refund(Resource::kDeviceMemory, size); });
  return RunFunction(invocation);
}

}  // namespace

Outcome HandleMallocArray(Invocation& invocation) { return AllocateArray(invocation, 1); }

Outcome HandleMallocMipmappedArray(Invocation& invocation) {
  return AllocateArray(invocation, invocation.number("num_levels"));
}

Outcome HandleGetArrayElement(Invocation& invocation) {
  ArrayLayout layout;
  Outcome outcome = ReadLayout(invocation, invocation.operation().Find("array"), layout);
  invocation.Answer("bytes", layout.element().bytes);
  invocation.Answer("side", layout.element().side);
  return outcome;
}

Outcome HandleCopyBetweenRegions(Invocation& invocation) {
  const Backend& backend = invocation.session().backend;
  Mover mover = {backend, cudaMemcpyDefault, invocation.number("asynchronous") != 0,
                 invocation.stream()};
  if (invocation.number("peer") != 0) {
    int count = 0;
    if (const cudaError_t status = backend.cudaGetDeviceCount(&count))
      return invocation.FromBackend(status);
    const uint64_t to = invocation.number("dst_device");
    const uint64_t from = invocation.number("src_device");
    if (std::max(to, from) >= static_cast<uint64_t>(count)) {
      return {cudaErrorInvalidDevice, "dst_device or src_device is no device"};
    }
    mover.peers = {static_cast<int>(to), static_cast<int>(from)};
  }
  const wire::Box box = {invocation.number("width"), invocation.number("height"),
                         invocation.number("depth")};
  if (box.empty()) return {};
  Region to;
  Region from;
  if (Outcome outcome = ReadRegion(invocation, "dst", box, to); !outcome.ok()) return outcome;
  if (Outcome outcome = ReadRegion(invocation, "src", box, from); !outcome.ok()) return outcome;
  return invocation.FromBackend(mover.Move(to, from, box));
}

}  // namespace gpuwire::worker
