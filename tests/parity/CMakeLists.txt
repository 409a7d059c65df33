# The two programs that Java's ParityTest drives.
add_compile_options(-O0)

add_executable(parity_client client.cc functions.cc structs.cc)
target_link_libraries(parity_client PRIVATE gpuwire::client gpuwire_exported_functions
                                            ${CMAKE_DL_LIBS})

add_executable(parity_server messages.cc server.cc
                             ${PROJECT_SOURCE_DIR}/server/gateway/method_table.cc)
target_link_libraries(parity_server PRIVATE gpuwire_grpc gpuwire_session_proto)
