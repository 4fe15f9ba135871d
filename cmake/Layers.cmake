# A layer is a top-level folder. Its headers are reached through a directory that holds one link, to
# that folder, so an include of a layer that a target does not name fails to compile.

add_library(ocelot_options INTERFACE)
target_compile_options(ocelot_options INTERFACE
  -Wall -Wextra -Wshadow -Werror -Wno-missing-field-initializers -ffp-contract=off
  -fno-semantic-interposition
  "$<$<CXX_COMPILER_ID:Clang>:SHELL:-Xclang -fno-pch-timestamp>")
target_link_libraries(ocelot_options INTERFACE fmt::fmt Threads::Threads)

file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/precompiled.cpp CONTENT "")
add_library(ocelot_precompiled OBJECT ${PROJECT_BINARY_DIR}/precompiled.cpp)
target_link_libraries(ocelot_precompiled PRIVATE ocelot_options)
target_precompile_headers(ocelot_precompiled PRIVATE
  <algorithm> <array> <atomic> <filesystem> <functional> <map> <memory> <mutex> <optional> <ranges>
  <set> <span> <string> <thread> <unordered_map> <unordered_set> <variant> <vector> <fmt/format.h>)

# ocelot_headers(FOLDER [BELOW...]): defines FOLDER_headers, which shows FOLDER and the layers BELOW.
function(ocelot_headers folder)
  set(root ${PROJECT_BINARY_DIR}/layers/${folder})
  file(MAKE_DIRECTORY ${root})
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${folder} ${root}/${folder} SYMBOLIC)
  add_library(${folder}_headers INTERFACE)
  target_include_directories(${folder}_headers INTERFACE ${root})
  list(TRANSFORM ARGN APPEND _headers)
  target_link_libraries(${folder}_headers INTERFACE ocelot_options ${ARGN})
endfunction()

# ocelot_layer(FOLDER SOURCES PATTERN... [BELOW FOLDER...] [LIBRARIES TARGET...]): compiles the
# sources as FOLDER_layer, a part of libocelot.
function(ocelot_layer folder)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;BELOW;LIBRARIES")
  ocelot_headers(${folder} ${arg_BELOW})
  file(GLOB sources CONFIGURE_DEPENDS ${arg_SOURCES})
  if(sources)
    add_library(${folder}_layer OBJECT ${sources})
    target_link_libraries(${folder}_layer PRIVATE ${folder}_headers ${arg_LIBRARIES})
    target_precompile_headers(${folder}_layer REUSE_FROM ocelot_precompiled)
    target_link_libraries(ocelot PRIVATE ${folder}_layer)
  endif()
endfunction()

# ocelot_plugin(NAME SOURCE...): lib/ocelot/NAME.so, as the target NAME_device.
function(ocelot_plugin name)
  add_library(${name}_device MODULE ${ARGN})
  set_property(GLOBAL APPEND PROPERTY OCELOT_PLUGINS ${name}_device)
  set_target_properties(${name}_device PROPERTIES
    PREFIX "" OUTPUT_NAME ${name} LIBRARY_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/ocelot)
  target_link_libraries(${name}_device PRIVATE ocelot executive_headers keep_statics)
  target_link_options(${name}_device PRIVATE LINKER:--gc-sections,--as-needed,-z,defs
    LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/plugin_exports.map)
  target_precompile_headers(${name}_device REUSE_FROM ocelot_precompiled)
endfunction()
