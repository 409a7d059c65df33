cmake_minimum_required(VERSION 3.24)
project(gpuwire VERSION 0.1.0 LANGUAGES CXX)

option(GPUWIRE_TESTS "Build the tests and benchmarks" ON)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
add_compile_options(-Wall -Wextra -Werror)
include_directories(${PROJECT_SOURCE_DIR})

# The build tree is laid out like dist/: gpuwired finds its worker, and the worker its backend, by
# relative paths.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake)
find_package(Threads REQUIRED)
find_package(Protobuf CONFIG REQUIRED)
find_package(gRPC CONFIG REQUIRED)
find_package(OpenSSL 3 REQUIRED)
find_package(absl CONFIG REQUIRED)
find_package(spdlog CONFIG REQUIRED)
find_package(CudaHeaders REQUIRED)
include(Sanitizer)
include(Testing)

set(GPUWIRE_GENERATED ${PROJECT_BINARY_DIR}/generated)

add_subdirectory(common)
add_subdirectory(proto)
add_subdirectory(server)
add_subdirectory(client-cpp)
if(GPUWIRE_TESTS)
  add_subdirectory(tests)
endif()

include(Precompile)
include(Install)
