find_package(GTest REQUIRED)

# ocelot_unit_tests(FOLDER [LIBRARY...]): one GoogleTest program from tests/FOLDER/*_test.cpp.
function(ocelot_unit_tests folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*_test.cpp)
  add_executable(${folder}_tests ${sources})
  set_target_properties(${folder}_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  target_link_libraries(${folder}_tests PRIVATE ocelot ${folder}_headers GTest::gmock_main ${ARGN})
  target_precompile_headers(${folder}_tests PRIVATE <gmock/gmock.h> <fmt/format.h>)
  add_test(NAME ${folder}_units COMMAND ${folder}_tests --gtest_brief=1)
endfunction()

ocelot_unit_tests(ocelot ${OCELOT_LZ4_LIBRARY} ${OCELOT_ZSTD_LIBRARY})
target_compile_definitions(ocelot_tests PRIVATE
  OCELOT_SOURCE_DIR="${PROJECT_SOURCE_DIR}" OCELOT_SCRATCH_DIR="${CMAKE_CURRENT_BINARY_DIR}")
ocelot_unit_tests(transforms)
add_executable(write_recorder instructions/recorder/write_recorder.cpp)
set_target_properties(write_recorder PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(write_recorder PRIVATE ocelot ocelot_headers)
ocelot_unit_tests(instrumentation)
add_executable(launch_ptx instrumentation/launch_ptx.cpp)
set_target_properties(launch_ptx PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(launch_ptx PRIVATE ocelot api_headers)
# A test builds it outside the tree. This tells the linter how.
add_library(example_plugin OBJECT EXCLUDE_FROM_ALL ${PROJECT_SOURCE_DIR}/examples/lynx/plugin/imbalance.cpp)
target_include_directories(example_plugin PRIVATE ${PROJECT_BINARY_DIR}/include)
ocelot_unit_tests(executive)
target_sources(executive_tests PRIVATE ${PROJECT_SOURCE_DIR}/executive/check/knowledge.cpp)
add_subdirectory(pvtol)
ocelot_unit_tests(api)
set_tests_properties(api_units PROPERTIES ENVIRONMENT OCELOT_DEVICE=emulated)
if(OCELOT_WITH_LLVM)
  add_test(NAME api_units_llvm COMMAND api_tests --gtest_brief=1)
  set_tests_properties(api_units_llvm PROPERTIES ENVIRONMENT OCELOT_DEVICE=llvm)
  # A GPU has no host functions or workers, and only a reset clears its errors.
  add_test(NAME api_units_nvidia
    COMMAND api_tests --gtest_brief=1 --gtest_filter=-*Host*:*Worker*:*ClearingErrors*)
  set_tests_properties(api_units_nvidia PROPERTIES ENVIRONMENT
    "OCELOT_DEVICE=nvidia;OCELOT_NVIDIA_DRIVER=${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/libcuda.so.1")
  add_subdirectory(executive/multicore)
endif()

find_program(OCELOT_LIT lit PATHS /usr/lib/llvm-22/bin NO_DEFAULT_PATH REQUIRED)
add_test(NAME lit
  COMMAND ${OCELOT_LIT} --succinct --verbose --param build=${PROJECT_BINARY_DIR} ${CMAKE_CURRENT_SOURCE_DIR})
