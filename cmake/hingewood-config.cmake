include(CMakeFindDependencyMacro)

list(PREPEND CMAKE_PREFIX_PATH ${CMAKE_CURRENT_LIST_DIR}/dependencies)
find_dependency(hwy)
find_dependency(TBB)
find_dependency(fmt)
find_dependency(ZLIB)
find_dependency(Eigen3)
find_dependency(Iconv)
find_dependency(nlohmann_json)
list(POP_FRONT CMAKE_PREFIX_PATH)

include(${CMAKE_CURRENT_LIST_DIR}/hingewood-targets.cmake)
