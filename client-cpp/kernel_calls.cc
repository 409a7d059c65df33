// Launches and their parameters, block sizes, and a module's variables.

#include "client-cpp/kernel_calls.h"

#include <algorithm>
#include <cstring>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "client-cpp/kernel_parameters.h"
#include "client_helpers.h"

namespace gpuwire::client {
namespace {

using wire::ToSlot;

Outcome Invalid(std::string detail) { return {CUDA_ERROR_INVALID_VALUE, std::move(detail)}; }

}  // namespace

Outcome Kernel::Describe(const Caller& caller, const void* function) {
  Extras extras;
  Outcome outcome = caller.Call(extras, helper::kFuncDescribe, function, &clustered);
  const std::string& bytes = extras.returned.text;
  parameters.resize(bytes.size() / sizeof(Parameter));
  bytes.copy(reinterpret_cast<char*>(parameters.data()), parameters.size() * sizeof(Parameter));
  constexpr uint32_t kPlenty = 1 << 20;
  for (const Parameter& parameter : parameters) {
    if (parameter.offset > kPlenty || parameter.size > kPlenty) {
      return {CUDA_ERROR_UNKNOWN, "the server's response is malformed"};
    }
    size = std::max(size, parameter.offset + parameter.size);
  }
  return outcome;
}

Outcome KernelParameters::Gather(const Caller& caller, const void* function, void** kernel_params,
                                 void** extra) {
  if (Outcome outcome = kernel.Describe(caller, function); !outcome.ok()) return outcome;
  Outcome outcome = extra == nullptr ? Outcome() : GatherExtra(extra);
  if (!outcome.ok() || kernel_params == nullptr) return outcome;
  return packed.empty() ? GatherTable(caller, kernel_params)
                        : Invalid("kernelParams and extra are both given");
}

Outcome KernelParameters::GatherTable(const Caller& caller, void** kernel_params) {
  const HostRegions& regions = caller.connection.mirror.regions;
  values_.assign(kernel.size, 0);
  for (size_t i = 0; const auto [offset, size] : kernel.parameters) {
    const void* value = kernel_params[i++];
    if (value == nullptr) return Invalid(absl::StrCat("kernelParams[", i - 1, "] is null"));
    std::memcpy(values_.data() + offset, value, size);
    if (size != sizeof(uint64_t) || regions.empty()) continue;
    // Registered memory has another address on the device.
    uint64_t address = 0;
    std::memcpy(&address, value, size);
    address = regions.DeviceAddress(address);
    std::memcpy(values_.data() + offset, &address, size);
  }
  table = {values_.data(), values_.size()};
  return {};
}

Outcome KernelParameters::GatherExtra(void** extra) {
  const char* buffer = nullptr;
  const size_t* size = nullptr;
  for (; ToSlot(*extra) != CU_LAUNCH_PARAM_END_AS_INT; extra += 2) {
    if (ToSlot(*extra) == CU_LAUNCH_PARAM_BUFFER_POINTER_AS_INT) {
      buffer = static_cast<const char*>(extra[1]);
    } else if (ToSlot(*extra) == CU_LAUNCH_PARAM_BUFFER_SIZE_AS_INT) {
      size = static_cast<const size_t*>(extra[1]);
    } else {
      return Invalid(absl::StrCat("extra has the unknown key ", ToSlot(*extra)));
    }
  }
  if (size == nullptr || *size == 0) return {};
  if (buffer == nullptr) return Invalid("extra has a size, but no buffer");
  // Too large a size is likely too large for the buffer too.
  if (*size > kernel.size) {
    constexpr size_t kMostOfAnyKernel = 32764;
    return {
        *size > kMostOfAnyKernel ? CUDA_ERROR_INVALID_VALUE : CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES,
        absl::StrCat("extra has ", *size, " bytes, and the kernel takes ", kernel.size)};
  }
  packed = {buffer, *size};
  return {};
}

CUresult Launch(const char* name, const CUDA_LAUNCH_PARAMS& launch, void** extra,
                bool cooperative) {
  return InKernelCall(name, [&](const Caller& caller) {
    KernelParameters p;
    Outcome outcome = p.Gather(caller, launch.function, launch.kernelParams, extra);
    if (!outcome.ok()) return outcome;
    const auto call = [&](size_t function, auto... rest) {
      const void* const table = p.table.data();
      return caller.Call(function, launch.function, launch.gridDimX, launch.gridDimY,
                         launch.gridDimZ, launch.blockDimX, launch.blockDimY, launch.blockDimZ,
                         launch.sharedMemBytes, launch.hStream, table, rest...);
    };
    return cooperative ? call(helper::kLaunchCooperativeKernel, p.table.size())
                       : call(helper::kLaunchKernel, p.packed.data(), p.table.size(),
                              p.packed.size(), p.kernel.clustered != 0);
  });
}

CUresult LaunchOnDevices(const char* name, const CUDA_LAUNCH_PARAMS* launches, unsigned count,
                         unsigned flags) {
  return InKernelCall(name, [&](const Caller& caller) {
    if (launches == nullptr) return Invalid("launchParamsList is null");
    std::vector<CUfunction> functions;
    std::vector<CUstream> streams;
    std::vector<unsigned> dimensions;
    std::string tables;
    for (const CUDA_LAUNCH_PARAMS& launch : std::span(launches, count)) {
      KernelParameters p;
      Outcome outcome = p.Gather(caller, launch.function, launch.kernelParams, nullptr);
      if (!outcome.ok()) return outcome;
      if (p.table.size() != p.kernel.size) return Invalid("kernelParams is null");
      functions.push_back(launch.function);
      streams.push_back(launch.hStream);
      dimensions.insert(dimensions.end(),
                        {launch.gridDimX, launch.gridDimY, launch.gridDimZ, launch.blockDimX,
                         launch.blockDimY, launch.blockDimZ, launch.sharedMemBytes});
      tables += p.table;
      tables.resize((tables.size() + 7) / 8 * 8);
    }
    return caller.Call(helper::kLaunchMultiDevice, count, functions.data(), streams.data(),
                       dimensions.data(), tables.size(), tables.data(), flags);
  });
}

CUresult SuggestBlockSize(const char* name, int* grid, int* block, const BlockSizeQuery& query) {
  return InKernelCall(name, [&](const Caller& caller) {
    if (grid == nullptr || block == nullptr) return Invalid("minGridSize or blockSize is null");
    std::vector<uint64_t> answers;
    while (true) {
      int results[2] = {};
      int question = 0;
      Outcome outcome =
          caller.Call(helper::kOccupancyBlockSize, &results[0], &results[1], &question,
                      query.function, query.callback != nullptr, answers.size(), answers.data(),
                      query.shared_bytes, query.limit, query.flags);
      if (!outcome.ok()) return outcome;
      if (question == 0 || query.callback == nullptr) {
        *grid = results[0];
        *block = results[1];
        return outcome;
      }
      answers.push_back(query.callback(question));
    }
  });
}

// A variable cannot move. If this process uses its pages, it stays off the client's books, and
// copies to it wait.
CUresult GetGlobal(const char* name, CUdeviceptr* address, size_t* size, CUmodule module,
                   const char* symbol) {
  return InKernelCall(name, [&](const Caller& caller) {
    if (address == nullptr && size == nullptr) return Invalid("dptr and bytes are both null");
    CUdeviceptr start = 0;
    size_t bytes = 0;
    Outcome outcome = caller.Call(helper::kModuleGetGlobal, &start, &bytes, module, symbol);
    if (!outcome.ok()) return outcome;
    if (address != nullptr) *address = start;
    if (size != nullptr) *size = bytes;
    if (const std::shared_ptr<Allocation> allocation = Allocation::Reserve(start, bytes)) {
      const std::scoped_lock lock(caller.connection.mirror.mutex);
      caller.connection.mirror.allocations.Insert(allocation);
    }
    return outcome;
  });
}

}  // namespace gpuwire::client
