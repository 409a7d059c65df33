# Builds on its own against a dist tree: cmake -B build -Dgpuwire_ROOT=path/to/dist
cmake_minimum_required(VERSION 3.24)
project(gpuwire_examples LANGUAGES CXX)

if(NOT TARGET gpuwire::client)
  find_package(gpuwire REQUIRED)
endif()

add_executable(multiply multiply.cc)
target_link_libraries(multiply PRIVATE gpuwire::client)
