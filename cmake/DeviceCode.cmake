find_program(OCELOT_CLANG clang-22 REQUIRED)
set(OCELOT_PTX_FLAGS --target=nvptx64-nvidia-cuda -march=sm_75 --cuda-feature=+ptx80 -O2
  -ffreestanding -ffp-contract=off -fno-math-errno -fno-slp-vectorize -fno-verbose-asm)

# ocelot_embed_text(TARGET FILE NAMESPACE NAME): the target gets the file as the string
# NAMESPACE::NAME.
function(ocelot_embed_text target file namespace name)
  set(source ${CMAKE_CURRENT_BINARY_DIR}/${target}_${name}.cpp)
  set(embed ${PROJECT_SOURCE_DIR}/cmake/EmbedText.cmake)
  add_custom_command(
    OUTPUT ${source}
    COMMAND ${CMAKE_COMMAND} -DTEXT=${file} -DSOURCE=${source} -DNAMESPACE=${namespace}
      -DNAME=${name} -P ${embed}
    DEPENDS ${file} ${embed}
    VERBATIM)
  target_sources(${target} PRIVATE ${source})
endfunction()

# ocelot_embed_ptx(TARGET SOURCE NAMESPACE NAME [FLAG...]): likewise for the PTX of plain C++.
function(ocelot_embed_ptx target source namespace name)
  ocelot_compile_ptx(${target} ${CMAKE_CURRENT_SOURCE_DIR}/${source} ${namespace} ${name}
    ${OCELOT_PTX_FLAGS} -std=c++20 -fno-exceptions -Wall -Wextra -Werror -I ${PROJECT_SOURCE_DIR} ${ARGN})
endfunction()

# The same with a full path, and no flags but those given.
function(ocelot_compile_ptx target source namespace name)
  set(stem ${CMAKE_CURRENT_BINARY_DIR}/${target}_${name})
  cmake_path(GET source FILENAME file)
  add_custom_command(
    OUTPUT ${stem}.ptx
    COMMAND ${OCELOT_CLANG} ${ARGN} -MD -MF ${stem}.d -S ${source} -o ${stem}.ptx
    DEPENDS ${source}
    DEPFILE ${stem}.d
    COMMENT "Compiling ${file} to PTX"
    VERBATIM)
  ocelot_embed_text(${target} ${stem}.ptx ${namespace} ${name})
endfunction()
