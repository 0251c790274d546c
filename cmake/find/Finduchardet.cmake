# Debian's uchardet comes with no CMake package.

find_path(uchardet_INCLUDE_DIR uchardet/uchardet.h)
find_library(uchardet_LIBRARY uchardet)
cmake_path(GET uchardet_LIBRARY PARENT_PATH uchardet_folder)
if(EXISTS ${uchardet_folder}/pkgconfig/uchardet.pc)
  file(STRINGS ${uchardet_folder}/pkgconfig/uchardet.pc uchardet_VERSION REGEX "^Version: ")
  string(REPLACE "Version: " "" uchardet_VERSION "${uchardet_VERSION}")
endif()

include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(uchardet
  REQUIRED_VARS uchardet_LIBRARY uchardet_INCLUDE_DIR VERSION_VAR uchardet_VERSION)
if(uchardet_FOUND AND NOT TARGET uchardet::libuchardet)
  add_library(uchardet::libuchardet UNKNOWN IMPORTED)
  set_target_properties(uchardet::libuchardet PROPERTIES
    IMPORTED_LOCATION ${uchardet_LIBRARY} INTERFACE_INCLUDE_DIRECTORIES ${uchardet_INCLUDE_DIR})
endif()
