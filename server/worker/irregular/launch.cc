// Launches of a program's kernels, and the choice of their block size.

#include <algorithm>
#include <cstring>
#include <iterator>
#include <span>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "proto/wire/c_function.h"
#include "server/worker/calls.h"
#include "server/worker/kernel.h"

namespace gpuwire::worker {
namespace {

using wire::Failure;
using wire::ToSlot;

Outcome RefuseFunction(const Invocation& invocation) {
  Outcome outcome = RequireKernels(invocation);
  return outcome.ok() ? invocation.Refuse(Failure::kInvalidHandle, "the function is null")
                      : outcome;
}

// The driver's callback has no argument to carry this.
struct Questions {
  std::span<const uint64_t> answers;
  int open = 0;
};
thread_local Questions questions;

size_t Answer(int block_size) {
  if (questions.answers.empty()) {
    if (questions.open == 0) questions.open = block_size;
    return 0;
  }
  return std::exchange(questions.answers, questions.answers.subspan(1)).front();
}

}  // namespace

Outcome KernelArguments::Bind(const Invocation& invocation, const Object* function,
                              std::string_view table, std::string_view packed) {
  const Kernel* kernel = Kernel::Of(function);
  if (kernel == nullptr) return RefuseFunction(invocation);
  if (!table.empty() && (table.size() != kernel->size || !packed.empty())) {
    return invocation.Refuse(
        Failure::kInvalidValue,
        absl::StrCat("kernel_params must have ", kernel->size, " bytes, and extra none then"));
  }
  // The pointers come first. The values have room for all that the kernel takes.
  constexpr size_t kExtraWords = 6;
  const size_t words = table.empty() ? kExtraWords : kernel->parameters.size();
  const size_t first_value = ((words * sizeof(void*)) / sizeof(Cell)) + 1;
  const std::string_view given = table.empty() ? packed : table;
  cells.assign(first_value + (std::max<size_t>(given.size(), kernel->size) / sizeof(Cell)) + 1, {});
  auto** const pointers = reinterpret_cast<void**>(cells.data());
  char* const values = reinterpret_cast<char*>(cells.data() + first_value);
  given.copy(values, given.size());
  values_ = {given, values};
  kernel_params_ = table.empty() ? nullptr : pointers;
  extra_ = packed.empty() ? nullptr : pointers;
  if (!table.empty()) {
    for (size_t i = 0; i < words; ++i) pointers[i] = values + kernel->parameters[i].offset;
    return {};
  }
  const uint64_t extra[kExtraWords] = {CU_LAUNCH_PARAM_BUFFER_POINTER_AS_INT,
                                       ToSlot(values),
                                       CU_LAUNCH_PARAM_BUFFER_SIZE_AS_INT,
                                       ToSlot(pointers + kExtraWords - 1),
                                       CU_LAUNCH_PARAM_END_AS_INT,
                                       packed.size()};
  std::memcpy(cells.data(), extra, sizeof extra);
  return {};
}

// It leaves its C arguments for ReadyCalls, as a regular operation does.
Outcome HandleLaunchKernel(Invocation& invocation) {
  enum : uint8_t { kFunction = 1, kStream = 9, kTable = 11, kPacked = 13 };
  BoundCall own;
  BoundCall& call = invocation.envelope().bound != nullptr ? *invocation.envelope().bound : own;
  KernelArguments arguments;
  arguments.cells.swap(call.cells);
  Outcome outcome = arguments.Bind(invocation, invocation.object(kFunction).get(),
                                   invocation.value(kTable).bytes, invocation.value(kPacked).bytes);
  arguments.cells.swap(call.cells);
  if (!outcome.ok()) return outcome;
  call.function = invocation.function();
  call.payloads.assign({arguments.values()});
  call.arguments.assign({ToSlot(invocation.native(kFunction))});
  for (int i = kFunction + 1; i < kStream; ++i)
    call.arguments.push_back(invocation.value(i).number);
  call.arguments.insert(call.arguments.end(),
                        {ToSlot(invocation.native(kStream)), ToSlot(arguments.kernel_params()),
                         ToSlot(arguments.extra())});
  uint64_t status = CUDA_ERROR_INVALID_VALUE;
  kCalls[call.function].call(invocation.session().functions[call.function], call.arguments.data(),
                             &status);
  return invocation.FromBackend(static_cast<int>(status));
}

Outcome HandleLaunchMultiDevice(Invocation& invocation) {
  const wire::OperationSpec& operation = invocation.operation();
  const std::vector<std::shared_ptr<Object>> functions =
      invocation.objects(operation.Find("functions"));
  const std::vector<void*> streams = invocation.natives(operation.Find("streams"));
  std::vector<unsigned> dimensions(7 * functions.size());
  if (Outcome outcome = RequireKernels(invocation); !outcome.ok()) return outcome;
  const auto launch = GPUWIRE_FIND_ONCE(invocation, cuLaunchCooperativeKernelMultiDevice);
  if (launch == nullptr) return invocation.Refuse(Failure::kNotSupported, "the driver lacks it");
  if (!invocation.Unpack("dimensions", dimensions.data(), dimensions.size())) {
    return invocation.Refuse(Failure::kInvalidValue, "dimensions must have 7 numbers a launch");
  }
  std::string_view tables = invocation.value(operation.Find("kernel_params")).bytes;
  std::vector<KernelArguments> arguments(functions.size());
  std::vector<CUDA_LAUNCH_PARAMS> launches;
  for (size_t i = 0; i < functions.size(); ++i) {
    const Kernel* kernel = Kernel::Of(functions[i].get());
    if (kernel == nullptr) return RefuseFunction(invocation);
    const std::string_view table = tables.substr(0, kernel->size);
    tables.remove_prefix(std::min((table.size() + 7) / 8 * 8, tables.size()));
    Outcome outcome = arguments[i].Bind(invocation, functions[i].get(), table, {});
    if (!outcome.ok()) return outcome;
    const unsigned* d = &dimensions[7 * i];
    launches.push_back({static_cast<CUfunction>(functions[i]->native), d[0], d[1], d[2], d[3], d[4],
                        d[5], d[6], static_cast<CUstream>(streams[i]),
                        arguments[i].kernel_params()});
  }
  return invocation.FromBackend(
      launch(launches.data(), launches.size(), invocation.number("flags")));
}

Outcome HandleFuncDescribe(Invocation& invocation) {
  const Kernel* kernel = Kernel::Of(invocation.object(0).get());
  if (kernel == nullptr) return RefuseFunction(invocation);
  invocation.Answer("clustered", kernel->clustered ? 1 : 0);
  wire::AppendBytes(invocation.response(), invocation.operation().response()[1].number,
                    {reinterpret_cast<const char*>(kernel->parameters.data()),
                     kernel->parameters.size() * sizeof(Kernel::Parameter)});
  return {};
}

Outcome HandleOccupancyBlockSize(Invocation& invocation) {
  if (Outcome outcome = RequireKernels(invocation); !outcome.ok()) return outcome;
  std::vector<uint64_t> answers(invocation.number("count"));
  if (!invocation.Unpack("answers", answers.data(), answers.size())) {
    return invocation.Refuse(Failure::kInvalidValue, "answers must have `count` elements");
  }
  questions = {answers};
  int grid = 0;
  int block = 0;
  const CUresult status = GPUWIRE_FIND_ONCE(invocation, cuOccupancyMaxPotentialBlockSizeWithFlags)(
      &grid, &block, static_cast<CUfunction>(invocation.native(0)),
      invocation.number("has_callback") != 0 ? Answer : nullptr,
      invocation.number("dynamic_smem_size"),
      static_cast<int>(invocation.number("block_size_limit")), invocation.number("flags"));
  invocation.Answer("min_grid_size", grid);
  invocation.Answer("block_size", block);
  invocation.Answer("question", questions.open);
  return invocation.FromBackend(std::exchange(questions, {}).open != 0 ? CUDA_SUCCESS : status);
}

}  // namespace gpuwire::worker
