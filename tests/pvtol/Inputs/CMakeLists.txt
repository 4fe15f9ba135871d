cmake_minimum_required(VERSION 3.25)
project(Client CXX)
find_package(Ocelot 0.1 REQUIRED)

add_executable(snippet snippet.cpp)
target_compile_options(snippet PRIVATE -Wall -Wextra -Wpedantic -Wshadow -Werror)
target_link_libraries(snippet Ocelot::pvtol)

add_executable(device_name device_name.cpp)
target_link_libraries(device_name Ocelot::ocelot)
