cmake_minimum_required(VERSION 3.25)
project(hingewood VERSION 0.2.0 LANGUAGES CXX)

option(HINGEWOOD_BUILD_TESTS "Build the C++ tests and examples" OFF)
option(HINGEWOOD_BUILD_PYTHON "Build the Python module" OFF)
option(HINGEWOOD_BUILD_FUZZERS "Build the libFuzzer targets; needs Clang" OFF)
option(HINGEWOOD_CHECK_ODR "Fail the build if a type is defined twice; needs GCC" OFF)
option(HINGEWOOD_DOWNLOAD "Download and build the libraries that are not installed" ON)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# What is installed must find the libraries of a prefix such as conda's.
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

find_program(CCACHE_PROGRAM ccache)
if(CCACHE_PROGRAM AND NOT DEFINED CMAKE_CXX_COMPILER_LAUNCHER)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${CCACHE_PROGRAM})
endif()

include(cmake/dependencies.cmake)

# Fused multiply-adds are spelled out in the kernels, so that a sum has the same bits on every path.
add_compile_options(-Wall -Wextra -Wshadow -ffp-contract=off -fno-semantic-interposition)

file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS src/*.cpp)
add_library(hingewood STATIC ${library_sources})
add_library(hingewood::hingewood ALIAS hingewood)
target_compile_features(hingewood PUBLIC cxx_std_20)
target_compile_definitions(hingewood PRIVATE HINGEWOOD_VERSION="${PROJECT_VERSION}")
target_include_directories(hingewood
  PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:include>
  PRIVATE src)
target_link_libraries(hingewood PRIVATE hwy::hwy TBB::tbb fmt::fmt utf8proc::utf8proc
  uchardet::libuchardet LibArchive::LibArchive ZLIB::ZLIB Iconv::Iconv
  # These are headers alone, so whoever links the installed library can do without them.
  $<BUILD_INTERFACE:Eigen3::Eigen> $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
# Parsing these again for each file would be a quarter of the build.
set(common_headers <algorithm> <chrono> <cmath> <filesystem> <functional> <map> <memory> <mutex>
  <numeric> <optional> <span> <string> <unordered_map> <variant> <vector> <fmt/core.h>)
target_precompile_headers(hingewood PRIVATE ${common_headers})

add_subdirectory(cli)
include(cmake/install.cmake)

if(HINGEWOOD_BUILD_PYTHON)
  add_subdirectory(python)
endif()

if(HINGEWOOD_CHECK_ODR)
  include(cmake/odr.cmake)
endif()

if(HINGEWOOD_BUILD_TESTS)
  enable_testing()
  add_subdirectory(bench)
  add_subdirectory(examples)
  add_subdirectory(tests)
endif()

if(HINGEWOOD_BUILD_FUZZERS)
  add_subdirectory(tests/fuzz)
endif()
