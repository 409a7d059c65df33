// Boxes of random bytes for the 2D and 3D copies, each with a model of what it must hold.

#ifndef GPUWIRE_TESTS_CONFORMANCE_VOLUME_H_
#define GPUWIRE_TESTS_CONFORMANCE_VOLUME_H_

#include <cstddef>
#include <cstdint>
#include <vector>

#include "tests/conformance/support.h"

namespace gpuwire::conformance {

using Bytes = std::vector<unsigned char>;

inline constexpr cudaChannelFormatDesc kByte = {8, 0, 0, 0, cudaChannelFormatKindUnsigned};
inline constexpr cudaChannelFormatDesc kFloat = {32, 0, 0, 0, cudaChannelFormatKindFloat};
inline constexpr cudaChannelFormatDesc kFloat4 = {32, 32, 32, 32, cudaChannelFormatKindFloat};

// Their period is prime, so that no misplaced chunk goes unseen.
Bytes RandomBytes(size_t count);

// From 0 up to `end`, which is at most a few thousand.
size_t RandomBelow(size_t end);

enum class Place : uint8_t { kHost, kDevice, kArray };

// The kind that names both places.
cudaMemcpyKind KindOf(Place to, Place from);

// Owns an array.
class Array {
 public:
  Array(const cudaChannelFormatDesc& format, cudaExtent extent, unsigned flags = 0);
  Array(const Array&) = delete;
  Array& operator=(const Array&) = delete;
  ~Array();

  operator cudaArray_t() const { return array_; }  // NOLINT(google-explicit-constructor)

 private:
  cudaArray_t array_ = nullptr;
};

// All widths and positions here are in bytes.
class Volume {
 public:
  // An array has elements of `format`. Its height and depth may be zero, as in CUDA.
  Volume(Place place, cudaExtent size, const cudaChannelFormatDesc& format = kByte,
         unsigned flags = 0);
  Volume(const Volume&) = delete;
  Volume& operator=(const Volume&) = delete;
  ~Volume();

  [[nodiscard]] Place place() const { return place_; }
  [[nodiscard]] size_t pitch() const { return size_.width; }
  // Null for an array, and the other way round.
  [[nodiscard]] void* At(cudaPos corner = {}) const;
  [[nodiscard]] cudaPitchedPtr pitched() const;
  [[nodiscard]] cudaArray_t array() const { return array_; }

  // Change the model. A row that is too long goes on in the next.
  void ExpectCopy(cudaPos corner, const Volume& from, cudaPos from_corner, cudaExtent box);
  void ExpectFill(cudaPos corner, int value, cudaExtent box);

  // Waits for the device, and compares every byte with the model.
  [[nodiscard]] testing::AssertionResult IsAsExpected() const;

 private:
  [[nodiscard]] size_t Offset(cudaPos corner, size_t y = 0, size_t z = 0) const;
  void Transfer(unsigned char* host, cudaMemcpyKind kind) const;

  Place place_;
  cudaExtent size_;
  size_t element_;
  Bytes expected_;
  Bytes host_;
  unsigned char* start_ = nullptr;
  cudaArray_t array_ = nullptr;
};

}  // namespace gpuwire::conformance

#endif  // GPUWIRE_TESTS_CONFORMANCE_VOLUME_H_
