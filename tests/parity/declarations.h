// The C API as NVIDIA's headers declare it. Nothing here comes from the protos.

#ifndef GPUWIRE_TESTS_PARITY_DECLARATIONS_H_
#define GPUWIRE_TESTS_PARITY_DECLARATIONS_H_

#include <cstddef>
#include <string>

namespace gpuwire::parity {

// "KIND SIZE TYPE" for the result and each parameter, as in CType and with the type's mangled name.
// Empty unless the client exports the function and a header declares it.
std::string DescribeFunction(const std::string& name);

// "MEMBER OFFSET SIZE" for each member that JCuda has too. Empty for an unknown struct.
std::string DescribeStruct(const std::string& name);

inline constexpr size_t kSlotBytes = 256;

// The first slot takes the result, and the others hold the arguments. Gives the result's text if it
// is a string, and else the thread's last failure.
std::string CallFunction(const std::string& name, char* slots);

}  // namespace gpuwire::parity

#endif  // GPUWIRE_TESTS_PARITY_DECLARATIONS_H_
