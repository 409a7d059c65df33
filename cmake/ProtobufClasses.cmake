# gpuwire_protobuf_classes(VARIABLE name...): compiles gpuwire/v1/NAME.proto to protobuf's own C++
# classes. Operations have none: they would be most of the build time.
function(gpuwire_protobuf_classes variable)
  set(outputs "")
  foreach(name IN LISTS ARGN)
    set(proto ${PROJECT_SOURCE_DIR}/proto/gpuwire/v1/${name}.proto)
    set(stem ${GPUWIRE_GENERATED}/gpuwire/v1/${name})
    add_custom_command(
      OUTPUT ${stem}.pb.cc ${stem}.pb.h
      COMMAND protobuf::protoc -I${PROJECT_SOURCE_DIR}/proto --cpp_out=${GPUWIRE_GENERATED} ${proto}
      DEPENDS ${proto})
    list(APPEND outputs ${stem}.pb.cc ${stem}.pb.h)
  endforeach()
  set(${variable} ${outputs} PARENT_SCOPE)
endfunction()
