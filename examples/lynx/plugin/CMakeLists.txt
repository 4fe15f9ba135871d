# cmake -S . -B build -DOCELOT_INCLUDE_DIR=PREFIX/include && cmake --build build
# ocelot run --instrument build/libimbalance.so ./app
cmake_minimum_required(VERSION 3.25)
project(imbalance CXX)

find_path(OCELOT_INCLUDE_DIR ocelot/lynx.h REQUIRED)
add_library(imbalance MODULE imbalance.cpp)
target_compile_features(imbalance PRIVATE cxx_std_17)
target_include_directories(imbalance PRIVATE ${OCELOT_INCLUDE_DIR})
