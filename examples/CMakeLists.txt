add_executable(classify_table classify_table.cpp)
target_link_libraries(classify_table PRIVATE hingewood::hingewood)

add_test(NAME example.classify_table
  COMMAND classify_table ${CMAKE_CURRENT_SOURCE_DIR}/fruit.csv fruit fruit.hw)
set_tests_properties(example.classify_table PROPERTIES
  PASS_REGULAR_EXPRESSION "The first row is apple\nAccuracy on the training rows: 1\n")
