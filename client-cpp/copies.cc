#include "client-cpp/copies.h"

#include <cstring>

#include "client-cpp/invoke.h"
#include "client-cpp/reserved_pages.h"
#include "client_helpers.h"

namespace gpuwire::client {
namespace {

// Only CopyBetweenRegions takes the last three.
template <typename... Sides>
int Finish(const BoxCopy& c, size_t helper, Sides... sides) {
  return InvokeAs(c.origin.name, helper, sides..., c.box.width, c.box.height, c.box.depth, c.wraps,
                  c.origin.asynchronous, c.origin.stream, c.peer, c.to.device, c.from.device)
      .status;
}

int OnDevice(const BoxCopy& c) {
  const Side& t = c.to;
  const Side& f = c.from;
  return Finish(c, helper::kCopyBetweenRegions, t.address, t.pitch, t.rows, t.array, t.corner.x,
                t.corner.y, t.corner.z, f.address, f.pitch, f.rows, f.array, f.corner.x, f.corner.y,
                f.corner.z);
}

int OnHost(const BoxCopy& c) {
  char* to = c.to.First();
  const char* from = c.from.First();
  if (to == nullptr || from == nullptr)
    return RefuseRuntimeCall(c.origin.name, cudaErrorInvalidValue, "dst or src is null");
  const int status = PrepareHostCopy(c.origin.name, to, c.to.Extent(c.box), from,
                                     c.from.Extent(c.box), c.origin.stream);
  for (size_t z = 0; status == cudaSuccess && z < c.box.depth; ++z) {
    for (size_t y = 0; y < c.box.height; ++y)
      std::memmove(to + c.to.Offset(0, y, z), from + c.from.Offset(0, y, z), c.box.width);
  }
  return status;
}

}  // namespace

int CopyLinear(const Origin& origin, void* to, const void* from, size_t count,
               cudaMemcpyKind kind) {
  const auto [name, asynchronous, stream] = origin;
  if (count == 0) return cudaSuccess;
  if (wire::ToSlot(kind) > cudaMemcpyDefault) {
    return RefuseRuntimeCall(name, cudaErrorInvalidMemcpyDirection, "kind is no cudaMemcpyKind");
  }
  const bool both = kind == cudaMemcpyDeviceToDevice;
  const bool to_device =
      both || kind == cudaMemcpyHostToDevice || IsDeviceAddress(wire::ToSlot(to));
  const bool from_device =
      both || kind == cudaMemcpyDeviceToHost || IsDeviceAddress(wire::ToSlot(from));
  if (to_device && from_device) {
    const size_t function = asynchronous ? helper::kCopyOnDeviceAsync : helper::kCopyOnDevice;
    return InvokeAs(name, function, to, from, count, cudaMemcpyDeviceToDevice, stream).status;
  }
  if (to_device || from_device) {
    const size_t function = to_device ? helper::kCopyToDevice : helper::kCopyFromDevice;
    return InvokeAs(name, function, to, from, count, asynchronous, stream).status;
  }
  if (to == nullptr || from == nullptr) {
    return RefuseRuntimeCall(name, cudaErrorInvalidValue, "dst or src is null");
  }
  const int status = PrepareHostCopy(name, to, count, from, count, stream);
  if (status == cudaSuccess) std::memmove(to, from, count);
  return status;
}

int BoxCopy::Send() {
  if (IsEmpty()) return OnDevice(*this);
  if (!to.Fit(box) || !from.Fit(box)) {
    return RefuseRuntimeCall(origin.name, cudaErrorInvalidValue,
                             "the copy reaches past a side's pitch or ysize");
  }
  const auto on_device = [&](const Side& side, cudaMemcpyKind says) {
    return side.is_array || kind == says || kind == cudaMemcpyDeviceToDevice ||
           IsDeviceAddress(side.address);
  };
  const bool to_device = on_device(to, cudaMemcpyHostToDevice);
  const bool from_device = on_device(from, cudaMemcpyDeviceToHost);
  if (to_device == from_device) return to_device ? OnDevice(*this) : OnHost(*this);
  const Side& t = to;
  const Side& f = from;
  if (to_device) {
    return Finish(*this, helper::kCopyToRegion, t.address, t.pitch, t.rows, t.array, t.corner.x,
                  t.corner.y, t.corner.z, f.First(), f.pitch, f.rows);
  }
  return Finish(*this, helper::kCopyFromRegion, t.First(), t.pitch, t.rows, f.address, f.pitch,
                f.rows, f.array, f.corner.x, f.corner.y, f.corner.z);
}

}  // namespace gpuwire::client
