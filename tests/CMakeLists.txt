set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
set(EXPORTED ${PROJECT_BINARY_DIR}/tests/exported) # The lists of support/list_functions.cmake.

add_subdirectory(conformance)
add_subdirectory(benchmarks) # After conformance, which finds NVIDIA's libraries.
add_subdirectory(faults)
add_subdirectory(integration)
add_subdirectory(parity)
add_subdirectory(support)
add_subdirectory(transcripts)

add_subdirectory(../client-cpp/examples examples)
set_target_properties(multiply PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/examples)

# Suites that need a server. Without a GPU, those on the cuda backend are reported as skipped.
function(add_suites backend)
  foreach(suite IN LISTS ARGN)
    add_test(NAME ${backend}.${suite} COMMAND ${PROJECT_SOURCE_DIR}/scripts/suite.sh
                                              ${PROJECT_BINARY_DIR} ${backend} ${suite})
    set_tests_properties(${backend}.${suite} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 1200
                                                        RESOURCE_LOCK ${backend})
  endforeach()
endfunction()

add_suites(cpu conformance-auto conformance-wait example)
add_suites(cuda conformance-native conformance-auto conformance-wait example client protocol)
