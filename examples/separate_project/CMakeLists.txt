# A project that uses an installed Hingewood.
cmake_minimum_required(VERSION 3.25)
project(classify_table LANGUAGES CXX)

find_package(hingewood 0.1 REQUIRED)
add_executable(classify_table ../classify_table.cpp)
target_link_libraries(classify_table PRIVATE hingewood::hingewood)
