// Passes the arguments of any C function as 64-bit slots, so that one piece of code can serve all
// of them. A slot holds an integer extended by its sign, an address, or the bits of a float or
// double. A struct of four bytes counts as an integer.

#ifndef GPUWIRE_PROTO_WIRE_C_FUNCTION_H_
#define GPUWIRE_PROTO_WIRE_C_FUNCTION_H_

#include <bit>
#include <cstdint>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>

namespace gpuwire::wire {

template <typename T>
uint64_t ToSlot(T value) {
  if constexpr (std::is_same_v<T, float>) {
    return std::bit_cast<uint32_t>(value);
  } else if constexpr (std::is_pointer_v<T> || std::is_same_v<T, double>) {
    return std::bit_cast<uint64_t>(value);
  } else if constexpr (std::is_enum_v<T> || std::is_class_v<T>) {
    return ToSlot(std::bit_cast<int32_t>(value));  // Programs pass numbers that are in no enum.
  } else {
    return static_cast<uint64_t>(value);
  }
}

template <typename T>
T FromSlot(uint64_t slot) {
  if constexpr (sizeof(T) == 8) {  // NOLINT(bugprone-sizeof-expression): T may be a pointer.
    return std::bit_cast<T>(slot);
  } else if constexpr (std::is_integral_v<T>) {
    return static_cast<T>(slot);
  } else {
    return std::bit_cast<T>(static_cast<uint32_t>(slot));
  }
}

// The type of a function, from that of its _64 twin. Strides are `long long`, and stay as they are.
template <typename R, typename... P>
auto Narrow(R (*)(P...)) -> R (*)(std::conditional_t<std::is_same_v<P, int64_t>, int, P>...);
template <typename Wide>
using Narrowed = std::remove_pointer_t<decltype(Narrow(std::declval<Wide*>()))>;

template <typename Signature>
class CFunction;

template <typename R, typename... Parameters>
class CFunction<R(Parameters...)> {
 public:
  using Result = R;
  using Pointer = R (*)(Parameters...);
  template <size_t I>
  using Parameter = std::tuple_element_t<I, std::tuple<Parameters...>>;

  // Whether the parameters are what `letters` say: i and l for integers of up to 32 and of 64 bits,
  // f for float, d for double, 4 and 8 for pointers to so many bytes, p for any pointer or a
  // CUdeviceptr, h for a handle, and s for a struct or a pointer to one.
  static constexpr bool Accepts(std::string_view letters) {
    [[maybe_unused]] size_t i = 0;
    return letters.size() == sizeof...(Parameters) && (Is<Parameters>(letters[i++]) && ...);
  }

  // False, without calling it, if a slot's value does not fit its parameter.
  static bool Call(void* function, const uint64_t* slots, uint64_t* result) {
    return [&]<size_t... I>(std::index_sequence<I...>) {
      if (((ToSlot(FromSlot<Parameters>(slots[I])) != slots[I]) || ...)) return false;
      *result = ToSlot(reinterpret_cast<Pointer>(function)(FromSlot<Parameters>(slots[I])...));
      return true;
    }(std::index_sequence_for<Parameters...>());
  }

 private:
  template <typename T>
  static constexpr bool kIsWord = std::is_class_v<T> && requires { requires sizeof(T) == 4; };

  template <typename T>
  static constexpr bool Is(char letter) {
    // NOLINTNEXTLINE(bugprone-sizeof-expression): T may be a pointer.
    if (letter == 'h') return std::is_scalar_v<T> && sizeof(T) == 8;
    if (letter == 'p' && std::is_same_v<T, unsigned long long>)
      return true;  // NOLINT(google-runtime-int)
    if (letter == 's') return !std::is_scalar_v<std::remove_pointer_t<T>>;
    if constexpr (std::is_pointer_v<T>) {
      using Target = std::remove_pointer_t<T>;
      if constexpr (std::is_scalar_v<Target> || kIsWord<Target>) {
        // NOLINTNEXTLINE(bugprone-sizeof-expression): the target may be a pointer.
        if (letter == (sizeof(Target) == 4 ? '4' : '8')) return true;
      }
      return letter == 'p';
    } else if constexpr (std::is_floating_point_v<T>) {
      return letter == (sizeof(T) == 4 ? 'f' : 'd');
    } else {
      return (std::is_scalar_v<T> || kIsWord<T>) && letter == (sizeof(T) <= 4 ? 'i' : 'l');
    }
  }
};

}  // namespace gpuwire::wire

#endif  // GPUWIRE_PROTO_WIRE_C_FUNCTION_H_
