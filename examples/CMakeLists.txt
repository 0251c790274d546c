add_executable(classify_table classify_table.cpp)
target_link_libraries(classify_table PRIVATE hingewood::hingewood)

add_test(NAME example.classify_table
  COMMAND classify_table ${CMAKE_CURRENT_SOURCE_DIR}/fruit.csv fruit fruit.hw)

# The same program as a project of its own, against an installed copy.
set(prefix ${CMAKE_CURRENT_BINARY_DIR}/prefix)
add_test(NAME example.install
  COMMAND ${CMAKE_COMMAND} --install ${PROJECT_BINARY_DIR} --prefix ${prefix})
add_test(NAME example.find_package
  COMMAND ${CMAKE_CTEST_COMMAND}
    --build-and-test ${CMAKE_CURRENT_SOURCE_DIR}/separate_project separate_project
    --build-generator ${CMAKE_GENERATOR}
    --build-options -DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER} -DCMAKE_CXX_FLAGS=${CMAKE_CXX_FLAGS}
      -DCMAKE_EXE_LINKER_FLAGS=${CMAKE_EXE_LINKER_FLAGS}
      -Dhingewood_ROOT=${prefix} "-DCMAKE_PREFIX_PATH=${CMAKE_PREFIX_PATH}"
    --test-command classify_table ${CMAKE_CURRENT_SOURCE_DIR}/fruit.csv fruit fruit.hw)
set_tests_properties(example.install PROPERTIES FIXTURES_SETUP installed)
set_tests_properties(example.find_package PROPERTIES FIXTURES_REQUIRED installed)
set_tests_properties(example.classify_table example.find_package PROPERTIES
  PASS_REGULAR_EXPRESSION "The first row is apple\nAccuracy on the training rows: 1\n")
