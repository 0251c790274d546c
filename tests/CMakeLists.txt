include(GoogleTest)

file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS *.cpp)
list(FILTER test_sources EXCLUDE REGEX "/fuzz/entry.cpp$")
add_executable(hingewood_tests ${test_sources})
target_include_directories(hingewood_tests PRIVATE ${PROJECT_SOURCE_DIR}/src .)
target_compile_definitions(hingewood_tests PRIVATE HINGEWOOD_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
# The library does the heavy work, and tests compile twice as fast without full optimisation.
target_compile_options(hingewood_tests PRIVATE -O1)
target_link_libraries(hingewood_tests PRIVATE
  hingewood hwy::hwy fmt::fmt ZLIB::ZLIB nlohmann_json::nlohmann_json GTest::gmock GTest::gtest_main)
target_precompile_headers(hingewood_tests PRIVATE ${common_headers} <gmock/gmock.h> <random>)
gtest_discover_tests(hingewood_tests NO_PRETTY_VALUES DISCOVERY_MODE PRE_TEST PROPERTIES TIMEOUT 300)
