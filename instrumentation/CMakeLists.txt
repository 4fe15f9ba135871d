find_package(nlohmann_json REQUIRED)
ocelot_layer(instrumentation SOURCES *.cpp specification/*.cpp reports/*.cpp
  BELOW transforms LIBRARIES nlohmann_json::nlohmann_json)
ocelot_embed_text(instrumentation_layer ${CMAKE_CURRENT_SOURCE_DIR}/specification/prelude.h
  ocelot::instrumentation kPrelude)
ocelot_embed_text(instrumentation_layer ${CMAKE_CURRENT_SOURCE_DIR}/reports/page.css
  ocelot::instrumentation kPageStyle)

set(flags ${OCELOT_PTX_FLAGS} -x c -std=gnu17 -ftrivial-auto-var-init=zero -fwrapv
  -fno-strict-aliasing -fno-jump-tables -Werror=int-conversion -fmacro-backtrace-limit=1)
list(JOIN flags " " words)
set_source_files_properties(specification/clang.cpp PROPERTIES
  COMPILE_DEFINITIONS "OCELOT_SPECIFICATION_FLAGS=\"${words}\"" SKIP_PRECOMPILE_HEADERS ON)

# The built-in tools are specifications like any other, but need no clang where they run.
add_executable(split_specification tools/split.cpp specification/splitter.cpp specification/tokens.cpp
  specification/language.cpp ../ocelot/diagnostics.cpp ../ocelot/files.cpp)
set_target_properties(split_specification PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(split_specification PRIVATE instrumentation_headers)

set(prelude ${CMAKE_CURRENT_SOURCE_DIR}/specification/prelude.h)
file(GLOB specifications CONFIGURE_DEPENDS tools/*.c)
foreach(specification IN LISTS specifications)
  cmake_path(GET specification STEM tool)
  set(split ${CMAKE_CURRENT_BINARY_DIR}/${tool}.c)
  add_custom_command(OUTPUT ${split} COMMAND split_specification ${specification} ${prelude} ${split}
    DEPENDS split_specification ${specification} ${prelude} VERBATIM)
  ocelot_compile_ptx(instrumentation_layer ${split} ocelot::instrumentation kPtx_${tool} ${flags} -Werror)
  ocelot_embed_text(instrumentation_layer ${specification} ocelot::instrumentation kText_${tool})
endforeach()
