file(GLOB_RECURSE cli_sources CONFIGURE_DEPENDS *.cpp)
add_executable(hingewood_cli ${cli_sources})
target_include_directories(hingewood_cli PRIVATE .)
target_link_libraries(hingewood_cli PRIVATE
  hingewood fmt::fmt CLI11::CLI11)
set_target_properties(hingewood_cli PROPERTIES
  OUTPUT_NAME hingewood RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# These take most of the compile time and none of the run time.
set_source_files_properties(arguments.cpp flag_names.cpp
  PROPERTIES COMPILE_OPTIONS -O0)
