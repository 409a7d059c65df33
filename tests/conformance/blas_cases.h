// Runs a cuBLAS routine through all its modes, several sizes, and the usual bad arguments. A test
// supplies only the operands and the expected result.

#ifndef GPUWIRE_TESTS_CONFORMANCE_BLAS_CASES_H_
#define GPUWIRE_TESTS_CONFORMANCE_BLAS_CASES_H_

#include <functional>
#include <initializer_list>
#include <string_view>
#include <utility>
#include <vector>

#include "tests/conformance/blas_reference.h"
#include "tests/conformance/blas_support.h"

// A Routine with forms in `types` (REAL, COMPLEX or FORM for all four). Its arguments after the
// handle are members of Call.
#define GPUWIRE_ROUTINE(types, name, ...) \
  GPUWIRE_ROUTINE_BY(#name, #types, GPUWIRE_CALL_##types, name, __VA_ARGS__)

// The same for one function and its twin. `types` lists its forms by name, or is EX for any
// mixture.
#define GPUWIRE_FUNCTION(types, label, function, ...) \
  GPUWIRE_ROUTINE_BY(label, types, GPUWIRE_CALL_WIDTH, function, __VA_ARGS__)

#define GPUWIRE_ROUTINE_BY(label, types, caller, name, ...)                                       \
  Routine {                                                                                       \
    label, types, " handle, " #__VA_ARGS__ ",", [](const Call& call) {                            \
      const auto& [routine, form, handle, side, uplo, trans, transb, diag, m, n, k, kl, ku, incx, \
                   incy, alpha, beta, a, b, c, x, y, lda, ldb, ldc, stride_a, stride_b, stride_c, \
                   count, in, out, exec, compute, algo] = call;                                   \
      return caller(form, name, handle, __VA_ARGS__);                                             \
    }                                                                                             \
  }

namespace gpuwire::conformance {

struct Call;

struct Routine {
  [[nodiscard]] bool Takes(std::string_view argument) const;
  [[nodiscard]] bool Has(BlasForm form) const;
  // Whether its operands are tables of addresses.
  [[nodiscard]] bool tables() const { return Takes("count") && !Takes("stride_a"); }
  // How the matrix `a` is stored, if it is a triangle.
  [[nodiscard]] Layout::Storage storage() const;
  // The operation that mirrors its symmetric or Hermitian matrix.
  [[nodiscard]] cublasOperation_t mirror() const {
    return name[0] == 'h' ? CUBLAS_OP_C : CUBLAS_OP_T;
  }

  std::string_view name;
  std::string_view types;  // As for GPUWIRE_ROUTINE or GPUWIRE_FUNCTION.
  std::string_view arguments;
  cublasStatus_t (*run)(const Call&);
};

// The arguments of any routine.
struct Call {
  [[nodiscard]] cublasStatus_t Run() const { return routine->run(*this); }

  const Routine* routine = nullptr;
  BlasForm form{};
  cublasHandle_t handle = nullptr;
  cublasSideMode_t side{};
  cublasFillMode_t uplo{};
  cublasOperation_t trans{}, transb{};
  cublasDiagType_t diag{};
  int m = 0, n = 0, k = 0, kl = 0, ku = 0, incx = 0, incy = 0;
  Address alpha, beta, a, b, c, x, y;
  int lda = 0, ldb = 0, ldc = 0;
  int64_t stride_a = 0, stride_b = 0, stride_c = 0;  // Of the two inputs, and of the output.
  int count = 0;
  cudaDataType in{}, out{}, exec{};
  cublasComputeType_t compute = CUBLAS_COMPUTE_32F;
  cublasGemmAlgo_t algo = CUBLAS_GEMM_DEFAULT;
};

// A matrix on the device, in an allocation that ends with its last element. Its gaps are random.
struct Stored {
  [[nodiscard]] Dense dense() const { return layout.Load(operand.initial); }

  Layout layout;
  Operand operand;
};

class CaseTest : public RoutineTest {
 protected:
  // `check` gets a call whose modes and sizes are set. It places the operands and calls Expect.
  void ForEachCase(std::initializer_list<Routine> routines,
                   const std::function<void(Call&)>& check);

  // These make an argument, and set its members of the call.
  Complex PlaceScalar(Address& address, bool real = false,
                      const NumberType& type = GetParam().scalar());
  Operand Place(Address& address, int64_t size, const NumberType& type = GetParam().out());
  Stored Place(Address& address, int& leading, const Layout& layout);
  Stored Place(Address& address, int& leading, const Layout& layout, const Dense& matrix);
  // Replaces an operand that has been placed by a table.
  void PlaceTable(Address& address, std::vector<void*> members);

  // Makes the call. It must store `expected` in the output, and change none of its gaps.
  void Expect(const Call& call, const Operand& output, const Elements& expected);
  void Expect(const Call& call, const Stored& output, const Dense& expected);

 private:
  void ExpectRefusals(const Call& good);
  void ExpectOverrunsAreRefused(const Call& good);

  std::vector<std::pair<Address*, int>>
      placed_;  // The current call's operands, and their elements' sizes.
};

}  // namespace gpuwire::conformance

#endif  // GPUWIRE_TESTS_CONFORMANCE_BLAS_CASES_H_
