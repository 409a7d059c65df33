#include "common/status_names.h"

#include <cctype>
#include <initializer_list>
#include <map>
#include <string>
#include <string_view>
#include <utility>

#include "common/cuda_api.h"

namespace gpuwire {
namespace {

// "MemoryAllocation" and "MEMORY_ALLOCATION" both become "memory allocation".
std::string ToWords(std::string_view name) {
  std::string words;
  char previous = ' ';
  for (const char c : name) {
    if (std::isupper(c) != 0 && std::islower(previous) != 0) words += ' ';
    words += c == '_' ? ' ' : static_cast<char>(std::tolower(c));
    previous = c;
  }
  return words;
}

class Names {
 public:
  Names(std::string_view prefix, const char* unknown,
        std::initializer_list<std::pair<int, std::string_view>> names)
      : unknown_(unknown) {
    for (const auto& [status, name] : names) {
      const std::string text = status == 0 ? "success" : ToWords(name.substr(prefix.size()));
      entries_.try_emplace(status, Entry{.name = std::string(name), .text = text});
    }
  }

  const char* Name(int status) const { return Find(status, &Entry::name); }
  const char* Text(int status) const { return Find(status, &Entry::text); }

 private:
  struct Entry {
    std::string name;
    std::string text;
  };

  const char* Find(int status, std::string Entry::* member) const {
    const auto found = entries_.find(status);
    return found == entries_.end() ? unknown_ : (found->second.*member).c_str();
  }

  const char* unknown_;
  std::map<int, Entry> entries_;
};

#define X(name) {name, #name},

const Names& RuntimeNames() {
  static const Names& names = *new Names("cudaError", "unrecognized error code",
                                         {
#include "runtime_statuses.inc"
                                         });
  return names;
}

const Names& BlasNames() {
  static const Names& names = *new Names("CUBLAS_STATUS_", "unrecognized status",
                                         {
#include "blas_statuses.inc"
                                         });
  return names;
}

const Names& DnnNames() {
  static const Names& names = *new Names("CUDNN_STATUS_", "CUDNN_UNKNOWN_STATUS",
                                         {
#include "dnn_statuses.inc"
                                         });
  return names;
}

const Names& DriverNames() {
  static const Names& names = *new Names("CUDA_ERROR_", nullptr,
                                         {
#include "driver_statuses.inc"
                                         });
  return names;
}

const Names& NvrtcNames() {
  static const Names& names = *new Names("NVRTC_ERROR_", "NVRTC_ERROR unknown",
                                         {
#include "nvrtc_statuses.inc"
                                         });
  return names;
}

#undef X

}  // namespace

const char* RuntimeStatusName(int status) { return RuntimeNames().Name(status); }
const char* BlasStatusName(int status) { return BlasNames().Name(status); }
const char* DnnStatusName(int status) { return DnnNames().Name(status); }
const char* DriverStatusName(int status) {
  const char* name = DriverNames().Name(status);
  return name != nullptr ? name : RuntimeStatusName(status);
}
const char* NvrtcStatusName(int status) { return NvrtcNames().Name(status); }
const char* DriverStatusText(int status) { return DriverNames().Text(status); }
const char* RuntimeStatusText(int status) { return RuntimeNames().Text(status); }
const char* BlasStatusText(int status) { return BlasNames().Text(status); }

}  // namespace gpuwire
