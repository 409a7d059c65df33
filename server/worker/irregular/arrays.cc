// Allocating arrays within the session's limit, and copies between regions.

#include <algorithm>
#include <memory>

#include "absl/strings/str_cat.h"
#include "server/backend/driver_formats.h"
#include "server/worker/quota.h"
#include "server/worker/region.h"

namespace gpuwire::worker {
namespace {

// The new array's charge ends when its memory does.
Outcome AllocateArray(Invocation& invocation, const ArrayLayout& layout, uint64_t levels) {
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

// The struct in the request's second field. RunFunction refuses a malformed one.
template <typename Description>
Description DescriptionIn(const Invocation& invocation) {
  Description description = {};
  wire::DecodeStruct(*invocation.operation().fields[1].c_struct, invocation.value(1).bytes,
                     &description);
  return description;
}

ArrayLayout RuntimeLayout(const Invocation& invocation) {
  return {DescriptionIn<cudaChannelFormatDesc>(invocation),
          {invocation.number("width"), invocation.number("height"), invocation.number("depth")},
          static_cast<unsigned>(invocation.number("flags"))};
}

// No video format has more than eight bytes to an element.
ArrayLayout DriverLayout(const CUDA_ARRAY3D_DESCRIPTOR& d) {
  return {
      ChannelFormatOf(d.Format, d.NumChannels).value_or(cudaChannelFormatDesc{32, 32, 0, 0, {}}),
      {d.Width, d.Height, d.Depth},
      d.Flags};
}

}  // namespace

Outcome HandleMallocArray(Invocation& invocation) {
  return AllocateArray(invocation, RuntimeLayout(invocation), 1);
}

Outcome HandleMallocMipmappedArray(Invocation& invocation) {
  return AllocateArray(invocation, RuntimeLayout(invocation), invocation.number("num_levels"));
}

Outcome HandleArrayCreate(Invocation& invocation) {
  const auto d = DescriptionIn<CUDA_ARRAY_DESCRIPTOR>(invocation);
  return AllocateArray(invocation, DriverLayout({d.Width, d.Height, 0, d.Format, d.NumChannels, 0}),
                       1);
}

Outcome HandleArray3DCreate(Invocation& invocation) {
  return AllocateArray(invocation, DriverLayout(DescriptionIn<CUDA_ARRAY3D_DESCRIPTOR>(invocation)),
                       1);
}

Outcome HandleMipmappedArrayCreate(Invocation& invocation) {
  return AllocateArray(invocation, DriverLayout(DescriptionIn<CUDA_ARRAY3D_DESCRIPTOR>(invocation)),
                       invocation.number("num_mipmap_levels"));
}

Outcome HandleGetDevicesOfContexts(Invocation& invocation) {
  for (const int field : {0, 1}) {
    const std::shared_ptr<Object>& context = invocation.object(field);
    invocation.Answer(invocation.operation().response()[field].name,
                      context != nullptr ? context->device : invocation.envelope().device);
  }
  return {};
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
