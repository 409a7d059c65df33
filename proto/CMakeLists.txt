# Files that come out the same are left alone, so that they are not compiled again.
file(GLOB protos CONFIGURE_DEPENDS gpuwire/v1/*.proto)
set(names tables.cc descriptors.cc worker_calls.cc client_helpers.h client_runtime.cc client_blas.cc
          client_dnn.cc client_driver.cc client_nvrtc.cc client_driver_unsupported.cc
          client_runtime_unsupported.cc client_blas_legacy.cc unsupported.txt
          coverage_facts.txt)
list(TRANSFORM names PREPEND ${GPUWIRE_GENERATED}/ OUTPUT_VARIABLE outputs)
set(fresh ${CMAKE_CURRENT_BINARY_DIR}/fresh)
file(MAKE_DIRECTORY ${fresh})
add_custom_command(
  OUTPUT ${outputs}
  COMMAND protobuf::protoc -I${CMAKE_CURRENT_SOURCE_DIR} --plugin=$<TARGET_FILE:protoc-gen-gpuwire>
          --gpuwire_out=cpp:${fresh} ${protos}
  COMMAND ${CMAKE_COMMAND} -E copy_if_different ${names} ${GPUWIRE_GENERATED}
  WORKING_DIRECTORY ${fresh}
  DEPENDS protoc-gen-gpuwire ${protos})
add_custom_target(gpuwire_generated DEPENDS ${outputs})

add_library(
  gpuwire_wire STATIC
  ${GPUWIRE_GENERATED}/descriptors.cc
  ${GPUWIRE_GENERATED}/tables.cc
  wire/codec.cc
  wire/lanes.cc
  wire/poll.cc
  wire/ring.cc
  wire/rows.cc
  wire/spec.cc
  wire/text_file.cc
  wire/window.cc)
add_dependencies(gpuwire_wire gpuwire_generated)
target_compile_definitions(gpuwire_wire PUBLIC GPUWIRE_RELEASE="${PROJECT_VERSION}")
target_link_libraries(
  gpuwire_wire
  PUBLIC absl::statusor absl::strings Threads::Threads
  PRIVATE gpuwire_cuda_headers gpuwire_status_names)

gpuwire_protobuf_classes(session_sources session status)
add_library(gpuwire_session_proto STATIC ${session_sources})
target_include_directories(gpuwire_session_proto SYSTEM PUBLIC ${GPUWIRE_GENERATED})
target_link_libraries(gpuwire_session_proto PUBLIC protobuf::libprotobuf)

add_library(gpuwire_grpc STATIC wire/channel.cc wire/grpc_bytes.cc wire/grpc_tuning.cc
                                wire/credentials.cc wire/endpoint.cc wire/servers.cc)
target_link_libraries(
  gpuwire_grpc PUBLIC gpuwire_session_proto gpuwire_wire gRPC::grpc++ absl::flags_reflection
                      absl::synchronization OpenSSL::Crypto ${CMAKE_DL_LIBS})

gpuwire_unit_test(plugin_test SOURCES plugin/plugin_test.cc LIBRARIES gpuwire_plugin)
gpuwire_unit_test(wire_test SOURCES wire/codec_test.cc wire/ring_test.cc wire/rows_test.cc
                                    wire/shadow_test.cc
                  LIBRARIES gpuwire_wire protobuf::libprotobuf)
