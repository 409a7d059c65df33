// The linker sends each call of an exported function here, and from here it goes on to the library.

#include <type_traits>

#include "tests/support/exported_functions.h"
#include "tests/transcripts/recorder.h"

namespace gpuwire::transcripts {
namespace {

using AnyFunction = void (*)();

struct Function {
  const char* name;
  AnyFunction real;
};

template <typename R>
constexpr bool kIsStatus = std::is_same_v<R, cudaError_t> || std::is_same_v<R, cublasStatus_t> ||
                           std::is_same_v<R, cudnnStatus_t> || std::is_same_v<R, CUresult> ||
                           std::is_same_v<R, nvrtcResult>;

template <typename R, typename... P>
R CallAndRecord(const Function& function, P... arguments) {
  const auto real = reinterpret_cast<R (*)(P...)>(function.real);
  const void* values[] = {nullptr, &arguments...};
  const FinishedCall call{function.name, test::kCTypes<R, P...>, values, kIsStatus<R>};
  if constexpr (std::is_void_v<R>) {
    real(arguments...);
    RecordCall(call);
  } else {
    const R result = real(arguments...);
    values[0] = &result;
    RecordCall(call);
    return result;
  }
}

template <const Function& kFunction, typename R, typename... P>
R Recording(P... arguments) {
  return CallAndRecord<R, P...>(kFunction, arguments...);
}

// The loader runs these before a sanitizer has started.
#define EARLY [[gnu::no_sanitize("address", "undefined")]]

template <const Function& kFunction, typename R, typename... P>
EARLY AnyFunction Wrapper(R (* /*declaration*/)(P...)) {
  return reinterpret_cast<AnyFunction>(&Recording<kFunction, R, P...>);
}

// Without a declaration it goes unrecorded, and so has no case.
template <const Function& kFunction>
EARLY AnyFunction Wrapper(std::nullptr_t) {
  return kFunction.real;
}

}  // namespace

// The references are weak because NVIDIA's libraries lack a few of ours. An indirect function is
// what gives a template's instance a C name.
#define X(name)                                                     \
  extern "C" [[gnu::weak]] void __real_##name();                    \
  constexpr Function kFunction_##name{#name, __real_##name};        \
  extern "C" EARLY AnyFunction Resolve_##name() {                   \
    return Wrapper<kFunction_##name>(GPUWIRE_DECLARATION_OF(name)); \
  }                                                                 \
  extern "C" [[gnu::ifunc("Resolve_" #name)]] void __wrap_##name();
#include "exported.inc"
#undef X

}  // namespace gpuwire::transcripts
