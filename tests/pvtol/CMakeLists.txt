file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(pvtol_tests ${sources})
set_target_properties(pvtol_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
target_link_libraries(pvtol_tests PRIVATE pvtol ocelot api_headers GTest::gmock)
target_compile_options(pvtol_tests PRIVATE -O0)  # The time goes into compiling kernels.
target_precompile_headers(pvtol_tests PRIVATE <gmock/gmock.h> <complex> <random>)
