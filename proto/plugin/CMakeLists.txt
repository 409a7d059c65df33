gpuwire_protobuf_classes(options_sources options)

file(GLOB sources CONFIGURE_DEPENDS *.cc)
list(FILTER sources EXCLUDE REGEX "(_test|/main).cc$")
add_library(gpuwire_plugin STATIC ${options_sources} ${sources})
target_include_directories(gpuwire_plugin SYSTEM PUBLIC ${GPUWIRE_GENERATED})
target_link_libraries(gpuwire_plugin PUBLIC protobuf::libprotoc protobuf::libprotobuf)
# It runs for a fraction of a second, and all else waits for it to compile.
target_compile_options(gpuwire_plugin PUBLIC -O0)

add_executable(protoc-gen-gpuwire main.cc)
target_link_libraries(protoc-gen-gpuwire PRIVATE gpuwire_plugin)
set_target_properties(protoc-gen-gpuwire PROPERTIES RUNTIME_OUTPUT_DIRECTORY
                                                    ${PROJECT_BINARY_DIR}/tools)
