// The functions of the runtime and the driver that cannot work through gpuwire. Both clients return
// NOT_SUPPORTED for them, and log the reason.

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

// client_{runtime,driver}_unsupported.cc, and unsupported.txt with each C function's name.
Files GenerateUnsupportedCpp();

// Adds the methods to JCuda.java and JCudaDriver.java.
void AddUnsupportedJava(Files& files);

}  // namespace gpuwire::plugin

#endif  // GPUWIRE_PROTO_PLUGIN_UNSUPPORTED_H_
