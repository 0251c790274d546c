find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

file(GLOB binding_sources CONFIGURE_DEPENDS bindings/*.cpp)
# Only a wheel is stripped, so that a profile of any other build names its functions.
if(NOT SKBUILD)
  set(stripping NOSTRIP)
endif()
nanobind_add_module(hingewood_python NB_SUPPRESS_WARNINGS ${stripping} ${binding_sources})
set_target_properties(hingewood_python PROPERTIES OUTPUT_NAME _core)
target_compile_options(nanobind-static PRIVATE -Wno-shadow)
target_link_libraries(hingewood_python PRIVATE hingewood)
if(LINUX)
  # Keeps the library's copies of inline code apart from those of other extension modules.
  target_link_options(hingewood_python PRIVATE LINKER:--exclude-libs,ALL)
endif()

if(SKBUILD)
  install(TARGETS hingewood_python LIBRARY DESTINATION hingewood)
else()
  # Beside the sources, so that the package can be imported without being installed.
  set_target_properties(hingewood_python PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/hingewood)
endif()
