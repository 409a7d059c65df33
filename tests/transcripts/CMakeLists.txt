# A program that links this records its calls of every function that the drop-in libraries export.
add_library(gpuwire_recorder STATIC outputs.cc recorder.cc wrappers.cc)
target_link_libraries(gpuwire_recorder PRIVATE gpuwire_exported_functions)
target_compile_options(gpuwire_recorder PRIVATE -O0)
# The wrappers' weak references would not keep a library.
target_link_options(gpuwire_recorder INTERFACE LINKER:@${EXPORTED}.wrap LINKER:--no-as-needed)

add_library(gpuwire_transcript_checks STATIC exceptions.cc identical.cc statuses.cc transcript.cc)
target_link_libraries(gpuwire_transcript_checks PUBLIC absl::strings)
target_compile_options(gpuwire_transcript_checks PRIVATE -O1)

add_executable(check_transcripts main.cc)
target_link_libraries(check_transcripts PRIVATE gpuwire_transcript_checks)

gpuwire_unit_test(transcripts_test SOURCES checks_test.cc LIBRARIES gpuwire_transcript_checks)
