# Builds by itself against an installed Ocelot, or as a part of it.
cmake_minimum_required(VERSION 3.25)
project(PvtolExamples CXX)

if(NOT TARGET Ocelot::pvtol)
  find_package(Ocelot REQUIRED)
endif()

foreach(name radar stereo)
  add_executable(${name} ${name}.cpp)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  target_link_libraries(${name} PRIVATE Ocelot::pvtol)
endforeach()
