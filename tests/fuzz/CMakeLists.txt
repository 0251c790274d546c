# The readers need three folders of the library, and a model needs all but the metrics.
set(reading_sources ${library_sources})
list(FILTER reading_sources INCLUDE REGEX "/src/(core|data|io)/[^/]*$")
set(model_sources ${library_sources})
list(FILTER model_sources EXCLUDE REGEX "/src/(core|data|io|select)/[^/]*$")

add_library(fuzzed_readers STATIC ${reading_sources})
target_include_directories(fuzzed_readers PUBLIC
  ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/tests)
target_compile_definitions(fuzzed_readers PRIVATE HINGEWOOD_VERSION="${PROJECT_VERSION}")
target_link_libraries(fuzzed_readers PUBLIC TBB::tbb fmt::fmt ZLIB::ZLIB Iconv::Iconv)

add_library(fuzzed_models STATIC ${model_sources})
target_link_libraries(fuzzed_models PUBLIC fuzzed_readers hwy::hwy Eigen3::Eigen)
# Instrumented kernels compile slowly, so they are built for the baseline instruction set alone.
target_compile_definitions(fuzzed_models PRIVATE HWY_COMPILE_ONLY_STATIC)

function(hingewood_fuzzer name checks library)
  add_executable(fuzz_${name} entry.cpp ${checks})
  target_compile_definitions(fuzz_${name} PRIVATE HINGEWOOD_FUZZ_CHECK=check_${name})
  target_link_libraries(fuzz_${name} PRIVATE ${library})
  target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
endfunction()

hingewood_fuzzer(csv reader_checks.cpp fuzzed_readers)
hingewood_fuzzer(libsvm reader_checks.cpp fuzzed_readers)
hingewood_fuzzer(idx reader_checks.cpp fuzzed_readers)
hingewood_fuzzer(model model_checks.cpp fuzzed_models)
