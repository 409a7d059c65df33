// What a C declaration says about a parameter or a result.

#ifndef GPUWIRE_TESTS_SUPPORT_C_TYPE_H_
#define GPUWIRE_TESTS_SUPPORT_C_TYPE_H_

#include <cstddef>
#include <type_traits>

namespace gpuwire::test {

struct CType {
  enum Kind : char {
    kVoid = 'v',
    kInteger = 'i',
    kEnum = 'e',
    kReal = 'r',
    kStruct = 's',
    kCallback = 'c',
    kHandle = 'h',        // A pointer to an incomplete type.
    kInput = 'I',         // A pointer to const.
    kOutput = 'O',        // A pointer to anything else but a pointer.
    kAddressOutput = 'A'  // A pointer to a pointer.
  };

  Kind kind;
  size_t size = 0;  // Of the value, or of what a pointer points to if that is known.
};

template <typename T>
constexpr CType CTypeOf() {
  using Target = std::remove_pointer_t<T>;
  if constexpr (std::is_void_v<Target>) {
    if (!std::is_pointer_v<T>) return {CType::kVoid};
    return {std::is_const_v<Target> ? CType::kInput : CType::kOutput};
  } else if constexpr (std::is_function_v<Target>) {
    return {CType::kCallback};
  } else if constexpr (requires { sizeof(Target); }) {
    constexpr size_t kSize = sizeof(Target);  // NOLINT(bugprone-sizeof-expression)
    if (std::is_enum_v<T>) return {CType::kEnum, kSize};
    if (std::is_integral_v<T>) return {CType::kInteger, kSize};
    if (std::is_floating_point_v<T>) return {CType::kReal, kSize};
    if (!std::is_pointer_v<T>) return {CType::kStruct, kSize};
    if (std::is_const_v<Target>) return {CType::kInput, kSize};
    return {std::is_pointer_v<Target> ? CType::kAddressOutput : CType::kOutput, kSize};
  } else {
    return {CType::kHandle};
  }
}

// The result, then the parameters.
template <typename... Types>
inline constexpr CType kCTypes[] = {CTypeOf<Types>()...};

}  // namespace gpuwire::test

#endif  // GPUWIRE_TESTS_SUPPORT_C_TYPE_H_
