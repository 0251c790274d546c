# What `cmake --install` puts in place. A wheel takes only the command from here.

if(SKBUILD)
  install(TARGETS hingewood_cli RUNTIME DESTINATION hingewood/bin)
  install(PROGRAMS python/launcher.py DESTINATION ${SKBUILD_SCRIPTS_DIR} RENAME hingewood)
  return()
endif()

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/hingewood)

install(TARGETS hingewood_cli)
install(TARGETS hingewood EXPORT hingewood-targets)
install(DIRECTORY include/hingewood TYPE INCLUDE)
install(EXPORT hingewood-targets NAMESPACE hingewood:: DESTINATION ${package_folder})

write_basic_package_version_file(hingewood-config-version.cmake COMPATIBILITY SameMajorVersion)
configure_file(cmake/hingewood-config.cmake.in hingewood-config.cmake @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/hingewood-config.cmake
  ${PROJECT_BINARY_DIR}/hingewood-config-version.cmake DESTINATION ${package_folder})
install(DIRECTORY cmake/find DESTINATION ${package_folder})

# The library is static, so whoever links it needs the downloaded libraries too.
if(EXISTS ${hingewood_dependency_prefix})
  install(DIRECTORY ${hingewood_dependency_prefix}/ DESTINATION ${package_folder}/dependencies)
endif()
