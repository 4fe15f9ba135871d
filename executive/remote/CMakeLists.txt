find_package(PkgConfig REQUIRED)
pkg_check_modules(grpc REQUIRED IMPORTED_TARGET grpc++ protobuf-lite libcrypto)
find_program(OCELOT_PROTOC protoc REQUIRED)

set(generated ${CMAKE_CURRENT_BINARY_DIR}/generated)
file(MAKE_DIRECTORY ${generated})
add_custom_command(OUTPUT ${generated}/protocol.pb.cc ${generated}/protocol.pb.h
  COMMAND ${OCELOT_PROTOC} --cpp_out ${generated} -I ${CMAKE_CURRENT_SOURCE_DIR} protocol.proto
  DEPENDS protocol.proto VERBATIM)
set_source_files_properties(${generated}/protocol.pb.cc PROPERTIES COMPILE_OPTIONS -w)

# Both ends are in the one plugin, so that nothing else loads gRPC.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
ocelot_plugin(remote ${sources} ${generated}/protocol.pb.cc)
target_link_libraries(remote_device PRIVATE PkgConfig::grpc)
include(${PROJECT_SOURCE_DIR}/cmake/CudaHeaders.cmake)
ocelot_find_oldest_cuda_headers(cuda_headers)
target_include_directories(remote_device SYSTEM PRIVATE ${generated} ${cuda_headers})
