// The pieces of the Java generator. What they write calls client-java's io.gpuwire.internal.

#ifndef GPUWIRE_PROTO_PLUGIN_JAVA_PARTS_H_
#define GPUWIRE_PROTO_PLUGIN_JAVA_PARTS_H_

#include <string>
#include <string_view>

#include "proto/plugin/model.h"

namespace gpuwire::plugin {

inline constexpr std::string_view kJavaBanner = "// Generated from the protos. Do not edit.\n";

// Of a qualified class name.
std::string JavaPackage(std::string_view java_class);

// The qualified name of JCuda's class for a C struct of `library`.
std::string JavaStructClass(const Library& library, std::string_view c_struct);

// The qualified name of the class that describes `library` and its operations.
std::string JavaTableClass(const Library& library);

// A C function's name without its version: any in the driver, and elsewhere "_v2".
std::string JavaMethodName(std::string_view function);

// The primitive type of a number, where kSint64 is narrow.
std::string JavaPrimitive(Type type);

// The source of JavaTableClass. Each operation is a nested class, which loads at its first call.
std::string JavaTable(const Api& api, int library);

// The methods of the library's own class.
std::string JavaMethods(const Api& api, int library);

}  // namespace gpuwire::plugin

#endif  // GPUWIRE_PROTO_PLUGIN_JAVA_PARTS_H_
