// For kernels that round their inputs, or add in no fixed order.

#ifndef GPUWIRE_TESTS_CONFORMANCE_EXACT_VALUES_H_
#define GPUWIRE_TESTS_CONFORMANCE_EXACT_VALUES_H_

#include <cmath>

#include "tests/conformance/support.h"

namespace gpuwire::conformance {

// Random sixteenths, whose products and short sums no format from TF32 up rounds.
inline Values Sixteenths(size_t count) {
  Values values = Random(count);
  for (double& value : values) value = std::round(value * 16) / 16;
  return values;
}

}  // namespace gpuwire::conformance

#endif  // GPUWIRE_TESTS_CONFORMANCE_EXACT_VALUES_H_
