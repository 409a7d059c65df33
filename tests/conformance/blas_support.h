// What the tests of cuBLAS's routines share. Host references work on complex doubles whatever the
// element type, so that one test serves every form of a routine.

#ifndef GPUWIRE_TESTS_CONFORMANCE_BLAS_SUPPORT_H_
#define GPUWIRE_TESTS_CONFORMANCE_BLAS_SUPPORT_H_

#include <cstdint>
#include <memory>
#include <ostream>
#include <vector>

#include "tests/conformance/blas_reference.h"
#include "tests/conformance/support.h"

// Calls the form of `routine` that `form` names.
#define GPUWIRE_CALL_FORM(form, ...)                          \
  ((form).complex() ? GPUWIRE_CALL_COMPLEX(form, __VA_ARGS__) \
                    : GPUWIRE_CALL_REAL(form, __VA_ARGS__))

#define GPUWIRE_CALL_REAL(form, routine, ...) \
  GPUWIRE_CALL_EITHER(form, cublasS##routine, cublasD##routine, __VA_ARGS__)
#define GPUWIRE_CALL_COMPLEX(form, routine, ...) \
  GPUWIRE_CALL_EITHER(form, cublasC##routine, cublasZ##routine, __VA_ARGS__)

#define GPUWIRE_CALL_EITHER(form, for_floats, for_doubles, ...)          \
  ((form).doubles() ? GPUWIRE_CALL_WIDTH(form, for_doubles, __VA_ARGS__) \
                    : GPUWIRE_CALL_WIDTH(form, for_floats, __VA_ARGS__))

#define GPUWIRE_CALL_WIDTH(form, function, ...) \
  ((form).wide ? function##_64(__VA_ARGS__) : function(__VA_ARGS__))

namespace gpuwire::conformance {

struct BlasForm {
  char type;  // S, D, C or Z.
  bool wide;  // The _64 function.

  [[nodiscard]] bool doubles() const { return type == 'D' || type == 'Z'; }
  [[nodiscard]] bool complex() const { return type == 'C' || type == 'Z'; }
  [[nodiscard]] int element_size() const { return (doubles() ? 8 : 4) * (complex() ? 2 : 1); }
};

std::vector<BlasForm> AllBlasForms();
void PrintTo(const BlasForm& form, std::ostream* out);

// The length of two vectors, and their increments.
struct Steps {
  int n;
  int incx;
  int incy;
};

class BlasTest : public DeviceTest {
 protected:
  void Open() override { EXPECT_OK(cublasCreate(&handle_)); }
  void Close() override { EXPECT_OK(cublasDestroy(handle_)); }

  [[nodiscard]] cublasHandle_t handle() const { return handle_; }

 private:
  cublasHandle_t handle_ = nullptr;
};

// An array that lives until the test ends, and what it held at first.
struct Operand {
  const DeviceArray* array;
  Elements initial;

  [[nodiscard]] Address data() const { return array->data(); }
};

// Makes operands of the parameter's element type. A real type drops imaginary parts.
class RoutineTest : public BlasTest, public testing::WithParamInterface<BlasForm> {
 protected:
  static Complex RandomScalar();
  // One at least.
  static Elements RandomElements(int64_t count);

  Operand Make(const Elements& elements);
  Operand MakeRandom(int64_t count) { return Make(RandomElements(count)); }

  // Puts a scalar where the handle's pointer mode expects it.
  Address Scalar(Complex value) { return Scalars(Flatten({value})); }
  // The same for real numbers in a row.
  Address Scalars(const Values& values);

  void SetPointerMode(cublasPointerMode_t mode);
  [[nodiscard]] bool scalars_on_device() const { return scalars_on_device_; }

  static testing::AssertionResult Holds(const Operand& operand, const Elements& expected);

  static Values Flatten(const Elements& elements);

 private:
  bool scalars_on_device_ = false;
  std::vector<std::unique_ptr<HostArray>> host_arrays_;
  std::vector<std::unique_ptr<DeviceArray>> device_arrays_;
};

}  // namespace gpuwire::conformance

#endif  // GPUWIRE_TESTS_CONFORMANCE_BLAS_SUPPORT_H_
