// What generated code needs to take a struct parameter apart and to put it together, whether C
// passes it by value or by pointer. Each part has a slot (see c_function.h), as if it were a
// parameter.

#ifndef GPUWIRE_PROTO_WIRE_STRUCT_PARTS_H_
#define GPUWIRE_PROTO_WIRE_STRUCT_PARTS_H_

#include <cstdint>
#include <cstring>
#include <type_traits>

#include "proto/wire/c_function.h"

namespace gpuwire::wire {

// Null if the parameter is a null pointer.
template <typename Parameter>
auto* StructIn(Parameter& parameter) {
  if constexpr (std::is_pointer_v<Parameter>) {
    return parameter;
  } else {
    return &parameter;
  }
}

// A struct for a parameter, with every byte zero.
template <typename Parameter>
struct StructFor {
  StructFor() { std::memset(&value, 0, sizeof value); }

  Parameter Pass() {
    if constexpr (std::is_pointer_v<Parameter>) {
      return &value;
    } else {
      return value;
    }
  }

  std::remove_const_t<std::remove_pointer_t<Parameter>> value;
};

// The slot of a struct is its address, and may be null.
template <typename T>
void LoadPart(T& part, uint64_t slot) {
  if constexpr (std::is_scalar_v<T>) {
    part = FromSlot<T>(slot);
  } else if (slot != 0) {
    part = *FromSlot<const T*>(slot);
  }
}

// The slot of a result is its address.
template <typename T>
void SavePart(const T& part, uint64_t slot) {
  // NOLINTNEXTLINE(bugprone-sizeof-expression): T may be a pointer.
  std::memcpy(FromSlot<void*>(slot), static_cast<const void*>(&part), sizeof(T));
}

}  // namespace gpuwire::wire

#endif  // GPUWIRE_PROTO_WIRE_STRUCT_PARTS_H_
