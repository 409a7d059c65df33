// The types of cuBLAS's numbers, each named by a letter: S, D, C and Z as in BLAS, H for half, T
// for bfloat16, I for a 32-bit integer, B for a byte and Y for a complex pair of bytes.

#ifndef GPUWIRE_TESTS_CONFORMANCE_BLAS_NUMBERS_H_
#define GPUWIRE_TESTS_CONFORMANCE_BLAS_NUMBERS_H_

#include <string>

#include "tests/conformance/blas_reference.h"
#include "tests/conformance/support.h"

namespace gpuwire::conformance {

struct NumberType {
  static const NumberType& Of(char letter);

  [[nodiscard]] bool complex() const { return letter != real; }
  [[nodiscard]] int size() const { return part_size * (complex() ? 2 : 1); }

  // Real and imaginary parts in a row. A real type drops imaginary parts.
  [[nodiscard]] Values Flatten(const Elements& elements) const;
  [[nodiscard]] Elements Gather(const Values& parts) const;

  // Between parts and their bytes in memory.
  [[nodiscard]] std::string Encode(const Values& parts) const;
  [[nodiscard]] Values Decode(const std::string& bytes) const;

  // One that the type holds exactly. Its parts are at most 1, or 100 if they are integers.
  [[nodiscard]] Complex RandomNumber() const;

  char letter;
  char real;  // The letter of its parts.
  cudaDataType data;
  int part_size;
  double tolerance;  // For a result of this type.
};

}  // namespace gpuwire::conformance

#endif  // GPUWIRE_TESTS_CONFORMANCE_BLAS_NUMBERS_H_
