cmake_minimum_required(VERSION 3.25)
project(fabscope VERSION 0.1.0 LANGUAGES ASM C CXX)

option(FABSCOPE_TESTS "Build the tests and benchmarks" OFF)
option(FABSCOPE_WERROR "Treat compiler warnings as errors" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
# The build type of tests/sanitize.sh. cmake/targets.cmake has the rest of it.
set(CMAKE_CXX_FLAGS_SANITIZED "-DNDEBUG")
string(COMPARE EQUAL ${CMAKE_BUILD_TYPE} Sanitized FABSCOPE_SANITIZE)
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

include(cmake/dependencies.cmake)
include(cmake/targets.cmake)

add_subdirectory(proto)
add_subdirectory(base)
add_subdirectory(client/web)
add_subdirectory(server)
add_subdirectory(client/cli)
include(cmake/packaging.cmake)

if(FABSCOPE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
