find_package(nlohmann_json REQUIRED)
ocelot_layer(executive SOURCES *.cpp cpu/*.cpp debug/*.cpp opengl/*.cpp
  profile/*.cpp record/*.cpp switching/*.cpp check/suppressions.cpp BELOW instrumentation LIBRARIES nlohmann_json::nlohmann_json)

# Only the headers. The functions come from the program's own context.
find_path(OCELOT_GL_INCLUDE_DIR GL/glext.h REQUIRED)
target_include_directories(executive_headers SYSTEM INTERFACE ${OCELOT_GL_INCLUDE_DIR})

# For libocelot, the front doors and every device's plugin.
add_library(keep_statics OBJECT linking/keep_statics.cpp)
target_link_options(keep_statics INTERFACE LINKER:--wrap=__cxa_atexit LINKER:-z,nodelete)
target_link_libraries(ocelot PRIVATE keep_statics)
