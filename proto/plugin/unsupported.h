// The runtime's functions that cannot work through gpuwire. Both clients return
// cudaErrorNotSupported for them, and log the reason.

#ifndef GPUWIRE_PROTO_PLUGIN_UNSUPPORTED_H_
#define GPUWIRE_PROTO_PLUGIN_UNSUPPORTED_H_

#include <string>
#include <vector>

#include "proto/plugin/model.h"

namespace gpuwire::plugin {

struct Unsupported {
  std::string name;
  std::string java_parameters;
  std::string reason;
  bool in_c;  // CUDA 13 still has it.
};

std::vector<Unsupported> UnsupportedFunctions();

// client_runtime_unsupported.cc, and unsupported.txt with the name of each function in it.
Files GenerateUnsupportedCpp();

// Adds the methods to JCuda.java.
void AddUnsupportedJava(Files& files);

}  // namespace gpuwire::plugin

#endif  // GPUWIRE_PROTO_PLUGIN_UNSUPPORTED_H_
