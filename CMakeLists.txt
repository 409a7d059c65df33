cmake_minimum_required(VERSION 3.24)
project(gpuwire VERSION 0.1.0 LANGUAGES CXX)

include(CMakeDependentOption)
option(GPUWIRE_BUILD_CLIENT "Build the C++ client, and not only protoc's plugin" ON)
cmake_dependent_option(GPUWIRE_BUILD_SERVER "Build the server" ${PROJECT_IS_TOP_LEVEL}
                       GPUWIRE_BUILD_CLIENT OFF)
cmake_dependent_option(GPUWIRE_TESTS "Build the tests and benchmarks" ${PROJECT_IS_TOP_LEVEL}
                       GPUWIRE_BUILD_SERVER OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
if(PROJECT_IS_TOP_LEVEL)
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release)
  endif()
  set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
  add_compile_options(-Wall -Wextra -Werror)
endif()
# Abseil's headers must see what its libraries were built with, in a debug build too.
add_compile_definitions($<$<NOT:$<CONFIG:Release>>:NDEBUG>)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL aarch64)
  add_compile_options(-fsigned-char) # As on x86-64.
endif()
include_directories(${PROJECT_SOURCE_DIR})

# The build tree is laid out like dist/: gpuwired finds its worker, and the worker its backend, by
# relative paths.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

list(PREPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake)
# A package below sets this, and the flag would then appear at the second configure and rebuild all.
set(THREADS_PREFER_PTHREAD_FLAG ON)
find_package(Threads REQUIRED)
find_package(Protobuf CONFIG REQUIRED)
find_package(absl CONFIG REQUIRED)
include(Sanitizer)
include(Testing)

set(GPUWIRE_GENERATED ${PROJECT_BINARY_DIR}/generated)
file(MAKE_DIRECTORY ${GPUWIRE_GENERATED})
include(ProtobufClasses)

add_subdirectory(proto/plugin)
if(GPUWIRE_BUILD_CLIENT)
  find_package(gRPC CONFIG REQUIRED)
  find_package(OpenSSL 3 REQUIRED)
  find_package(CudaHeaders REQUIRED)
  add_subdirectory(common)
  add_subdirectory(proto)
  add_subdirectory(client-cpp)
endif()
if(GPUWIRE_BUILD_SERVER)
  add_subdirectory(server)
endif()
if(GPUWIRE_TESTS)
  add_subdirectory(tests)
endif()

include(Precompile)
if(GPUWIRE_BUILD_SERVER)
  include(Install)
endif()
