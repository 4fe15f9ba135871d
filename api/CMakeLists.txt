ocelot_layer(api SOURCES *.cpp BELOW executive)

add_library(gpuocelot SHARED gpuocelot/ptx_run.cpp)
target_link_libraries(gpuocelot PRIVATE ocelot api_headers keep_statics)
target_precompile_headers(gpuocelot REUSE_FROM ocelot_precompiled)

# include/ocelot holds what programs include: our public headers, and the parts of the IR they need.
set(public ${PROJECT_BINARY_DIR}/include/ocelot)
file(MAKE_DIRECTORY ${public}/api)
foreach(path api/ocelot.h api/pass.h api/trace.h instrumentation/lynx.h
    ocelot/diagnostics.h ocelot/dim3.h ocelot/ir)
  string(REGEX REPLACE "^(ocelot|instrumentation)/" "" name ${path})
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${path} ${public}/${name} SYMBOLIC)
endforeach()

# ocelot_forward(HEADER PATH...): the original Ocelot's paths, with and without its interface/ level.
function(ocelot_forward header)
  foreach(path IN LISTS ARGN)
    string(REPLACE "/" "/interface/" long_path ${path})
    foreach(name ${path} ${long_path})
      if(NOT name STREQUAL header)
        file(CONFIGURE OUTPUT ${public}/${name} CONTENT "#include <ocelot/${header}>\n")
      endif()
    endforeach()
  endforeach()
endfunction()

ocelot_forward(api/ocelot.h api/ocelot.h executive/DeviceProperties.h)
ocelot_forward(api/trace.h trace/TraceGenerator.h trace/TraceEvent.h executive/ExecutableKernel.h)
ocelot_forward(api/pass.h transforms/Pass.h)
