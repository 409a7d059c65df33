add_compile_options(-O0)

# An object library, so that the watchdog is linked in although nothing names it.
add_library(gpuwire_test_server OBJECT process.cc server.cc site.cc system.cc watchdog.cc)
target_link_libraries(gpuwire_test_server PUBLIC GTest::gmock)

add_library(gpuwire_client_fixture STATIC client_fixture.cc)
target_link_libraries(gpuwire_client_fixture PUBLIC gpuwire::client gpuwire_cuda_headers GTest::gmock)

add_library(gpuwire_protocol_fixture STATIC protocol_fixture.cc reflected_api.cc rpc.cc)
target_link_libraries(gpuwire_protocol_fixture PUBLIC gpuwire_session_proto gRPC::grpc++
                                                      protobuf::libprotobuf GTest::gmock)

# For code that treats every function of the drop-in libraries alike: see exported_functions.h.
set(drop_ins gpuwire_compat_runtime gpuwire_compat_blas gpuwire_compat_dnn
             gpuwire_compat_driver gpuwire_compat_nvrtc)
list(TRANSFORM drop_ins REPLACE ".+" "$<TARGET_FILE:\\0>" OUTPUT_VARIABLE files)
add_custom_command(
  OUTPUT ${EXPORTED}.txt ${EXPORTED}.inc ${EXPORTED}.wrap
  COMMAND ${CMAKE_COMMAND} -DNM=${CMAKE_NM} "-DLIBRARIES=${files}" -DOUTPUT=${EXPORTED}
          -DUNSUPPORTED=${GPUWIRE_GENERATED}/unsupported.txt -P
          ${CMAKE_CURRENT_SOURCE_DIR}/list_functions.cmake
  DEPENDS ${drop_ins} list_functions.cmake
  VERBATIM)
add_custom_target(gpuwire_function_list DEPENDS ${EXPORTED}.txt ${EXPORTED}.inc ${EXPORTED}.wrap)
add_library(gpuwire_exported_functions INTERFACE)
add_dependencies(gpuwire_exported_functions gpuwire_function_list)
target_include_directories(gpuwire_exported_functions INTERFACE ${PROJECT_BINARY_DIR}/tests)
target_link_libraries(gpuwire_exported_functions INTERFACE gpuwire_cuda_headers)
