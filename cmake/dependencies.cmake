# Finds each library. One that is missing or too old is built from a pinned release into a prefix
# inside the build folder and found there, so the rest of the build sees imported targets either way.

set(hingewood_dependency_folder ${PROJECT_BINARY_DIR}/dependencies)
set(hingewood_dependency_prefix ${hingewood_dependency_folder}/prefix)
list(APPEND CMAKE_PREFIX_PATH ${hingewood_dependency_prefix})
list(APPEND CMAKE_MODULE_PATH ${CMAKE_CURRENT_LIST_DIR}/find)
set(hingewood_missing_packages "")

# Installs a release into the private prefix. A failure leaves it missing, with the cause in a log.
function(hingewood_build_release name repository tag)
  set(folder ${hingewood_dependency_folder}/${name}-${tag})
  if(NOT EXISTS ${folder}.tar.gz)
    message(STATUS "${name} is not installed; downloading ${repository} ${tag}")
    set(address https://github.com/${repository}/archive/refs/tags/${tag}.tar.gz)
    if(repository MATCHES "^gitlab[.]")
      set(address https://${repository}/-/archive/${tag}/${name}-${tag}.tar.gz)
    endif()
    file(DOWNLOAD ${address} ${folder}.part STATUS status TLS_VERIFY ON INACTIVITY_TIMEOUT 30)
    list(POP_FRONT status code)
    if(NOT code EQUAL 0)
      message(STATUS "The download failed: ${status}")
      return()
    endif()
    file(RENAME ${folder}.part ${folder}.tar.gz)
  endif()

  message(STATUS "Building ${name} ${tag}")
  file(ARCHIVE_EXTRACT INPUT ${folder}.tar.gz DESTINATION ${folder}/source)
  file(GLOB source ${folder}/source/*)
  execute_process(
    COMMAND ${CMAKE_COMMAND} -S ${source} -B ${folder}/build -G ${CMAKE_GENERATOR}
      -DCMAKE_MAKE_PROGRAM=${CMAKE_MAKE_PROGRAM} -DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER}
      -DCMAKE_BUILD_TYPE=Release -DCMAKE_INSTALL_PREFIX=${hingewood_dependency_prefix}
      -DCMAKE_INSTALL_LIBDIR=lib -DCMAKE_POSITION_INDEPENDENT_CODE=ON
      -DCMAKE_POLICY_VERSION_MINIMUM=3.5 -DBUILD_SHARED_LIBS=OFF -DBUILD_TESTING=OFF ${ARGN}
    RESULT_VARIABLE code OUTPUT_FILE ${folder}.log ERROR_FILE ${folder}.log)
  if(code EQUAL 0)
    execute_process(COMMAND ${CMAKE_COMMAND} --build ${folder}/build --target install
      RESULT_VARIABLE code OUTPUT_FILE ${folder}.log ERROR_FILE ${folder}.log)
  endif()
  if(NOT code EQUAL 0)
    message(STATUS "The build failed; see ${folder}.log")
  endif()
endfunction()

# Further arguments are the options of the release's own build.
macro(hingewood_require name minimum debian_package repository tag)
  set(hingewood_minimum_${name} ${minimum})
  find_package(${name} ${minimum} QUIET)
  if(NOT ${name}_FOUND AND HINGEWOOD_DOWNLOAD)
    hingewood_build_release(${name} ${repository} ${tag} ${ARGN})
    foreach(stale INCLUDE_DIR LIBRARY LIBRARY_RELEASE)
      unset(${name}_${stale} CACHE)
    endforeach()
    find_package(${name} ${minimum} QUIET)
  endif()
  if(NOT ${name}_FOUND)
    string(APPEND hingewood_missing_packages " ${debian_package}")
  endif()
endmacro()

# Highway installs its exponential only with the rest of `contrib`.
hingewood_require(hwy 1.0.3 libhwy-dev google/highway 1.2.0
  -DHWY_ENABLE_CONTRIB=ON -DHWY_ENABLE_EXAMPLES=OFF -DHWY_ENABLE_TESTS=OFF)
hingewood_require(TBB 2021.8 libtbb-dev uxlfoundation/oneTBB v2021.13.0
  -DTBB_TEST=OFF -DTBB_STRICT=OFF -DTBBMALLOC_BUILD=OFF)
hingewood_require(fmt 9.1 libfmt-dev fmtlib/fmt 9.1.0 -DFMT_DOC=OFF -DFMT_TEST=OFF)
hingewood_require(ZLIB 1.2.11 zlib1g-dev madler/zlib v1.3.1 -DZLIB_BUILD_EXAMPLES=OFF)
hingewood_require(utf8proc 2.7 libutf8proc-dev JuliaStrings/utf8proc v2.9.0)
hingewood_require(uchardet 0.0.7 libuchardet-dev gitlab.freedesktop.org/uchardet/uchardet v0.0.8
  -DBUILD_BINARY=OFF)
# Built so, it links zlib alone, and runs the programs xz, zstd and bzip2 for their formats.
set(hingewood_archive_options ACL BZip2 CAT CPIO EXPAT LIBB2 LIBXML2 LZ4 LZMA OPENSSL PCREPOSIX
  PCRE2POSIX TAR TEST UNZIP WERROR XATTR ZSTD)
list(TRANSFORM hingewood_archive_options REPLACE ".+" "-DENABLE_\\0=OFF")
hingewood_require(LibArchive 3.6 libarchive-dev libarchive/libarchive v3.7.9
  ${hingewood_archive_options})
# Eigen 5 serves too, but does not answer to a request for 3.4.
find_package(Eigen3 5 QUIET)
if(NOT Eigen3_FOUND)
  hingewood_require(Eigen3 3.4 libeigen3-dev eigen-mirror/eigen 3.4.0 -DEIGEN_BUILD_DOC=OFF)
endif()
hingewood_require(CLI11 2.1 libcli11-dev CLIUtils/CLI11 v2.4.2
  -DCLI11_BUILD_DOCS=OFF -DCLI11_BUILD_EXAMPLES=OFF -DCLI11_BUILD_TESTS=OFF)
hingewood_require(nlohmann_json 3.11 nlohmann-json3-dev nlohmann/json v3.11.3 -DJSON_BuildTests=OFF)
if(HINGEWOOD_BUILD_TESTS)
  hingewood_require(GTest 1.12 libgmock-dev google/googletest v1.14.0)
endif()

if(hingewood_missing_packages)
  message(FATAL_ERROR "Some libraries are missing or too old. On Debian or Ubuntu:\n"
    "  sudo apt-get install${hingewood_missing_packages}")
endif()

# In newer releases, fmt/core.h declares fmt::format only on request.
if(fmt_VERSION VERSION_GREATER_EQUAL 12)
  set_property(TARGET fmt::fmt APPEND
    PROPERTY INTERFACE_COMPILE_DEFINITIONS FMT_DEPRECATED_HEAVY_CORE)
endif()

# iconv is part of the C library on Linux. But a prefix such as conda's has a separate one, whose
# header hides the system's.
find_library(hingewood_separate_iconv iconv)
if(hingewood_separate_iconv)
  set(Iconv_IS_BUILT_IN FALSE)
endif()
find_package(Iconv REQUIRED)
