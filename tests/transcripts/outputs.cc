#include "tests/transcripts/outputs.h"

#include <driver_types.h>
#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <map>
#include <mutex>
#include <string_view>

namespace gpuwire::transcripts {
namespace {

using test::CType;

// Pinned, registered and managed ranges.
class SharedMemory {
 public:
  void Follow(const FinishedCall& call) {
    const std::string_view name = call.function;
    const std::scoped_lock lock(mutex_);
    if (name == "cudaMallocHost" || name == "cudaHostAlloc" || name == "cudaMallocManaged") {
      sizes_[*call.At<const char**>(1)] = call.At<size_t>(2);
    } else if (name == "cudaHostRegister") {
      sizes_[call.At<const char*>(1)] = call.At<size_t>(2);
    } else if (name == "cudaFree" || name == "cudaFreeHost" || name == "cudaHostUnregister") {
      sizes_.erase(call.At<const char*>(1));
    } else if (name == "cudaDeviceReset") {
      sizes_.clear();
    }
  }

  bool Holds(const char* address) {
    const std::scoped_lock lock(mutex_);
    auto range = sizes_.upper_bound(address);
    if (range == sizes_.begin()) return false;
    --range;
    return address < range->first + range->second;
  }

 private:
  std::mutex mutex_;
  std::map<const char*, size_t> sizes_;
};

SharedMemory& Shared() {
  static auto& shared = *new SharedMemory;
  return shared;
}

// Device addresses cannot be read, natively or through gpuwire, and the kernel says so politely.
bool IsPageable(const char* address) {
  static std::FILE* const sink = std::tmpfile();
  return address != nullptr && !Shared().Holds(address) && pwrite(fileno(sink), address, 1, 0) == 1;
}

// Where a copy writes. The parameter at `position` holds `start`.
struct Download {
  size_t position = 0;
  const char* start = nullptr;
  size_t width = 0;
  size_t rows = 1;
  size_t pitch = 0;
  size_t layers = 1;
  size_t layer_pitch = 0;
};

// From an array the width is in elements, of which this takes a byte each. From a compressed one
// the height is in texels, and so may exceed the rows that there are.
Download FindDownload(const cudaMemcpy3DParms& copy) {
  const cudaPitchedPtr& to = copy.dstPtr;
  if (to.ptr == nullptr) return {};
  const size_t offset = (((copy.dstPos.z * to.ysize) + copy.dstPos.y) * to.pitch) + copy.dstPos.x;
  return {
      1,
      static_cast<const char*>(to.ptr) + offset,
      copy.extent.width,
      to.ysize == 0 ? copy.extent.height : std::min(copy.extent.height, to.ysize - copy.dstPos.y),
      to.pitch,
      copy.extent.depth,
      to.pitch * to.ysize};
}

Download FindDownload(const FinishedCall& call) {
  const auto is = [&](std::string_view prefix) { return call.function.starts_with(prefix); };
  const auto n = [&](size_t position) -> size_t {
    return call.types[position].size == 4 ? call.At<int>(position) : call.At<int64_t>(position);
  };
  const auto to = [&](size_t position, size_t width, size_t rows = 1, size_t pitch = 0) {
    return Download{position, call.At<const char*>(position), width, rows, pitch};
  };
  if (is("cublasGetVector")) return to(5, n(2), n(1), n(6) * n(2));
  if (is("cublasGetMatrix")) return to(6, n(1) * n(3), n(2), n(7) * n(3));
  if (is("cudaMemcpyFromArray")) return to(1, n(5));
  if (is("cudaMemcpy2DFromArray")) return to(1, n(6), n(7), n(2));
  if (is("cudaMemcpy2DAsync") || call.function == "cudaMemcpy2D") return to(1, n(5), n(6), n(2));
  if (is("cudaMemcpyAsync") || call.function == "cudaMemcpy") return to(1, n(3));
  if (is("cudaMemcpy3DAsync") || call.function == "cudaMemcpy3D") {
    return FindDownload(*call.At<const cudaMemcpy3DParms*>(1));
  }
  if (is("cudaMemRangeGetAttribute") && call.types[1].size == 0) return to(1, n(2));
  return {};
}

std::string Hex(const void* bytes, size_t size) {
  std::string text;
  for (const unsigned char byte : std::string_view(static_cast<const char*>(bytes), size)) {
    text += "0123456789abcdef"[byte >> 4];
    text += "0123456789abcdef"[byte & 15];
  }
  return text;
}

std::string DescribeResult(const FinishedCall& call) {
  const CType type = call.types[0];
  if (call.returns_status || type.kind == CType::kVoid) return "";
  if (type.kind != CType::kInput) return Hex(call.values[0], type.size);
  const std::string_view text = call.At<const char*>(0);
  return Digest(text.data(), text.size());
}

std::string DescribeParameter(const FinishedCall& call, size_t position) {
  const CType type = call.types[position];
  if (type.size == 0 || (type.kind != CType::kOutput && type.kind != CType::kAddressOutput))
    return "";
  if (!IsPageable(call.At<const char*>(position))) return "";
  if (call.function == "cudaPointerGetAttributes" && position == 1) {
    // CUDA fills the rest from its stack.
    return Hex(call.At<const char*>(1), offsetof(cudaPointerAttributes, reserved));
  }
  if (type.kind == CType::kOutput) return Hex(call.At<const char*>(position), type.size);
  return *call.At<void**>(position) == nullptr ? "null" : "set";
}

std::string DescribeDownload(const Download& download) {
  if (download.width == 0 || !IsPageable(download.start)) return "";
  std::string packed;
  for (size_t layer = 0; layer < download.layers; ++layer) {
    const char* const start = download.start + (layer * download.layer_pitch);
    for (size_t row = 0; row < download.rows; ++row) {
      packed.append(start + (row * download.pitch), download.width);
    }
  }
  return Digest(packed.data(), packed.size());
}

}  // namespace

std::string DescribeOutputs(const FinishedCall& call) {
  Shared().Follow(call);
  std::string text;
  const auto add = [&](size_t position, const std::string& value) {
    if (!value.empty()) text.append(" ").append(std::to_string(position)).append("=").append(value);
  };
  add(0, DescribeResult(call));
  for (size_t i = 1; i < call.types.size(); ++i) add(i, DescribeParameter(call, i));
  const Download download = FindDownload(call);
  add(download.position, DescribeDownload(download));
  return text;
}

std::string Digest(const void* bytes, size_t size) {
  const size_t hash = std::hash<std::string_view>()({static_cast<const char*>(bytes), size});
  return "#" + Hex(&hash, sizeof(hash));
}

}  // namespace gpuwire::transcripts
