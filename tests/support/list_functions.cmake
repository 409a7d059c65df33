# Lists the C functions that LIBRARIES export, but those in the file UNSUPPORTED, in three forms:
# OUTPUT.txt has the names, OUTPUT.inc has X(name) for each, and OUTPUT.wrap has the linker's options
# that wrap them.
execute_process(COMMAND ${NM} --dynamic --defined-only ${LIBRARIES} OUTPUT_VARIABLE symbols
                COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL " [TWi] [A-Za-z0-9_]+" names "${symbols}")
list(TRANSFORM names REPLACE "^ . " "")
list(SORT names)
file(STRINGS ${UNSUPPORTED} unsupported)
list(REMOVE_ITEM names ${unsupported})

# A file that comes out the same is left alone, so that nothing is compiled again.
function(write extension line)
  list(TRANSFORM names REPLACE ".+" "${line}\n" OUTPUT_VARIABLE lines)
  string(JOIN "" text ${lines})
  file(CONFIGURE OUTPUT ${OUTPUT}.${extension} CONTENT "${text}")
endfunction()

write(txt "\\0")
write(inc "X(\\0)")
write(wrap "--wrap=\\0")
