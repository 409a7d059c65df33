# A user's project that builds the client from source: -DREPOSITORY=URL, and multiply.cc beside this.
cmake_minimum_required(VERSION 3.24)
project(fetching LANGUAGES CXX)

include(FetchContent)
FetchContent_Declare(gpuwire GIT_REPOSITORY ${REPOSITORY} GIT_TAG main)
FetchContent_MakeAvailable(gpuwire)

if(TARGET gpuwired OR CMAKE_BUILD_TYPE)
  message(FATAL_ERROR "gpuwire has added its server, or chosen this project's build type.")
endif()

add_executable(multiply multiply.cc)
target_link_libraries(multiply PRIVATE gpuwire::client)
