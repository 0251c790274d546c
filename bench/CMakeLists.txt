add_executable(kernel_tile EXCLUDE_FROM_ALL kernel_tile.cpp)
target_include_directories(kernel_tile PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(kernel_tile PRIVATE hingewood hwy::hwy fmt::fmt)
