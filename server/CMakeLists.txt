find_package(spdlog CONFIG REQUIRED)
find_package(prometheus-cpp CONFIG REQUIRED)

add_subdirectory(backend/cpu)
add_subdirectory(backend/cudnn8)

add_library(gpuwire_log STATIC log.cc text.cc)
target_link_libraries(gpuwire_log PRIVATE spdlog::spdlog absl::strings utf8_range::utf8_validity)

file(GLOB_RECURSE worker_sources CONFIGURE_DEPENDS worker/*.cc)
add_executable(gpuwire-worker ${GPUWIRE_GENERATED}/worker_calls.cc backend/backend.cc
                              ${worker_sources})
target_link_libraries(
  gpuwire-worker PRIVATE gpuwire_cuda_headers gpuwire_log gpuwire_session_proto gpuwire_wire
                         absl::flags absl::flags_parse absl::fixed_array absl::flat_hash_map ${CMAKE_DL_LIBS})
set_target_properties(gpuwire-worker PROPERTIES RUNTIME_OUTPUT_DIRECTORY
                                                ${PROJECT_BINARY_DIR}/libexec)

gpuwire_protobuf_classes(tenants_sources tenants)
add_library(gpuwire_gateway_options STATIC gateway/budget.cc gateway/options.cc
                                           gateway/tenants_file.cc ${tenants_sources})
target_link_libraries(gpuwire_gateway_options PUBLIC gpuwire_session_proto gpuwire_wire absl::time)

gpuwire_protobuf_classes(admin_sources admin)
add_library(gpuwire_admin_proto STATIC ${admin_sources})
target_link_libraries(gpuwire_admin_proto PUBLIC gpuwire_session_proto)

file(GLOB gateway_sources CONFIGURE_DEPENDS gateway/*.cc)
list(FILTER gateway_sources EXCLUDE REGEX "(_test|/budget|/options|/tenants_file).cc$")
add_executable(gpuwired ${gateway_sources})
target_link_libraries(
  gpuwired PRIVATE gpuwire_gateway_options gpuwire_grpc gpuwire_log gpuwire_admin_proto
                   gRPC::grpc++_reflection absl::flags absl::flags_parse absl::log_initialize
                   absl::log_sink_registry prometheus-cpp::pull)
add_dependencies(gpuwired gpuwire-worker gpuwire_cpu gpuwire_cudnn8)

# The client is a part of it: libgpuwire.so would register session.proto a second time.
file(GLOB command_sources CONFIGURE_DEPENDS admin/*.cc)
add_executable(gpuwire ${command_sources} $<TARGET_OBJECTS:gpuwire_client>)
foreach(library runtime blas dnn driver nvrtc)
  target_sources(gpuwire PRIVATE $<TARGET_OBJECTS:gpuwire_functions_${library}>)
endforeach()
target_include_directories(gpuwire PRIVATE ${PROJECT_SOURCE_DIR}/client-cpp/include)
target_link_libraries(
  gpuwire PRIVATE gpuwire_grpc gpuwire_admin_proto gpuwire_cuda_headers gpuwire_log
                  gpuwire_status_names absl::flags absl::flags_parse absl::flat_hash_map
                  absl::log_initialize)

gpuwire_unit_test(gateway_options_test SOURCES gateway/options_test.cc gateway/tenants_file_test.cc
                                               text_test.cc
                  LIBRARIES gpuwire_gateway_options gpuwire_log)
