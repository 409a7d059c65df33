#ifndef GPUWIRE_TESTS_SUPPORT_HEAP_H_
#define GPUWIRE_TESTS_SUPPORT_HEAP_H_

#include <malloc.h>

#include <cstdint>

namespace gpuwire {

// The bytes that this process has from malloc and has not freed.
inline int64_t HeapBytes() {
#if __GLIBC_PREREQ(2, 33)
  const auto info = mallinfo2();
#else
  const auto info = mallinfo();
#endif
  return static_cast<int64_t>(info.uordblks) + static_cast<int64_t>(info.hblkhd);
}

}  // namespace gpuwire

#endif  // GPUWIRE_TESTS_SUPPORT_HEAP_H_
