add_compile_options(-O0)

# An object library, so that the watchdog is linked in although nothing names it.
add_library(gpuwire_test_server OBJECT process.cc server.cc system.cc watchdog.cc)
target_link_libraries(gpuwire_test_server PUBLIC GTest::gmock)

add_library(gpuwire_client_fixture STATIC client_fixture.cc)
target_link_libraries(gpuwire_client_fixture PUBLIC gpuwire::client gpuwire_cuda_headers GTest::gmock)

add_library(gpuwire_protocol_fixture STATIC protocol_fixture.cc reflected_api.cc rpc.cc)
target_link_libraries(gpuwire_protocol_fixture PUBLIC gpuwire_session_proto gRPC::grpc++
                                                      protobuf::libprotobuf GTest::gmock)
