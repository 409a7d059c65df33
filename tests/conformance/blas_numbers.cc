#include "tests/conformance/blas_numbers.h"

#include <algorithm>
#include <cstring>

namespace gpuwire::conformance {
namespace {

constexpr NumberType kTypes[] = {{'S', 'S', CUDA_R_32F, 4, 2e-5}, {'D', 'D', CUDA_R_64F, 8, 1e-12},
                                 {'C', 'S', CUDA_C_32F, 4, 2e-5}, {'Z', 'D', CUDA_C_64F, 8, 1e-12},
                                 {'H', 'H', CUDA_R_16F, 2, 1e-2}, {'T', 'T', CUDA_R_16BF, 2, 1e-2},
                                 {'I', 'I', CUDA_R_32I, 4, 0},    {'B', 'B', CUDA_R_8I, 1, 0},
                                 {'Y', 'B', CUDA_C_8I, 1, 0}};

// Calls `body` with a zero of a real type.
template <typename Body>
void WithZero(char letter, const Body& body) {
  if (letter == 'S') body(float{});
  if (letter == 'D') body(double{});
  if (letter == 'H') body(__half{});
  if (letter == 'T') body(__nv_bfloat16{});
  if (letter == 'I') body(int32_t{});
  if (letter == 'B') body(int8_t{});
}

}  // namespace

const NumberType& NumberType::Of(char letter) {
  return *std::ranges::find(kTypes, letter, &NumberType::letter);
}

Values NumberType::Flatten(const Elements& elements) const {
  Values parts;
  for (const Complex element : elements) {
    parts.push_back(element.real());
    if (complex()) parts.push_back(element.imag());
  }
  return parts;
}

Elements NumberType::Gather(const Values& parts) const {
  if (!complex()) return {parts.begin(), parts.end()};
  Elements elements;
  for (size_t i = 0; i < parts.size(); i += 2) elements.emplace_back(parts[i], parts[i + 1]);
  return elements;
}

std::string NumberType::Encode(const Values& parts) const {
  std::string bytes;
  WithZero(real, [&]<typename T>(T stored) {
    for (const double part : parts) {
      stored = static_cast<T>(part);
      bytes.append(reinterpret_cast<const char*>(&stored), sizeof stored);
    }
  });
  return bytes;
}

Values NumberType::Decode(const std::string& bytes) const {
  Values parts;
  WithZero(real, [&]<typename T>(T stored) {
    for (size_t i = 0; i < bytes.size(); i += sizeof stored) {
      std::memcpy(static_cast<void*>(&stored), &bytes[i], sizeof stored);
      parts.push_back(sizeof stored == 2 ? static_cast<float>(stored)
                                         : static_cast<double>(stored));
    }
  });
  return parts;
}

Complex NumberType::RandomNumber() const {
  Values parts = Random(2);
  for (double& part : parts) part *= tolerance == 0 ? 100 : 1;
  parts = Decode(Encode(parts));
  return {parts[0], complex() ? parts[1] : 0};
}

}  // namespace gpuwire::conformance
