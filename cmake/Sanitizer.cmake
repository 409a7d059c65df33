set(GPUWIRE_SANITIZER "" CACHE STRING "What to pass to -fsanitize, such as address,undefined or thread")
if(GPUWIRE_SANITIZER)
  set(CMAKE_CXX_FLAGS_RELEASE "-O0 -g1 -DNDEBUG")
  add_compile_options(-fsanitize=${GPUWIRE_SANITIZER} -fno-sanitize-recover=all)
  add_link_options(-fsanitize=${GPUWIRE_SANITIZER})
  # Abseil's tables must keep the layout that they have in the libraries, which are not sanitized.
  add_compile_definitions(NDEBUG_SANITIZER)
endif()
