# Fails the build if two files define a type differently (the one-definition rule). The linker would
# keep one copy of each inline function, such as those of std::vector<Split>, and use it for both.
#
# It takes the objects themselves, since a link leaves out those of a static library that nothing
# calls. A relocatable link compares their types and generates no code, so it takes seconds.
# scripts/check_types.py finds the types that differ only in what the compiler does not compare.

set(odr_targets hingewood hingewood_cli)
if(HINGEWOOD_BUILD_PYTHON)
  list(APPEND odr_targets hingewood_python)
endif()
foreach(target ${odr_targets})
  # Each object also describes its types, and the programs are still linked from its machine code.
  target_compile_options(${target} PRIVATE -flto -ffat-lto-objects)
  list(APPEND odr_objects "$<FILTER:$<TARGET_OBJECTS:${target}>,EXCLUDE,[.]gch$>")
endforeach()
target_link_options(hingewood INTERFACE -fno-lto)

add_custom_command(OUTPUT odr.o
  COMMAND ${CMAKE_CXX_COMPILER} -r -flto -flinker-output=rel -flto-compression-level=0
    -Werror=odr -Werror=lto-type-mismatch ${odr_objects} -o odr.o
  DEPENDS ${odr_objects}
  COMMENT "Checking that no type is defined twice"
  COMMAND_EXPAND_LISTS VERBATIM)
add_custom_target(hingewood_odr ALL DEPENDS odr.o)
add_dependencies(hingewood_odr ${odr_targets})
