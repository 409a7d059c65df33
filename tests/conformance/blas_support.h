// What the tests of cuBLAS's routines share. Host references work on complex doubles whatever the
// element type, so that one test serves every form of a routine.

#ifndef GPUWIRE_TESTS_CONFORMANCE_BLAS_SUPPORT_H_
#define GPUWIRE_TESTS_CONFORMANCE_BLAS_SUPPORT_H_

#include <cstdint>
#include <deque>
#include <ostream>
#include <string>
#include <string_view>
#include <vector>

#include "tests/conformance/blas_numbers.h"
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

// The types are NumberType's letters.
struct BlasForm {
  char type;  // Of the arithmetic, and of alpha and beta.
  bool wide;  // The _64 function.
  // Of the operands, for the functions that mix types or take them as arguments.
  char input = 0;
  char output = 0;

  [[nodiscard]] bool ex() const { return input != 0; }
  [[nodiscard]] bool doubles() const { return type == 'D' || type == 'Z'; }
  [[nodiscard]] bool complex() const { return type == 'C' || type == 'Z'; }
  [[nodiscard]] const NumberType& scalar() const { return NumberType::Of(type); }
  [[nodiscard]] const NumberType& in() const { return NumberType::Of(ex() ? input : type); }
  [[nodiscard]] const NumberType& out() const { return NumberType::Of(ex() ? output : type); }
  [[nodiscard]] cublasComputeType_t compute() const;
  // cuBLAS has kernels for integers only at some sizes that are not multiples of four.
  [[nodiscard]] int Aligned(int64_t size) const {
    return static_cast<int>(type == 'I' ? (size + 3) / 4 * 4 : size);
  }
  // One letter, or three: the input's, the arithmetic's and the output's.
  [[nodiscard]] std::string name() const;
};

// The forms with these names, which spaces separate.
std::vector<BlasForm> BlasForms(std::string_view names, bool with_wide = true);
inline std::vector<BlasForm> AllBlasForms() { return BlasForms("S D C Z"); }
// Those, and the Ex forms of the routines on vectors.
inline std::vector<BlasForm> VectorForms() { return BlasForms("S D C Z SSS DDD CCC ZZZ HSH TST"); }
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
  Address address;
  const NumberType* type;
  Elements initial;

  [[nodiscard]] Address data() const { return address; }
  // Waits for the default stream.
  [[nodiscard]] Elements Read() const;
};

// Makes operands, by default of the parameter's output type. A real type drops imaginary parts.
class RoutineTest : public BlasTest, public testing::WithParamInterface<BlasForm> {
 protected:
  static Complex RandomScalar() { return GetParam().scalar().RandomNumber(); }
  // One at least.
  static Elements RandomElements(int64_t count, const NumberType& type = GetParam().out());

  Operand Make(const Elements& elements, const NumberType& type = GetParam().out());
  Operand MakeRandom(int64_t count, const NumberType& type = GetParam().out()) {
    return Make(RandomElements(count, type), type);
  }
  Address MakeTableOf(const std::vector<void*>& members) {
    return Upload(members.data(), members.size() * sizeof(void*));
  }

  // Puts a scalar where the handle's pointer mode expects it.
  Address Scalar(Complex value, const NumberType& type = GetParam().scalar()) {
    return Scalars(type.Flatten({value}), type);
  }
  // The same for real numbers in a row.
  Address Scalars(const Values& values, const NumberType& type = GetParam().out());

  void SetPointerMode(cublasPointerMode_t mode);
  [[nodiscard]] bool scalars_on_device() const { return scalars_on_device_; }

  static testing::AssertionResult Holds(const Operand& operand, const Elements& expected);

  static Values Flatten(const Elements& elements) { return GetParam().out().Flatten(elements); }

 private:
  Address Upload(const void* bytes, size_t size);

  bool scalars_on_device_ = false;
  std::deque<Values> host_memory_;
  std::deque<DeviceMemory> device_memory_;
};

}  // namespace gpuwire::conformance

#endif  // GPUWIRE_TESTS_CONFORMANCE_BLAS_SUPPORT_H_
