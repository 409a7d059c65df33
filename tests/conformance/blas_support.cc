#include "tests/conformance/blas_support.h"

#include <algorithm>

namespace gpuwire::conformance {

std::vector<BlasForm> AllBlasForms() {
  std::vector<BlasForm> forms;
  for (const char type : {'S', 'D', 'C', 'Z'}) {
    for (const bool wide : {false, true}) forms.push_back({type, wide});
  }
  return forms;
}

void PrintTo(const BlasForm& form, std::ostream* out) {
  *out << form.type << (form.wide ? "_64" : "");
}

Complex RoutineTest::RandomScalar() {
  const Values parts = Random(2);
  return {parts[0], GetParam().complex() ? parts[1] : 0};
}

Operand RoutineTest::Make(const Elements& elements) {
  device_arrays_.push_back(std::make_unique<DeviceArray>(GetParam().doubles(), Flatten(elements)));
  return {device_arrays_.back().get(), elements};
}

Elements RoutineTest::RandomElements(int64_t count) {
  Elements elements(std::max<int64_t>(count, 1));
  std::ranges::generate(elements, RandomScalar);
  return elements;
}

Address RoutineTest::Scalars(const Values& values) {
  if (scalars_on_device_) {
    return device_arrays_.emplace_back(std::make_unique<DeviceArray>(GetParam().doubles(), values))
        ->data();
  }
  host_arrays_.push_back(std::make_unique<HostArray>(GetParam().doubles(), values));
  return host_arrays_.back()->data();
}

void RoutineTest::SetPointerMode(cublasPointerMode_t mode) {
  EXPECT_OK(cublasSetPointerMode(handle(), mode));
  scalars_on_device_ = mode == CUBLAS_POINTER_MODE_DEVICE;
}

testing::AssertionResult RoutineTest::Holds(const Operand& operand, const Elements& expected) {
  return Near(operand.array->Read(), Flatten(expected), GetParam().doubles() ? 1e-12 : 2e-5);
}

Values RoutineTest::Flatten(const Elements& elements) {
  Values values;
  for (const Complex element : elements) {
    values.push_back(element.real());
    if (GetParam().complex()) values.push_back(element.imag());
  }
  return values;
}

}  // namespace gpuwire::conformance
