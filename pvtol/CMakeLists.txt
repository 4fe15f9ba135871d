ocelot_headers(pvtol executive)

# The headers of this folder are public, and those of its subfolders are not.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(pvtol SHARED ${sources})
add_library(Ocelot::pvtol ALIAS pvtol)
target_link_libraries(pvtol PRIVATE ocelot pvtol_headers)
target_link_options(pvtol PRIVATE LINKER:-z,defs LINKER:-z,nodelete LINKER:-Bsymbolic-functions)
target_precompile_headers(pvtol REUSE_FROM ocelot_precompiled)
target_compile_features(pvtol INTERFACE cxx_std_20)
target_include_directories(pvtol INTERFACE
  $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/layers/pvtol> $<INSTALL_INTERFACE:include>)
