#include "tests/conformance/blas_support.h"

#include <algorithm>
#include <cstring>

namespace gpuwire::conformance {

cublasComputeType_t BlasForm::compute() const {
  if (type == 'H') return CUBLAS_COMPUTE_16F;
  if (type == 'I') return CUBLAS_COMPUTE_32I;
  return doubles() ? CUBLAS_COMPUTE_64F : CUBLAS_COMPUTE_32F;
}

std::string BlasForm::name() const {
  return ex() ? std::string{input, type, output} : std::string{type};
}

std::vector<BlasForm> BlasForms(std::string_view names, bool with_wide) {
  std::vector<BlasForm> forms;
  for (size_t start = 0; start < names.size();) {
    const std::string_view name = names.substr(start, names.find(' ', start) - start);
    start += name.size() + 1;
    for (const bool wide : {false, true}) {
      if (wide && !with_wide) break;
      forms.push_back(name.size() == 1 ? BlasForm{name[0], wide}
                                       : BlasForm{name[1], wide, name[0], name[2]});
    }
  }
  return forms;
}

void PrintTo(const BlasForm& form, std::ostream* out) {
  *out << form.name() << (form.wide ? "_64" : "");
}

Elements Operand::Read() const {
  std::string bytes(initial.size() * type->size(), 0);
  EXPECT_OK(cudaMemcpy(bytes.data(), address, bytes.size(), cudaMemcpyDeviceToHost));
  return type->Gather(type->Decode(bytes));
}

Elements RoutineTest::RandomElements(int64_t count, const NumberType& type) {
  Elements elements(std::max<int64_t>(count, 1));
  std::ranges::generate(elements, [&] { return type.RandomNumber(); });
  return elements;
}

Address RoutineTest::Upload(const void* bytes, size_t size) {
  const Address address = device_memory_.emplace_back(size).data();
  EXPECT_OK(cudaMemcpy(address, bytes, size, cudaMemcpyHostToDevice));
  return address;
}

Operand RoutineTest::Make(const Elements& elements, const NumberType& type) {
  const std::string bytes = type.Encode(type.Flatten(elements));
  return {Upload(bytes.data(), bytes.size()), &type, type.Gather(type.Decode(bytes))};
}

Address RoutineTest::Scalars(const Values& values, const NumberType& type) {
  const std::string bytes = type.Encode(values);
  if (scalars_on_device_) return Upload(bytes.data(), bytes.size());
  void* const copy = host_memory_.emplace_back(values.size()).data();
  std::memcpy(copy, bytes.data(), bytes.size());
  return {copy};
}

void RoutineTest::SetPointerMode(cublasPointerMode_t mode) {
  EXPECT_OK(cublasSetPointerMode(handle(), mode));
  scalars_on_device_ = mode == CUBLAS_POINTER_MODE_DEVICE;
}

testing::AssertionResult RoutineTest::Holds(const Operand& operand, const Elements& expected) {
  const NumberType& type = *operand.type;
  // The sums of bytes are exact, but far larger than some results.
  const double slack = GetParam().in().tolerance == 0 ? 100 : 1;
  return Near(type.Flatten(operand.Read()), type.Flatten(expected), type.tolerance * slack);
}

}  // namespace gpuwire::conformance
