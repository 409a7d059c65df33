#include <dlfcn.h>

#include <span>
#include <string_view>
#include <typeinfo>
#include <utility>

#include "gpuwire/gpuwire.h"
#include "tests/parity/declarations.h"
#include "tests/support/c_type.h"
#include "tests/support/exported_functions.h"

namespace gpuwire::parity {
namespace {

using test::CType;

struct Function {
  std::string_view name;
  std::span<const CType> types = {};
  const std::type_info* const* infos = nullptr;
  void (*call)(void* function, char* slots) = nullptr;
  void* address = nullptr;
};

template <typename... Types>
constexpr const std::type_info* kInfos[] = {&typeid(Types)...};

template <typename R, typename... P>
void Call(void* address, char* slots) {
  const auto function = reinterpret_cast<R (*)(P...)>(address);
  [&]<size_t... I>(std::index_sequence<I...>) {
    if constexpr (std::is_void_v<R>) {
      function(*reinterpret_cast<P*>(slots + ((I + 1) * kSlotBytes))...);
    } else {
      *reinterpret_cast<R*>(slots) =
          function(*reinterpret_cast<P*>(slots + ((I + 1) * kSlotBytes))...);
    }
  }(std::index_sequence_for<P...>());
}

template <typename R, typename... P>
constexpr Function Declare(std::string_view name, R (* /*declaration*/)(P...)) {
  return {name, test::kCTypes<R, P...>, kInfos<R, P...>, Call<R, P...>};
}

[[maybe_unused]] constexpr Function Declare(std::string_view name, std::nullptr_t) {
  return {name};
}

constexpr Function kFunctions[] = {
#define X(name) Declare(#name, GPUWIRE_DECLARATION_OF(name)),
#include "exported.inc"
#undef X
};

template <typename R, typename... P>
auto WithDataType(R (*)(P...))
    -> R (*)(std::conditional_t<std::is_same_v<P, cublasComputeType_t>, cudaDataType, P>...);

template <typename Pointer>
Function Inline(std::string_view name, Pointer address) {
  Function function = Declare(name, address);
  function.address = reinterpret_cast<void*>(address);
  return function;
}

// What cublas_api.h defines itself, on top of exported functions.
#define OVERLOAD(name) \
  Inline<decltype(WithDataType(GPUWIRE_DECLARATION_OF(name)))>(#name "_inline", ::name)
const Function kInlineFunctions[] = {Inline("cublasMigrateComputeType", cublasMigrateComputeType),
                                     OVERLOAD(cublasGemmEx), OVERLOAD(cublasGemmBatchedEx),
                                     OVERLOAD(cublasGemmStridedBatchedEx)};

Function Find(const std::string& name) {
  for (const Function& function : kInlineFunctions) {
    if (function.name == name) return function;
  }
  for (Function function : kFunctions) {
    if (function.name != name) continue;
    function.address = dlsym(RTLD_DEFAULT, name.c_str());
    return function;
  }
  return {name};
}

}  // namespace

std::string DescribeFunction(const std::string& name) {
  const Function function = Find(name);
  std::string text;
  for (size_t i = 0; i < function.types.size(); ++i) {
    text.append(1, function.types[i].kind)
        .append(" ")
        .append(std::to_string(function.types[i].size));
    text.append(" ").append(function.infos[i]->name()).append(" ");
  }
  return text;
}

std::string CallFunction(const std::string& name, char* slots) {
  const Function function = Find(name);
  function.call(function.address, slots);
  if (*function.infos[0] == typeid(const char*)) return *reinterpret_cast<const char**>(slots);
  return LastErrorDetail();
}

}  // namespace gpuwire::parity
