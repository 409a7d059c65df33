#include "proto/wire/window.h"

namespace gpuwire::wire {

void Window::Clear() const {
  for (uint64_t slot = 0; slot < kSlots; ++slot) {
    Count(slot, true) = 0;
    Count(slot, false) = 0;
  }
}

bool Window::IsReady(uint64_t piece, bool for_producer) const {
  if (!for_producer) return Count(piece, true) == piece + 1;
  return piece < kSlots || Count(piece, false) == piece + 1 - kSlots;
}

void Window::MarkDone(uint64_t piece, bool by_producer) const {
  Count(piece, by_producer) = piece + 1;
}

std::atomic_ref<uint64_t> Window::Count(uint64_t piece, bool producers) const {
  return std::atomic_ref(
      *reinterpret_cast<uint64_t*>(memory_ + (piece % kSlots * 128) + (producers ? 0 : 64)));
}

}  // namespace gpuwire::wire
