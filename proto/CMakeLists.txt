file(GLOB_RECURSE protos CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.proto)
list(TRANSFORM protos PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/ OUTPUT_VARIABLE proto_paths)
# grpcurl can call the built-in health service only if its descriptor is linked in.
list(APPEND protos grpc/health/v1/health.proto)

list(TRANSFORM protos REPLACE "\\.proto$" ".pb.cc" OUTPUT_VARIABLE message_sources)
list(TRANSFORM protos REPLACE "\\.proto$" ".grpc.pb.cc" OUTPUT_VARIABLE service_sources)
list(TRANSFORM message_sources PREPEND ${CMAKE_CURRENT_BINARY_DIR}/)
list(TRANSFORM service_sources PREPEND ${CMAKE_CURRENT_BINARY_DIR}/)
list(TRANSFORM message_sources REPLACE "\\.cc$" ".h" OUTPUT_VARIABLE message_headers)
list(TRANSFORM service_sources REPLACE "\\.cc$" ".h" OUTPUT_VARIABLE service_headers)

# Only the files that differ are replaced, so that one changed message does not rebuild everything.
set(fresh ${CMAKE_CURRENT_BINARY_DIR}/fresh)
file(MAKE_DIRECTORY ${fresh})
add_custom_command(
  OUTPUT ${message_sources} ${service_sources} ${message_headers} ${service_headers}
  COMMAND protobuf::protoc -I ${CMAKE_CURRENT_SOURCE_DIR} -I ${FABSCOPE_GRPC_PROTO_DIR}
          --cpp_out=${fresh} --grpc_out=${fresh}
          --plugin=protoc-gen-grpc=$<TARGET_FILE:gRPC::grpc_cpp_plugin> ${protos}
  COMMAND ${CMAKE_COMMAND} -DFROM=${fresh} -DTO=${CMAKE_CURRENT_BINARY_DIR} -P ${PROJECT_SOURCE_DIR}/cmake/copy_changed.cmake
  DEPENDS ${proto_paths}
  COMMENT "Generating code from the .proto files")

add_library(fabscope_messages STATIC ${message_sources})
target_include_directories(fabscope_messages SYSTEM PUBLIC ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(fabscope_messages PUBLIC protobuf::libprotobuf)
target_precompile_headers(fabscope_messages PRIVATE <google/protobuf/generated_message_reflection.h>
                          <google/protobuf/map_field_inl.h> <google/protobuf/wire_format.h>)

list(FILTER service_sources INCLUDE REGEX "/fabscope/v1/")
add_library(fabscope_services STATIC ${service_sources})
target_link_libraries(fabscope_services PUBLIC fabscope_messages gRPC::grpc++)

set_target_properties(fabscope_services PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
