set(GPUWIRE_SANITIZER "" CACHE STRING "What to pass to -fsanitize, such as address,undefined or thread")
if(GPUWIRE_SANITIZER)
  set(CMAKE_CXX_FLAGS_RELEASE "-O0 -g1 -DNDEBUG")
  add_compile_options(-fsanitize=${GPUWIRE_SANITIZER} -fno-sanitize-recover=all)
  add_link_options(-fsanitize=${GPUWIRE_SANITIZER})
  # Abseil's tables must keep the layout that they have in the libraries, which are not sanitized.
  add_compile_definitions(NDEBUG_SANITIZER)
endif()

if(GPUWIRE_SANITIZER STREQUAL thread)
  add_compile_options(-Wno-tsan) # Abseil's flags use fences.
  add_library(gpuwire_thread_sanitizer STATIC tests/support/thread_sanitizer.cc)
  target_link_libraries(gpuwire_thread_sanitizer PRIVATE absl::synchronization)
  link_libraries(gpuwire_thread_sanitizer)
endif()

if(GPUWIRE_SANITIZER MATCHES undefined)
  # With these checks, GCC cannot compile Abseil's tables. ASan still catches the use of a null pointer.
  add_compile_options(-fno-sanitize=null,nonnull-attribute,returns-nonnull-attribute)
  add_compile_options(-fno-sanitize=enum) # CUDA's C functions take any number for an enum.
endif()
