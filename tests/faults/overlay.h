// What the parts of the fault library share.

#ifndef GPUWIRE_TESTS_FAULTS_OVERLAY_H_
#define GPUWIRE_TESTS_FAULTS_OVERLAY_H_

namespace gpuwire::faults {

inline void* (*find_in_backend)(const char* name) = nullptr;
inline const char* folder = nullptr;

}  // namespace gpuwire::faults

#define BACKEND(name) reinterpret_cast<decltype(&::name)>(find_in_backend(#name))

#endif  // GPUWIRE_TESTS_FAULTS_OVERLAY_H_
