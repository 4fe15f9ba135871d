# `cmake --install` gives a tree that can be moved: each binary finds the others relative to itself.
include(CMakePackageConfigHelpers)

# ocelot_install(DESTINATION WAY_TO_LIB TARGET...): those of the targets that this build has.
function(ocelot_install destination way_to_lib)
  foreach(target IN LISTS ARGN)
    if(TARGET ${target})
      set_target_properties(${target} PROPERTIES INSTALL_RPATH "$ORIGIN${way_to_lib}")
      set(export)
      if(target MATCHES "^(ocelot|pvtol)$")
        set(export EXPORT Ocelot)
      endif()
      install(TARGETS ${target} ${export} DESTINATION ${destination})
    endif()
  endforeach()
endfunction()

get_property(plugins GLOBAL PROPERTY OCELOT_PLUGINS)
ocelot_install(bin /../lib ocelot_command)
ocelot_install(lib "" ocelot pvtol gpuocelot ocelot_preload cudart12 cudart13 driver)
ocelot_install(lib/ocelot /.. ${plugins})

# ocelot_install_link_scripts(MAJOR DESTINATION WAY_TO_LIB): what `nvcc -L` takes in place of
# NVIDIA's runtime. A linker looks for a script's inputs beside the script.
function(ocelot_install_link_scripts major destination way_to_lib)
  if(TARGET cudart${major})
    set(script ${PROJECT_BINARY_DIR}/install/cudart${major}.ld)
    file(CONFIGURE OUTPUT ${script} CONTENT "INPUT(\"${way_to_lib}libcudart.so.${major}\")\n")
    foreach(name libcudart_static.a libcudart.so)
      install(FILES ${script} DESTINATION ${destination} RENAME ${name})
    endforeach()
  endif()
endfunction()

ocelot_install_link_scripts(13 lib "")
ocelot_install_link_scripts(12 lib/cuda12 ../)
if(TARGET driver)
  install(FILES ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/libcuda.so DESTINATION lib)
endif()

file(GLOB headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/pvtol/*.h)
install(FILES ${headers} DESTINATION include/pvtol)
# The build's include/ocelot is mostly links into the sources, which install() would keep as links.
install(CODE "set(public [[${PROJECT_BINARY_DIR}/include/ocelot]])")
install(CODE [[
  cmake_policy(SET CMP0009 NEW)
  file(GLOB_RECURSE headers FOLLOW_SYMLINKS RELATIVE ${public} ${public}/*)
  list(FILTER headers EXCLUDE REGEX "\\.cpp$")
  foreach(header IN LISTS headers)
    file(REAL_PATH ${public}/${header} source)
    get_filename_component(folder ${header} DIRECTORY)
    get_filename_component(name ${header} NAME)
    file(INSTALL ${source} DESTINATION ${CMAKE_INSTALL_PREFIX}/include/ocelot/${folder} RENAME ${name})
  endforeach()
]])

target_compile_features(ocelot INTERFACE cxx_std_20)
target_include_directories(ocelot INTERFACE $<INSTALL_INTERFACE:include>)
install(EXPORT Ocelot NAMESPACE Ocelot:: FILE OcelotConfig.cmake DESTINATION lib/cmake/Ocelot)
write_basic_package_version_file(${PROJECT_BINARY_DIR}/install/OcelotConfigVersion.cmake
  COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/install/OcelotConfigVersion.cmake DESTINATION lib/cmake/Ocelot)
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE ${PROJECT_SOURCE_DIR}/configure.ocelot
  DESTINATION share/ocelot)
