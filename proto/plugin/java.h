// The generator of the Java client's calls.

#ifndef GPUWIRE_PROTO_PLUGIN_JAVA_H_
#define GPUWIRE_PROTO_PLUGIN_JAVA_H_

#include <string>

#include "absl/status/statusor.h"
#include "proto/plugin/model.h"

namespace gpuwire::plugin {

// `templates` is the folder that holds the hand-written part of each library's class, and those
// handle classes that need more than a name. Each file in a folder named like a library's class
// holds a class whose imports and members join that class too.
absl::StatusOr<Files> GenerateJava(const Api& api, const std::string& templates);

}  // namespace gpuwire::plugin

#endif  // GPUWIRE_PROTO_PLUGIN_JAVA_H_
