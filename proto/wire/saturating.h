// The arithmetic of rules. Their inputs come from clients, so nothing here overflows or traps.

#ifndef GPUWIRE_PROTO_WIRE_SATURATING_H_
#define GPUWIRE_PROTO_WIRE_SATURATING_H_

#include <cstdint>

namespace gpuwire::wire {

// Named as in the Java client, since one generator writes the rules for both.

inline int64_t add(int64_t a, int64_t b) {
  int64_t result = 0;
  if (!__builtin_add_overflow(a, b, &result)) return result;
  return a < 0 ? INT64_MIN : INT64_MAX;
}

inline int64_t subtract(int64_t a, int64_t b) {
  int64_t result = 0;
  if (!__builtin_sub_overflow(a, b, &result)) return result;
  return a < 0 ? INT64_MIN : INT64_MAX;
}

inline int64_t multiply(int64_t a, int64_t b) {
  int64_t result = 0;
  if (!__builtin_mul_overflow(a, b, &result)) return result;
  return (a < 0) != (b < 0) ? INT64_MIN : INT64_MAX;
}

inline int64_t divide(int64_t a, int64_t b) {
  if (b == 0) return 0;
  return b == -1 ? subtract(0, a) : a / b;
}

}  // namespace gpuwire::wire

#endif  // GPUWIRE_PROTO_WIRE_SATURATING_H_
