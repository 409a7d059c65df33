#include "tests/conformance/volume.h"

#include <algorithm>
#include <cstring>

namespace gpuwire::conformance {

Bytes RandomBytes(size_t count) {
  const Values period = Random(251);
  Bytes bytes(count + period.size());
  for (size_t i = 0; i < period.size(); ++i)
    bytes[i] = static_cast<unsigned char>((period[i] + 1) * 127.5);
  for (size_t i = period.size(); i < count; i += period.size())
    std::memcpy(&bytes[i], bytes.data(), period.size());
  bytes.resize(count);
  return bytes;
}

size_t RandomBelow(size_t end) {
  return std::min(static_cast<size_t>((Random(1)[0] + 1) / 2 * static_cast<double>(end)), end - 1);
}

cudaMemcpyKind KindOf(Place to, Place from) {
  if (from == Place::kHost)
    return to == Place::kHost ? cudaMemcpyHostToHost : cudaMemcpyHostToDevice;
  return to == Place::kHost ? cudaMemcpyDeviceToHost : cudaMemcpyDeviceToDevice;
}

Array::Array(const cudaChannelFormatDesc& format, cudaExtent extent, unsigned flags) {
  EXPECT_OK(cudaMalloc3DArray(&array_, &format, extent, flags));
}

Array::~Array() { EXPECT_OK(cudaFreeArray(array_)); }

Volume::Volume(Place place, cudaExtent size, const cudaChannelFormatDesc& format, unsigned flags)
    : place_(place),
      size_{size.width, std::max<size_t>(size.height, 1), std::max<size_t>(size.depth, 1)},
      element_((format.x + format.y + format.z + format.w) / 8),
      expected_(RandomBytes(size_.width * size_.height * size_.depth)) {
  if (place == Place::kHost) {
    host_ = expected_;
    start_ = host_.data();
    return;
  }
  if (place == Place::kDevice) {
    EXPECT_OK(cudaMalloc(reinterpret_cast<void**>(&start_), expected_.size()));
  } else {
    EXPECT_OK(cudaMalloc3DArray(&array_, &format, {size.width / element_, size.height, size.depth},
                                flags));
  }
  Transfer(expected_.data(), cudaMemcpyHostToDevice);
  EXPECT_OK(cudaDeviceSynchronize());
}

Volume::~Volume() {
  if (place_ == Place::kDevice) EXPECT_OK(cudaFree(start_));
  if (place_ == Place::kArray) EXPECT_OK(cudaFreeArray(array_));
}

size_t Volume::Offset(cudaPos corner, size_t y, size_t z) const {
  return ((((corner.z + z) * size_.height) + corner.y + y) * size_.width) + corner.x;
}

void* Volume::At(cudaPos corner) const {
  return start_ == nullptr ? nullptr : start_ + Offset(corner);
}

cudaPitchedPtr Volume::pitched() const {
  return start_ == nullptr ? cudaPitchedPtr{}
                           : cudaPitchedPtr{start_, size_.width, size_.width, size_.height};
}

void Volume::ExpectCopy(cudaPos corner, const Volume& from, cudaPos from_corner, cudaExtent box) {
  for (size_t z = 0; z < box.depth; ++z) {
    for (size_t y = 0; y < box.height; ++y) {
      std::memcpy(&expected_[Offset(corner, y, z)], &from.expected_[from.Offset(from_corner, y, z)],
                  box.width);
    }
  }
}

void Volume::ExpectFill(cudaPos corner, int value, cudaExtent box) {
  for (size_t z = 0; z < box.depth; ++z) {
    for (size_t y = 0; y < box.height; ++y)
      std::memset(&expected_[Offset(corner, y, z)], value, box.width);
  }
}

void Volume::Transfer(unsigned char* host, cudaMemcpyKind kind) const {
  const bool uploads = kind == cudaMemcpyHostToDevice;
  if (place_ == Place::kDevice) {
    EXPECT_OK(cudaMemcpy(uploads ? start_ : host, uploads ? host : start_, expected_.size(), kind));
    return;
  }
  cudaMemcpy3DParms copy = {};
  (uploads ? copy.dstArray : copy.srcArray) = array_;
  (uploads ? copy.srcPtr : copy.dstPtr) = {host, size_.width, size_.width, size_.height};
  copy.extent = {size_.width / element_, size_.height, size_.depth};
  copy.kind = kind;
  EXPECT_OK(cudaMemcpy3D(&copy));
}

testing::AssertionResult Volume::IsAsExpected() const {
  EXPECT_OK(cudaDeviceSynchronize());
  Bytes actual = host_;
  actual.resize(expected_.size());
  if (place_ != Place::kHost) Transfer(actual.data(), cudaMemcpyDeviceToHost);
  if (actual == expected_) return testing::AssertionSuccess();
  const size_t i =
      std::mismatch(actual.begin(), actual.end(), expected_.begin()).first - actual.begin();
  return testing::AssertionFailure() << "byte " << i % size_.width << " of row " << i / size_.width
                                     << " is " << int{actual[i]} << ", not " << int{expected_[i]};
}

}  // namespace gpuwire::conformance
